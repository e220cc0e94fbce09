"""Verdicts in the store. `keys` maps each leaf's id to the hash of all that its verdict depends on."""

from collections.abc import Mapping

from pydantic import TypeAdapter

from gta_grader.model import Verdict
from gta_grader.runtime.store import Store

_ADAPTER = TypeAdapter(Verdict)


def load_verdicts(store: Store, keys: Mapping[str, bytes]) -> dict[str, Verdict]:
    stored = store.get_many(keys.values())
    return {name: _ADAPTER.validate_json(stored[key]) for name, key in keys.items() if key in stored}


def save_verdicts(store: Store, keys: Mapping[str, bytes], verdicts: Mapping[str, Verdict]) -> None:
    """What is ungraded is not kept, so that a rerun asks for it again."""
    graded = {name: verdict for name, verdict in verdicts.items() if verdict.score is not None}
    store.put({keys[name]: _ADAPTER.dump_json(verdict, exclude_defaults=True) for name, verdict in graded.items()})
