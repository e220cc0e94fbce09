"""The summary as plain text."""

from collections.abc import Sequence

from gta_grader.model.results import METRIC_TITLES, JudgeUsage, Scores, Summary, in_order

# The metrics of every suite. The others belong to one benchmark.
_GENERAL = ("root_score", "root_sr", "leaf_sr", "tool_sr")


def closing_table(summary: Summary) -> str:
    if summary.settings.get("dry_run"):
        return "\n".join(
            ["Dry run: nothing was sent. Estimates leave out retries and reasoning.", *map(_usage, summary.judges)]
        )
    lines = [aligned(score_rows(ranked(summary), "Run", leave_out=_benchmark_metrics(summary))), ""]
    if len(benchmark := _benchmark_rows(summary)) > 1:
        lines += [aligned(benchmark), ""]
    lines += [
        f"Ungraded: {count} {'leaf' if count == 1 else 'leaves'}: {cause}" for cause, count in summary.ungraded.items()
    ]
    for name, run in summary.runs.items():
        if run.flags:
            lines.append(f"Flagged in {name}: {', '.join(f'{kind} ({count})' for kind, count in run.flags.items())}")
    return "\n".join([*lines, *map(_usage, summary.judges)])


def ranked(summary: Summary) -> list[tuple[str, Scores]]:
    """Best first, by the Root Score that is already certain."""
    return sorted(summary.runs.items(), key=lambda item: -item[1].bounds["root_score"][0])


def score_rows(named: Sequence[tuple[str, Scores]], heading: str, leave_out: Sequence[str] = ()) -> list[list[str]]:
    """A header and a row for each. A figure that is still open shows its bounds."""
    metrics = in_order(name for _, scores in named for name in scores.bounds if name not in leave_out)
    rows = [[heading, "Tasks", "Missing", "Incomplete", *(METRIC_TITLES.get(name, name) for name in metrics)]]
    for name, scores in named:
        counts = (scores.tasks, scores.missing, scores.incomplete)
        rows.append([name, *map(str, counts), *(_figure(scores, metric) for metric in metrics)])
    return rows


def _benchmark_metrics(summary: Summary) -> list[str]:
    return in_order(name for run in summary.runs.values() for name in run.bounds if name not in _GENERAL)


def _benchmark_rows(summary: Summary) -> list[list[str]]:
    """A benchmark's metrics, and under them what its own code gives."""
    runs, metrics = summary.runs, _benchmark_metrics(summary)
    rows = [["Run", *(METRIC_TITLES.get(name, name) for name in metrics)]]
    for name, scores in ranked(summary):
        if scores.bounds.keys() & metrics:
            published = map(runs[name].published.get, metrics)
            rows.append([name, *(_figure(scores, metric) for metric in metrics)])
            rows.append(["  as published", *("-" if one is None else f"{one:.1f}%" for one in published)])
    return rows


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """The first column to the left, and the others, which hold figures, to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)


def _figure(scores: Scores, metric: str) -> str:
    if metric not in scores.bounds:
        return "-"
    digits, unit = (2, "") if metric == "root_score" else (1, "%")
    low, high = (f"{end:.{digits}f}" for end in scores.bounds[metric])
    return f"{low} to {high}{unit}" if scores.metrics[metric] is None else f"{low}{unit}"


def _usage(judge: JudgeUsage) -> str:
    cost = (
        "price not known (give --price)" if judge.cost is None else f"${judge.cost:.{2 if judge.cost >= 0.1 else 4}f}"
    )
    tokens = f"{judge.input_tokens:,} tokens in, {judge.output_tokens:,} out"
    return f"Judge {judge.model}: {judge.requests:,} requests, {tokens}, {cost}"
