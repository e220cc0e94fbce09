"""A comment for a pull request. Whatever a rubric or a deliverable wrote stands in code, where nothing is markup."""

import heapq
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from gta_grader.model.results import Summary, TaskResult
from gta_grader.reports.exports.tree import failing_tree, has_faults, one_line
from gta_grader.reports.table import further_tables, leaderboard

# GitHub takes 65,536 characters. Bytes are never fewer, and this leaves room for lines of the user's own.
MOST_BYTES = 60_000
_MOST_RUNS = 30
_MOST_TASKS = 50
_LINES_A_TASK = 30
_LONGEST_NAME = 80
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
    blocks = ["### gta-grader", first, *_notes(summary), *others]
    room = MOST_BYTES - 200  # For the closing line.
    shown = 0
    for place, block in enumerate([*blocks, *(_details(result, summary) for result in worst)]):
        if (size := len(block.encode()) + 2) <= room:
            file.write(f"{block}\n\n")
            room -= size
            shown += place >= len(blocks)
    if shown < count:
        file.write(f"These are the lowest {shown:,} of {count:,} results that lost points. The report has all.\n")
    return []


def _table(rows: list[list[str]]) -> str:
    header, *body = rows
    lines = [[one if _TITLE.fullmatch(one) else _cell(one) for one in header], [":--", *["--:"] * (len(header) - 1)]]
    for name, *cells in body[:_MOST_RUNS]:
        lines.append([_cell(name), *(one if _FIGURE.fullmatch(one) else _cell(one) for one in cells)])
    rest = f"\n\nAnd {len(body) - _MOST_RUNS:,} more rows." if len(body) > _MOST_RUNS else ""
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + rest


def _notes(summary: Summary) -> Iterator[str]:
    for cause, count in summary.ungraded.items():
        yield f"**Ungraded:** {count:,} {'leaf' if count == 1 else 'leaves'}: {_code(one_line(cause))}"
    for name, run in [(name, run) for name, run in summary.runs.items() if run.flags][:_MOST_RUNS]:
        kinds = ", ".join(f"{_code(one_line(kind))} ({count:,})" for kind, count in run.flags.items())
        yield f"**Flagged** in {_code(one_line(name, _LONGEST_NAME))}: {kinds}"


def _details(result: TaskResult, summary: Summary) -> str:
    title, _, tree = failing_tree(result, _LINES_A_TASK).partition("\n")
    trial = f", trial {result.trial}" if summary.runs[result.run].trials > 1 else ""
    fence = _ticks(tree, 3)
    heading = f"{_code(one_line(result.run, _LONGEST_NAME))}{trial}: {_code(title)}"
    return f"{heading}\n<details><summary>Checkpoints</summary>\n\n{fence}text\n{tree}\n{fence}\n\n</details>"


def _cell(text: str) -> str:
    """A bar ends a cell even inside code, and parsers differ on an escaped one."""
    return _code(one_line(text, _LONGEST_NAME).replace("|", "¦"))


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, *(len(run) + 1 for run in re.findall("`*", text)))
