"""The summary as plain text."""

from collections.abc import Sequence

from gta_grader.model.results import JudgeUsage, Scores, Summary

METRIC_TITLES = {"root_score": "Root Score", "root_sr": "Root SR", "leaf_sr": "Leaf SR", "tool_sr": "Tool SR"}


def closing_table(summary: Summary) -> str:
    if summary.settings.get("dry_run"):
        return "\n".join(
            ["Dry run: nothing was sent. Estimates leave out retries and reasoning.", *map(_usage, summary.judges)]
        )
    header, *rows = score_rows(ranked(summary), "Run")
    lines = [aligned([header, *rows]), ""]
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


def score_rows(named: Sequence[tuple[str, Scores]], heading: str) -> list[list[str]]:
    """A header and a row for each. A figure that is still open shows its bounds."""
    metrics = list(dict.fromkeys(name for _, scores in named for name in scores.bounds))
    rows = [[heading, "Tasks", "Missing", "Incomplete", *(METRIC_TITLES.get(name, name) for name in metrics)]]
    for name, scores in named:
        counts = (scores.tasks, scores.missing, scores.incomplete)
        rows.append([name, *map(str, counts), *(_figure(scores, metric) for metric in metrics)])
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
