"""Harbor's Agent Trajectory Interchange Format."""

from collections.abc import Iterable

from gta_grader.traces.builder import FLAGGED, Builder
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.exits import exit_cause, exit_code
from gta_grader.traces.source import Source
from gta_grader.traces.values import Record, amount, mapping, mappings, moment, said, usage_of, word

_MAX_FILES = 200


def read(records: Iterable[Record], builder: Builder, source: Source) -> None:
    document = source.choose({str(number): one for number, one in enumerate(records, start=1)}, "trajectories")
    _Trajectories(builder, source).read(document)
    totals = {key.removeprefix("total_"): value for key, value in mapping(document.get("final_metrics")).items()}
    trace = builder.trace
    # Those of a file that goes on in another are not the whole run's.
    if not document.get("continued_trajectory_ref"):
        trace.usage = usage_of(totals) or trace.usage
        trace.cost = amount(totals.get("cost_usd")) or trace.cost


class _Trajectories:
    def __init__(self, builder: Builder, source: Source) -> None:
        self._builder, self._source = builder, source
        self._opened = {source.path.name}

    def read(self, document: Record, *, is_subagent: bool = False) -> None:
        for step in mappings(document.get("steps")):
            if step.get("is_copied_context"):
                continue
            self._builder.in_subagent = is_subagent
            self._builder.at(moment(step.get("timestamp")))
            results = list(mappings(mapping(step.get("observation")).get("results")))
            if step.get("source") == "agent":
                _read_step(step, results, self._builder)
            for result in results:
                for reference in mappings(result.get("subagent_trajectory_ref")):
                    if "subagent_trajectories" not in document:
                        self._follow(word(reference.get("trajectory_path")), is_subagent=True)
        for subagent in mappings(document.get("subagent_trajectories")):
            self.read(subagent, is_subagent=True)
        if name := word(document.get("continued_trajectory_ref")):
            self._follow(name, is_subagent=is_subagent)

    def _follow(self, name: str, *, is_subagent: bool) -> None:
        if name in self._opened:
            return
        self._opened.add(name)
        if len(self._opened) > _MAX_FILES:
            raise UnreadableTrace(f"goes on in more than the limit of {_MAX_FILES} files")
        if (records := self._source.beside(name)) is None:
            self._builder.gap("it goes on in a file that is not beside it")
        for document in records or ():
            self.read(document, is_subagent=is_subagent)


def _read_step(step: Record, results: list[Record], builder: Builder) -> None:
    builder.step()
    builder.say(said(step.get("message")))
    builder.use(usage_of(step.get("metrics")))
    builder.pay(amount(mapping(step.get("metrics")).get("cost_usd")))
    # A step has one time for its calls and their results.
    builder.at(None)
    calls = list(mappings(step.get("tool_calls")))
    for call in calls:
        builder.call(word(call.get("tool_call_id")), word(call.get("function_name")), call.get("arguments"))
    if not calls and any(result.get("content") and not result.get("source_call_id") for result in results):
        builder.gap("it holds observations without the calls that made them")
    for index, result in enumerate(results):
        in_place = calls[index].get("tool_call_id") if len(calls) == len(results) else None
        extra = {**(mapping(step.get("extra")) if len(results) == 1 else {}), **mapping(result.get("extra"))}
        flag, code = extra.get("tool_result_is_error"), exit_code(extra)
        builder.answer(
            word(result.get("source_call_id") or in_place),
            result.get("content"),
            "unknown" if flag is None and code is None else "ok",
            exit_cause(code) or (FLAGGED if flag else ""),
        )
