import pytest

from gta_grader.checks import parse_check
from tests.conftest import write_files


@pytest.fixture
def check(evidence_of):
    """The finding of one check on {name: content}. `beside` holds the rubric author's files."""

    def run(
        type_, work, /, *, final="", goal="Do the work.", inputs=None, beside=None, allow_unsandboxed=False, **keys
    ):
        evidence = evidence_of(work, final=final, inputs=inputs, goal=goal)
        write_files(evidence.task.folder, beside or {})
        parsed = parse_check({"type": type_, **keys}, evidence.task.folder, allow_unsandboxed=allow_unsandboxed)
        return parsed.run(evidence)

    return run
