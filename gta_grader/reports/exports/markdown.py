"""A comment for a pull request. Whatever a rubric or a deliverable wrote stands in code, where nothing is markup."""

import heapq
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from gta_grader.model.results import Summary, TaskResult
from gta_grader.reports.exports.tree import failing_tree, has_faults
from gta_grader.reports.markup import COMMENT_BYTES, LONGEST_NAME, code, code_block, code_cell, markdown_table
from gta_grader.reports.table import further_tables, leaderboard, notes

_MOST_RUNS = 30
_MOST_TASKS = 50
_LINES_A_TASK = 30
_FIGURE = re.compile(r"[\d.,%$=+ -]+(to [\d.%]+)?")
_TITLE = re.compile(r"[A-Za-z\d][A-Za-z\d% +-]{0,24}")


def write_markdown(file: TextIO, summary: Summary, results: Iterable[TaskResult]) -> list[str]:
    """Returns warnings. The comment itself says what it leaves out."""
    count = 0

    def faulty() -> Iterator[TaskResult]:
        nonlocal count
        for result in filter(has_faults, results):
            count += 1
            yield result

    worst = heapq.nsmallest(_MOST_TASKS, faulty(), key=lambda result: result.bounds[::-1])
    first, *others = (_table(rows) for rows in (leaderboard(summary), *further_tables(summary)))
    remarks = (f"**{word}**{rest}" for word, rest in notes(summary, code, _MOST_RUNS))
    blocks = ["### gta-grader", first, *remarks, *others]
    room = COMMENT_BYTES - 200  # For the closing line.
    shown = 0
    for place, block in enumerate([*blocks, *(_details(result, summary) for result in worst)]):
        if (size := len(block.encode()) + 2) <= room:
            file.write(f"{block}\n\n")
            room -= size
            shown += place >= len(blocks)
    if shown < count:
        kind = "results that lost points or are ungraded"
        file.write(f"These are the lowest {shown:,} of {count:,} {kind}. The report has all.\n")
    return []


def _table(rows: list[list[str]]) -> str:
    header, *body = rows
    lines = [[one if _TITLE.fullmatch(one) else code_cell(one) for one in header]]
    for name, *cells in body[:_MOST_RUNS]:
        lines.append([code_cell(name), *(one if _FIGURE.fullmatch(one) else code_cell(one) for one in cells)])
    rest = f"\n\nAnd {len(body) - _MOST_RUNS:,} more rows." if len(body) > _MOST_RUNS else ""
    return "\n".join(markdown_table(lines)) + rest


def _details(result: TaskResult, summary: Summary) -> str:
    title, _, tree = failing_tree(result, _LINES_A_TASK).partition("\n")
    trial = f", trial {result.trial}" if summary.runs[result.run].trials > 1 else ""
    heading = f"{code(result.run, LONGEST_NAME)}{trial}: {code(title, len(title))}"
    return f"{heading}\n<details><summary>Checkpoints</summary>\n\n{code_block(tree)}\n\n</details>"
