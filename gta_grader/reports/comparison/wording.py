"""A comparison as headings, sentences and tables, for any medium to set."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from gta_grader.model.results import METRIC_TITLES
from gta_grader.reports.comparison.findings import Change, Figure, Findings, Gate, Pair, Regression
from gta_grader.reports.markup import LONGEST_NAME, counted, one_line
from gta_grader.reports.table import Rows, metric_title, span

# Past this many, the pairs share one table.
_MOST_IN_FULL = 6
_MOST_LINES = 10
_USUAL_K = (1, 2, 3, 5, 10)
_CHANGE_TITLES = ("Difference", "95% interval", "p", "Won/tied/lost")


class Quoted(str):
    """Text that a user, a rubric or a deliverable wrote, which must not become markup."""

    __slots__ = ()


class Line(NamedTuple):
    kind: Literal["heading", "sentence", "item"]
    parts: Sequence[str]


Block = Line | Rows


def blocks(found: Findings) -> Iterator[Block]:
    if found.gate:
        yield from _gate(found)
    yield from (Line("sentence", ["Warning: ", _quoted(line, 400)]) for line in found.warnings[:_MOST_LINES])
    yield from _more(len(found.warnings), "warning")
    yield _runs(found)
    if any(run.pass_at for run in found.runs.values()):
        yield _trials(found)
    if len(found.pairs) > _MOST_IN_FULL:
        yield Line("heading", [_title(found.metric), ", pair by pair"])
        yield _overview(found)
    else:
        for pair in found.pairs:
            yield from _in_full(pair, found.metric)
    if len(found.pairs) > 1:
        yield Line("sentence", [f"p is corrected for {len(found.pairs):,} pairs; each interval stands alone."])


def _gate(found: Findings) -> Iterator[Block]:
    allowed = f" may fall by {found.max_drop:g}"
    yield Line(
        "heading", [f"Gate {'failed' if found.gate == 'regressed' else found.gate}: ", _title(found.metric), allowed]
    )
    gates = [(pair, pair.gate) for pair in found.pairs if pair.gate]
    gates.sort(key=lambda item: (item[1].outcome != found.gate, -item[1].drop[0]))
    for pair, gate in gates[:_MOST_LINES]:
        yield Line("item", [*_against(pair), f": {_gate_outcome(gate, found.metric)}"])
    yield from _more(len(gates), "pair")


def _gate_outcome(gate: Gate, metric: str) -> str:
    change = span(metric, (-gate.drop[1], -gate.drop[0]), signed=True)
    zeros = f", with zero for the {counted(gate.lacking, 'task')} that it lacks" if gate.lacking else ""
    ending = {
        "passed": "within the limit",
        "regressed": "a regression",
        "undecided": "undecided until the ungraded leaves are graded",
    }
    return f"{change}{zeros}; {ending[gate.outcome]}"


def _runs(found: Findings) -> Rows:
    rows = [["Run", "Tasks", "Trials", "Missing", "Incomplete", _title(found.metric), "95% interval"]]
    for name, run in found.runs.items():
        counts = map(str, (run.tasks, run.trials, run.missing, run.incomplete))
        rows.append([_quoted(name), *counts, *_cells(found.metric, run.metrics.get(found.metric))])
    return rows


def _trials(found: Findings) -> Rows:
    runs = {name: run for name, run in found.runs.items() if run.pass_at}
    most = max(run.trials for run in runs.values())
    each_k = sorted({k for k in (*_USUAL_K, most) if k <= most})
    rows = [["Over trials", *(f"pass@{k}" for k in each_k), *(f"pass^{k}" for k in each_k[1:])]]
    for name, run in runs.items():
        figures = (*map(run.pass_at.get, each_k), *map(run.pass_all.get, each_k[1:]))
        rows.append([_quoted(name), *(_cells("root_sr", figure)[0] for figure in figures)])
    return rows


def _overview(found: Findings) -> Rows:
    rows = [["Candidate", "Baseline", "Tasks", *_CHANGE_TITLES, "Leaves", "Tasks needed", "Verdict"]]
    for pair in found.pairs:
        change = pair.metrics.get(found.metric)
        rows.append(
            [
                *map(_quoted, (pair.candidate, pair.baseline)),
                str(pair.tasks),
                *(_change(found.metric, change) if change else ["-"] * len(_CHANGE_TITLES)),
                f"+{pair.leaves_improved} -{pair.leaves_regressed}",
                f"{change.tasks_needed:,}" if change and change.tasks_needed else "-",
                {None: "-", pair.candidate: "better", pair.baseline: "worse"}[pair.better],
            ]
        )
    return rows


def _in_full(pair: Pair, metric: str) -> Iterator[Block]:
    yield Line("heading", [*_against(pair), f", on {counted(pair.tasks, 'task')}"])
    rows = [["Metric", "Baseline", "Candidate", *_CHANGE_TITLES]]
    for name, change in pair.metrics.items():
        ends = (span(name, figure.bounds) for figure in (change.baseline, change.candidate))
        rows.append([_title(name), *ends, *_change(name, change)])
    yield rows
    if metric in pair.metrics:
        yield Line("sentence", [_title(metric), *_verdict(pair, pair.metrics[metric])])
    moved = f"{counted(pair.leaves_regressed, 'leaf', 'leaves')} regressed and {pair.leaves_improved:,} improved."
    yield Line("sentence", [moved])
    yield from map(_regression, pair.regressions[:_MOST_LINES])
    yield from _more(pair.leaves_regressed, "leaf", "leaves")


def _verdict(pair: Pair, change: Change) -> list[str]:
    if pair.better:
        return [": ", _quoted(pair.better), " is better."]
    if change.p is None:
        return [": one task is too few for a test."]
    if change.tasks_needed is not None:
        return [f": too close to call. A difference of this size takes about {change.tasks_needed:,} tasks to show."]
    if change.difference.value is None:
        return [": either may be ahead, until the ungraded leaves are graded."]
    return [": no difference."]


def _regression(one: Regression) -> Line:
    parts = [_quoted(one.task), " / ", _quoted(one.checkpoint)]
    if max(one.baseline[1], one.candidate[1]) > 1:
        parts.append(" (passed {} of {}, now {} of {})".format(*one.baseline, *one.candidate))
    for joint, text in ((": ", one.requirement), (" - ", one.reason)):
        parts += [joint, _quoted(text, 160)] if text.strip() else []
    return Line("item", parts)


def _change(metric: str, change: Change) -> list[str]:
    p = "-" if change.corrected_p is None else "<0.001" if change.corrected_p < 0.001 else f"{change.corrected_p:.3f}"
    record = f"{change.wins}/{change.ties}/{change.losses}" + (f", {change.open} open" if change.open else "")
    return [*_cells(metric, change.difference, signed=True), p, record]


def _cells(metric: str, figure: Figure | None, *, signed: bool = False) -> list[str]:
    both = (figure.bounds, figure.interval) if figure else (None, None)
    return [span(metric, ends, signed=signed) if ends else "-" for ends in both]


def _against(pair: Pair) -> list[str]:
    return [_quoted(pair.candidate), " against ", _quoted(pair.baseline)]


def _more(count: int, noun: str, plural: str | None = None) -> Iterator[Line]:
    if count > _MOST_LINES:
        yield Line("sentence", [f"And {counted(count - _MOST_LINES, f'more {noun}', plural and f'more {plural}')}."])


def _title(metric: str) -> str:
    return metric_title(metric) if metric in METRIC_TITLES else _quoted(metric_title(metric))


def _quoted(text: str, longest: int = LONGEST_NAME) -> Quoted:
    return Quoted(one_line(text, longest))
