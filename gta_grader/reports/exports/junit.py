"""JUnit XML: a suite for each run and trial, and a case for each task."""

import shutil
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from tempfile import TemporaryFile
from typing import TextIO
from xml.sax.saxutils import escape, quoteattr

from gta_grader.model.results import Summary, TaskResult
from gta_grader.reports.exports.tree import failing_tree, headline, ungraded_cause
from gta_grader.reports.markup import one_line

_COUNTS = {"tests": "test", "failures": "failure", "errors": "error", "skipped": "skipped"}


def write_junit(file: TextIO, summary: Summary, results: Iterable[TaskResult]) -> list[str]:
    """Counts stand before what they count, so the cases wait in a temporary file."""
    totals: Counter[str] = Counter()
    with TemporaryFile("w+", encoding="utf-8") as suites:
        for (run, trial), group in groupby(results, lambda result: (result.run, result.trial)):
            name = f"{run}, trial {trial}" if summary.runs[run].trials > 1 else run
            totals += _write_suite(suites, quoteattr(one_line(name)), group)
        counts = _attributes(totals, "tests", "failures", "errors")
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        _wrap(file, f'<testsuites name="gta-grader" {counts}>', suites, "</testsuites>")
    return []


def _write_suite(file: TextIO, name: str, results: Iterable[TaskResult]) -> Counter[str]:
    counts: Counter[str] = Counter()
    total = 0.0
    with TemporaryFile("w+", encoding="utf-8") as cases:
        for result in results:
            tag, seconds = _outcome(result), (result.effort and result.effort.seconds) or 0
            counts.update(("test", tag))
            total += seconds
            cases.write(f'<testcase classname={name} name={quoteattr(one_line(result.task))} time="{seconds:.3f}">')
            if tag:
                cause = f": {ungraded_cause(result)}" if tag == "error" else ""
                message = quoteattr(headline(result) + cause)
                cases.write(f"<{tag} message={message}>{escape(failing_tree(result))}</{tag}>")
            cases.write("</testcase>\n")
        _wrap(
            file, f'<testsuite name={name} {_attributes(counts, *_COUNTS)} time="{total:.3f}">', cases, "</testsuite>"
        )
    return counts


def _outcome(result: TaskResult) -> str:
    """The tag within a case. One that passed has none."""
    if result.is_left_out:
        return "skipped"
    if result.status == "incomplete":
        return "error"
    return "" if result.success else "failure"


def _attributes(counts: Counter[str], *names: str) -> str:
    return " ".join(f'{name}="{counts[_COUNTS[name]]}"' for name in names)


def _wrap(file: TextIO, opening: str, body: TextIO, closing: str) -> None:
    file.write(f"{opening}\n")
    body.seek(0)
    shutil.copyfileobj(body, file)
    file.write(f"{closing}\n")
