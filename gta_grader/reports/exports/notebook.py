"""HTML for a notebook's output. It has no script, and takes its colours from the notebook."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import islice

from gta_grader.model.results import Summary, TaskResult
from gta_grader.reports.exports.tree import failing_tree, has_faults
from gta_grader.reports.table import further_tables, leaderboard

_MOST_RUNS = 60
_MOST_TASKS = 20
# A display must be quick, whatever the size of the job.
_MOST_READ = 2_000


def results_html(summary: Summary, results: Iterable[TaskResult]) -> str:
    first, *others = (_table(rows) for rows in (leaderboard(summary), *further_tables(summary)))
    faulty = list(islice(filter(has_faults, islice(results, _MOST_READ)), _MOST_TASKS))
    parts = [first, *_notes(summary), *others, *(_details(result, is_open=len(faulty) == 1) for result in faulty)]
    if len(faulty) == _MOST_TASKS or sum(run.tasks * run.trials for run in summary.runs.values()) > _MOST_READ:
        parts.append("<p>More tasks may have lost points: see <code>.task(id)</code> and <code>.to_frame()</code>.</p>")
    return _as_output("".join(parts))


def task_html(result: TaskResult) -> str:
    return _as_output(_details(result, is_open=True))


def _as_output(markup: str) -> str:
    """The classes keep MathJax from setting what stands between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def _table(rows: list[list[str]]) -> str:
    def row(tag: str, cells: list[str]) -> str:
        name, *figures = map(escape, cells)
        return f'<tr><th style="text-align:left">{name}</th>{"".join(f"<{tag}>{one}</{tag}>" for one in figures)}</tr>'

    header, *body = rows
    rest = f"<p>And {len(body) - _MOST_RUNS:,} more rows.</p>" if len(body) > _MOST_RUNS else ""
    lines = "".join(row("td", cells) for cells in body[:_MOST_RUNS])
    return f"<table><thead>{row('th', header)}</thead><tbody>{lines}</tbody></table>{rest}"


def _notes(summary: Summary) -> Iterator[str]:
    for cause, count in summary.ungraded.items():
        yield f"<p><b>Ungraded:</b> {count:,} {'leaf' if count == 1 else 'leaves'}: {escape(cause)}</p>"
    for name, run in [(name, run) for name, run in summary.runs.items() if run.flags][:_MOST_RUNS]:
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in run.flags.items())
        yield f"<p><b>Flagged</b> in {escape(name)}: {escape(kinds)}</p>"


def _details(result: TaskResult, *, is_open: bool) -> str:
    title, _, tree = failing_tree(result).partition("\n")
    run = f"{result.run}, trial {result.trial}" if result.trial > 1 else result.run
    low, high = result.bounds
    bar = f'<meter min="0" max="10" value="{low:g}"></meter> ' if low == high else ""
    return (
        f"<details{' open' * is_open}><summary>{bar}<b>{escape(run)}</b> {escape(title)}</summary>"
        f'<pre style="white-space:pre-wrap">{escape(tree)}</pre></details>'
    )
