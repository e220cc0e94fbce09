"""`report`: the page for a grading."""

from collections.abc import Mapping, Sequence

from gta_grader.evidence import Library
from gta_grader.grading import OutFolder
from gta_grader.model import Run, Task
from gta_grader.model.results import Summary
from gta_grader.reports import write_report


def write_page(
    out: OutFolder, summary: Summary, tasks: Mapping[str, Task], runs: Sequence[Run], library: Library
) -> None:
    """At the end of a grading, once its results are in place."""
    write_report(out, summary)
