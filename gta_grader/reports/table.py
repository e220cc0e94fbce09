"""The summary as plain text."""

from collections.abc import Callable, Sequence
from math import isclose

from gta_grader.model import Bounds
from gta_grader.model.results import METRIC_TITLES, Assisted, JudgeUsage, RunSummary, Scores, Summary, in_order
from gta_grader.reports.standings import standings

# The metrics of every suite. The others belong to one benchmark.
_GENERAL = ("root_score", "root_sr", "leaf_sr", "tool_sr")
_MOST_COLUMNS = 4

Rows = list[list[str]]


def closing_table(summary: Summary) -> str:
    if summary.settings.get("dry_run"):
        return "\n".join(
            [
                "Dry run: nothing was sent. Leaves that checks may block count; retries and reasoning do not.",
                *map(_usage, summary.judges),
            ]
        )
    tables = [leaderboard(summary), *further_tables(summary)]
    lines = [f"{aligned(rows)}\n" for rows in tables]
    lines += [
        f"Ungraded: {count} {'leaf' if count == 1 else 'leaves'}: {cause}" for cause, count in summary.ungraded.items()
    ]
    for name, run in summary.runs.items():
        if run.flags:
            lines.append(f"Flagged in {name}: {', '.join(f'{kind} ({count})' for kind, count in run.flags.items())}")
    return "\n".join([*lines, *map(_usage, summary.judges)])


def ranked(summary: Summary) -> list[tuple[str, Scores]]:
    return [(one.name, one.run) for one in standings(summary)]


def leaderboard(summary: Summary) -> Rows:
    places = standings(summary)
    rows = score_rows(ranked(summary), "Run")
    if any("root_score" in one.run.intervals for one in places):
        column = rows[0].index(metric_title("root_score")) + 1
        for row, cell in zip(rows, ["95% interval", *(_interval(one.run) for one in places)], strict=True):
            row.insert(column, cell)
    if len(places) > 1:
        for row, cell in zip(rows, ["Rank", *(f"{'=' * one.is_tied}{one.rank}" for one in places)], strict=True):
            row.append(cell)
    return rows


def score_rows(named: Sequence[tuple[str, Scores]], heading: str, more: Sequence[str] = ()) -> Rows:
    """A header and a row for each. A figure that is still open shows its bounds."""
    metrics = [name for name in (*_GENERAL, *more) if any(name in scores.bounds for _, scores in named)]
    rows = [[heading, "Tasks", "Missing", "Incomplete", *map(metric_title, metrics)]]
    for name, scores in named:
        counts = (scores.tasks, scores.missing, scores.incomplete)
        rows.append([name, *map(str, counts), *(_figure(scores, metric) for metric in metrics)])
    return rows


def further_tables(summary: Summary) -> list[Rows]:
    """Those that the runs have figures for: a benchmark's metrics and its own code's, effort, stages, rounds."""
    runs = {name: summary.runs[name] for name, _ in ranked(summary)}
    cells: dict[str, Callable[[RunSummary], dict[str, str]]] = {
        "Run": lambda run: {metric_title(name): _figure(run, name) for name in run.bounds if name not in _GENERAL},
        "As published": _published,
        "Effort": _effort,
        "Failed at": lambda run: {stage: str(count) for stage, count in run.stages.items()},
    }
    tables = []
    for heading, cells_of in cells.items():
        by_run = {name: found for name, run in runs.items() if (found := cells_of(run))}
        if columns := list(dict.fromkeys(column for found in by_run.values() for column in found)):
            rows = [[name, *(found.get(column, "-") for column in columns)] for name, found in by_run.items()]
            tables.append([[heading, *columns], *rows])
    later = [(f"{name}, round {one.round}", _assisted(one)) for name, run in runs.items() for one in run.assisted]
    if later:
        columns = [title for title in later[0][1] if any(found[title] != "-" for _, found in later)]
        tables.append([["Assisted", *columns], *([name, *(found[one] for one in columns)] for name, found in later)])
    return tables


def _assisted(one: Assisted) -> dict[str, str]:
    return {
        "Continued": str(one.continued),
        **{metric_title(metric): _figure(one, metric) for metric in _GENERAL},
        "Gain": "-" if one.gain is None else f"{one.gain:+.2f}",
        "Tasks": f"+{one.tasks_up} -{one.tasks_down}",
        "Leaves": f"+{one.leaves_gained} -{one.leaves_lost}",
        "Held out": f"+{one.holdout_gained} -{one.holdout_lost}",
        "Minutes": "-" if one.seconds is None else f"{one.seconds / 60:,.1f}",
        "Cost": "-" if one.cost is None else f"${one.cost:,.2f}",
    }


def _published(run: RunSummary) -> dict[str, str]:
    """Nothing, if it would only repeat our own figures."""
    known = {name: figure for name, figure in run.published.items() if figure is not None}
    if all(isclose(figure, run.metrics.get(name) or 0, abs_tol=1e-6) for name, figure in known.items()):
        return {}
    # A benchmark's own counts and breakdowns crowd the line, unless they are all that it has.
    titled = [name for name in in_order(known) if name in METRIC_TITLES]
    names = titled if len(titled) >= _MOST_COLUMNS else in_order(known)[:_MOST_COLUMNS]
    return {metric_title(name): f"{known[name]:.2f}" for name in names}


def _effort(run: RunSummary) -> dict[str, str]:
    if not (effort := run.effort):
        return {}
    figures = {
        "Calls": (effort.tool_sr.calls.total or None, "{:,}"),
        "Steps a task": (effort.steps.mean, "{:.1f}"),
        "Minutes": (effort.seconds.total and effort.seconds.total / 60, "{:,.1f}"),
        "Cost": (effort.cost.total, "${:,.2f}"),
        "Score a dollar": (effort.score_per_cost, "{:.3g}"),
    }
    return {title: form.format(figure) for title, (figure, form) in figures.items() if figure is not None}


def metric_title(metric: str) -> str:
    return METRIC_TITLES.get(metric, metric.removeprefix("field_score_"))


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others, which hold figures, to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)


def span(metric: str, ends: tuple[float, float], *, signed: bool = False) -> str:
    """One figure where the ends agree. A signed one is a difference, which for a rate is in points, not percent."""
    digits, unit = (2, "") if metric == "root_score" else (1, "" if signed else "%")
    low, high = (f"{end:{'+' * signed}z.{digits}f}" for end in ends)
    return f"{low} to {high}{unit}" if Bounds(*ends).value is None else f"{low}{unit}"


def _figure(scores: Scores, metric: str) -> str:
    return span(metric, scores.bounds[metric]) if metric in scores.bounds else "-"


def _interval(scores: Scores) -> str:
    return span("root_score", scores.intervals["root_score"]) if "root_score" in scores.intervals else "-"


def _usage(judge: JudgeUsage) -> str:
    cost = (
        "price not known (give --price)" if judge.cost is None else f"${judge.cost:.{2 if judge.cost >= 0.1 else 4}f}"
    )
    tokens = f"{judge.input_tokens:,} tokens in, {judge.output_tokens:,} out"
    return f"Judge {judge.model}: {judge.requests:,} requests, {tokens}, {cost}"
