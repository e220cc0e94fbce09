"""Decides `fact` leaves on this machine."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from gta_grader.evidence import Evidence, Exhibit, blind_spot
from gta_grader.judges.base import scope
from gta_grader.judges.embedded.download import SETTING, chosen_model
from gta_grader.model import CannotGrade, Checkpoint, Node, Verdict, describe
from gta_grader.runtime.hub import identity, model_files, require_local_models
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store, key_of

if TYPE_CHECKING:
    from gta_grader.judges.embedded.network import Network
    from gta_grader.judges.embedded.ruling import Odds

# Raise this when anything in this package could change a verdict, so that stored ones are made again.
_RECIPE = "3"
# Verdicts are stored, and a stop is heeded, after this many.
_LEAVES_AT_ONCE = 32


@cache
def _adapter() -> TypeAdapter[Verdict]:
    return TypeAdapter(Verdict)


class EmbeddedJudge:
    """Takes only leaves that have a `fact`. The model loads when a verdict first needs it."""

    def __init__(self, store: Store, *, progress: bool = False) -> None:
        self._store = store
        self._progress = progress
        self._model = chosen_model()
        # One task at a time: the network spreads each over the cores.
        self._thread = ThreadPoolExecutor(1, "embedded-judge")
        self._network: Network | None = None
        self._fault: str | None = None
        self._closed = False

    async def judge(self, evidence: Evidence, leaves: Sequence[Node]) -> Mapping[str, Verdict]:
        by_path = defaultdict(list)
        for node in leaves:
            by_path[node.checkpoint.path].append(node.checkpoint)
        verdicts: dict[str, Verdict] = {}
        for group in by_path.values():
            exhibits = scope(evidence, group[0])
            # Reading may take minutes, and other tasks should have the model meanwhile.
            content = await asyncio.to_thread(_content_key, exhibits)
            job = self._thread.submit(self._judge_group, evidence.task.goal, exhibits, content, group)
            verdicts |= await asyncio.wrap_future(job)
        return verdicts

    async def close(self) -> None:
        self._closed = True
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)
        self._network = None

    def _judge_group(
        self, goal: str, exhibits: Sequence[Exhibit], content: str, leaves: Sequence[Checkpoint]
    ) -> dict[str, Verdict]:
        common = key_of("embedded", _RECIPE, identity(self._model), goal, content).hex()
        keys = {leaf.id: key_of(common, leaf.fact or "", leaf.requirement) for leaf in leaves}
        stored = self._store.get_many(keys.values())
        verdicts = {name: _adapter().validate_json(stored[key]) for name, key in keys.items() if key in stored}
        if unknown := [leaf for leaf in leaves if leaf.id not in verdicts]:
            # Its patterns take a while to compile, which a rerun is spared.
            from gta_grader.judges.embedded.inquiry import Inquiry

            inquiry = Inquiry(exhibits, goal, self._model, self._odds)
            for start in range(0, len(unknown), _LEAVES_AT_ONCE):
                chunk = unknown[start : start + _LEAVES_AT_ONCE]
                try:
                    fresh = inquiry.verdicts(chunk)
                except CannotGrade as fault:
                    verdicts |= {leaf.id: Verdict(score=None, reason=str(fault)) for leaf in unknown[start:]}
                    break
                self._store.put({keys[name]: _adapter().dump_json(verdict) for name, verdict in fresh.items()})
                verdicts |= fresh
        if unseen := blind_spot(exhibits):
            reason = f"The fact was not found, but part of the work could not be read. {unseen}"
            verdicts |= {
                name: replace(verdict, score=None, reason=reason)
                for name, verdict in verdicts.items()
                if verdict.score == 0
            }
        return verdicts

    def _odds(self, pairs: Sequence[tuple[str, str]]) -> "list[Odds]":
        if self._closed:
            raise CannotGrade("the job was stopped")
        if not pairs:
            return []
        if not self._network and not self._fault:
            try:
                self._network = self._load()
            except CannotGrade as fault:
                self._fault = str(fault)
        if not self._network:
            raise CannotGrade(self._fault)
        return self._network.odds(pairs)

    def _load(self) -> "Network":
        require_local_models("Judging a fact with no chat judge")
        from gta_grader.judges.embedded.network import Network

        try:
            return Network(model_files(self._model, self._progress))
        except Exception as fault:
            cause = redact(describe(fault)).splitlines()[0][:200]
            raise CannotGrade(
                f"The embedded judge could not load {self._model} ({cause}). Run again with huggingface.co in reach, "
                f"set {SETTING} to a folder that holds the model, or name a chat judge with --judge."
            ) from fault


def _content_key(exhibits: Sequence[Exhibit]) -> str:
    """Covers the text as read and its places, which a newer reader may change for the same bytes."""
    parts = []
    for exhibit in exhibits:
        parts += [exhibit.name, exhibit.digest, exhibit.document.broken or ""]
        for passage in exhibit.document.passages:
            parts += [passage.text, f"{passage.place} {passage.unit} {passage.start}"]
    return key_of(*parts).hex()
