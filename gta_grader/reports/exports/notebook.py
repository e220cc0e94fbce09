"""HTML for a notebook's output. It has no script, and takes its colours from the notebook."""

from collections.abc import Iterable
from html import escape
from itertools import islice

from gta_grader.model.results import Summary, TaskResult
from gta_grader.reports.exports.tree import failing_tree, has_faults
from gta_grader.reports.markup import html_table, notebook_output
from gta_grader.reports.table import further_tables, leaderboard, notes

_MOST_RUNS = 60
_MOST_TASKS = 20
# A display must be quick, whatever the size of the job.
_MOST_READ = 2_000


def results_html(summary: Summary, results: Iterable[TaskResult]) -> str:
    first, *others = (_table(rows) for rows in (leaderboard(summary), *further_tables(summary)))
    faulty = list(islice(filter(has_faults, islice(results, _MOST_READ)), _MOST_TASKS))
    remarks = (f"<p><b>{word}</b>{rest}</p>" for word, rest in notes(summary, escape, _MOST_RUNS))
    parts = [first, *remarks, *others, *(_details(result, is_open=len(faulty) == 1) for result in faulty)]
    if len(faulty) == _MOST_TASKS or sum(run.tasks * run.trials for run in summary.runs.values()) > _MOST_READ:
        parts.append("<p>More tasks may have lost points: see <code>.task(id)</code> and <code>.to_frame()</code>.</p>")
    return notebook_output("".join(parts))


def task_html(result: TaskResult) -> str:
    return notebook_output(_details(result, is_open=True))


def _table(rows: list[list[str]]) -> str:
    more = len(rows) - 1 - _MOST_RUNS
    return html_table(rows[: 1 + _MOST_RUNS]) + (f"<p>And {more:,} more rows.</p>" if more > 0 else "")


def _details(result: TaskResult, *, is_open: bool) -> str:
    title, _, tree = failing_tree(result).partition("\n")
    run = f"{result.run}, trial {result.trial}" if result.trial > 1 else result.run
    low, high = result.bounds
    bar = f'<meter min="0" max="10" value="{low:g}"></meter> ' if low == high else ""
    return (
        f"<details{' open' * is_open}><summary>{bar}<b>{escape(run)}</b> {escape(title)}</summary>"
        f'<pre style="white-space:pre-wrap">{escape(tree)}</pre></details>'
    )
