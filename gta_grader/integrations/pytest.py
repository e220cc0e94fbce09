"""An assertion for pytest. It is a plain function and no plug-in, so a run that has no use for it pays nothing."""

from typing import Any

from gta_grader.api.common import PathLike
from gta_grader.api.results import ShownResult
from gta_grader.integrations.core import Paths, Scorer, Work, not_graded
from gta_grader.model import FULL_MARKS, InputError, is_pass


def assert_graded(
    rubrics: Paths,
    files: Paths = (),
    *,
    final: str | None = None,
    trace: PathLike | None = None,
    task: str | None = None,
    at_least: float | None = None,
    **options: Any,
) -> ShownResult:
    """Fails with the tree of what did not pass, unless the task passes or scores `at_least` so much, of 10.

    Where ungraded leaves leave that open, it raises CannotGrade: not a skip, which would leave CI green.
    """
    __tracebackhide__ = True
    if at_least is not None and not 0 <= at_least <= FULL_MARKS:
        raise InputError(f"at_least is a score from 0 to 10, not {at_least}")
    result = Scorer(rubrics, **options).grade(Work(final=final, files=files, trace=trace), task)
    if at_least is None or result.is_left_out:
        is_met, wanted = result.success, "a pass"
    else:
        is_certain, is_possible = (not is_pass(at_least, end) for end in result.bounds)
        is_met, wanted = is_certain if is_certain == is_possible else None, f"at least {at_least:g}"
    if is_met is None:
        raise not_graded(result)
    if not is_met:
        raise AssertionError(f"wanted {wanted}; {result!r}")
    return result
