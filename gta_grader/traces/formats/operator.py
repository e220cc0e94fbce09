"""The trace of our own tree-search web agent. Each round of a task adds its records, and ends with its tree."""

from collections.abc import Iterable
from itertools import chain, pairwise

from pydantic import TypeAdapter, ValidationError

from gta_grader.model.search import Search
from gta_grader.traces.builder import RESULT_SIZE, Builder
from gta_grader.traces.cleaning import clean, clean_value, without_seen_keys
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.keys import Seen
from gta_grader.traces.source import Source
from gta_grader.traces.values import LISTS, Record, amount, count, moment, usage_of, word

_FORMAT = 1
_ACTION = "action"


def read(records: Iterable[Record], builder: Builder, source: Source) -> None:
    replies, has_ended, answer = 0, False, ""
    for record, following in pairwise(chain(records, [{}])):
        builder.at(moment(record.get("time")))
        match record.get("type"):
            case "operator" if record.get("format") != _FORMAT:
                raise UnreadableTrace("is from a newer gta-grader; upgrade to read it")
            case "operator":
                has_ended = False
            case "action":
                _add_call(record, following if following.get("type") == "effect" else None, builder)
            case "end":
                builder.use(usage_of(record.get("usage")))
                builder.pay(amount(record.get("cost")))
                builder.trace.search = _tree(record.get("search"))
                replies, has_ended, answer = replies + count(record.get("replies")), True, word(record.get("answer"))
    builder.say(answer)
    builder.trace.steps = replies or builder.trace.steps
    if not has_ended:
        builder.gap("its end is missing")


def _add_call(action: Record, effect: Record | None, builder: Builder) -> None:
    """A try that the gate held back did not take place. An action that was cut short may have."""
    if effect and effect.get("held"):
        return
    builder.step()
    call = builder.call(_ACTION if effect else None, word(action.get("tool")), action.get("arguments"))
    # Not through `say`, by which the last reason would pass for an answer.
    call.remark = clean(word(action.get("reason")), RESULT_SIZE)
    if effect:
        builder.at(moment(effect.get("time")))
        error, sent = word(effect.get("error")), effect.get("sent")
        result = f"sent {', '.join(map(word, sent))}" if sent and isinstance(sent, LISTS) else "done"
        builder.answer(_ACTION, error or result, "ok", error)


def _tree(value: object) -> Search:
    seen = Seen()
    try:
        search = TypeAdapter(Search).validate_python(
            without_seen_keys(clean_value(value, RESULT_SIZE, seen=seen), seen, [])
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise UnreadableTrace(f"{'.'.join(map(str, ('search', *first['loc'])))}: {first['msg']}") from None
    known: set[int | None] = set()
    for branch in search.branches:
        if branch.id in known or (branch.parent not in known if known else branch.parent is not None):
            raise UnreadableTrace(f"search: branch {branch.id} needs an id of its own, and a parent before it")
        known.add(branch.id)
    if not (known and known.issuperset(search.path)):
        raise UnreadableTrace("search: its start, or a branch on its path, is missing")
    return search
