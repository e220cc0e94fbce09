"""The summary as plain text."""

from collections.abc import Callable, Iterator
from math import isclose

from gta_grader.model import Bounds
from gta_grader.model.results import METRIC_TITLES, Assisted, JudgeUsage, RunSummary, Scores, Summary, in_order
from gta_grader.reports.markup import Table, counted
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
    lines += [f"{word}{rest}" for word, rest in notes(summary)]
    return "\n".join([*lines, *map(_usage, summary.judges)])


def notes(
    summary: Summary, quote: Callable[[str], str] = str, most_runs: int | None = None
) -> Iterator[tuple[str, str]]:
    """What is ungraded or flagged: each line's first word, and its rest. `quote` sets the text that is not ours."""
    for cause, count in summary.ungraded.items():
        yield "Ungraded:", f" {counted(count, 'leaf', 'leaves')}: {quote(cause)}"
    for name, run in [(name, run) for name, run in summary.runs.items() if run.flags][:most_runs]:
        kinds = ", ".join(f"{quote(kind)} ({count:,})" for kind, count in run.flags.items())
        yield "Flagged", f" in {quote(name)}: {kinds}"


def leaderboard(summary: Summary) -> Rows:
    """A header and a row for each run. A figure that is still open shows its bounds."""
    places = standings(summary)
    runs = [one.run for one in places]
    columns = {
        "Run": [one.name for one in places],
        "Tasks": [str(run.tasks) for run in runs],
        "Missing": [str(run.missing) for run in runs],
        "Incomplete": [str(run.incomplete) for run in runs],
    }
    for metric in _GENERAL:
        if any(metric in run.bounds for run in runs):
            columns[metric_title(metric)] = [_figure(run, metric) for run in runs]
        if metric == "root_score" and any(metric in run.intervals for run in runs):
            columns["95% interval"] = list(map(_interval, runs))
    if len(places) > 1:
        columns["Rank"] = [f"{'=' * one.is_tied}{one.rank}" for one in places]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def further_tables(summary: Summary) -> list[Rows]:
    """Those that the runs have figures for: a benchmark's metrics and its own code's, effort, stages, rounds."""
    runs = {one.name: one.run for one in standings(summary)}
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


def aligned(rows: Table) -> str:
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
    return f"Judge {judge.model}: {judge.requests:,} request{'s' * (judge.requests != 1)}, {tokens}, {cost}"
