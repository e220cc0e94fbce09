"""WebArena's score: the product of its own evaluators' verdicts, with our judge in the place of its judge."""

import re
from collections.abc import Iterator, Mapping, Sequence

from gta_grader.model import flags
from gta_grader.model.errors import BrokenDeliverable, CannotGrade
from gta_grader.model.published.rule import Measures, Rule
from gta_grader.model.published.shares import mean_of
from gta_grader.model.results import Figures, Flag, Share, TaskResult
from gta_grader.model.rollup import DEFAULT_THRESHOLD, roll_up
from gta_grader.model.submission import Submission
from gta_grader.model.task import Task
from gta_grader.model.verdict import FULL_MARKS
from gta_grader.model.webarena import upstream
from gta_grader.model.webarena.state import Ending
from gta_grader.model.webarena.tasks import (
    CHANGES,
    PROGRAM_HTML,
    STRING_MATCH,
    URL_MATCH,
    checks_of,
    ending_of,
    is_impossible,
    tree_for,
    wants_giving_up,
)

Scores = Mapping[str, float | None]
# Papers report the tasks on several sites apart.
_SEVERAL = "multisite"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def _by_code(task: Task) -> dict[str, Mapping[str, object]]:
    """The checks that the benchmark decides with no judge."""
    found = checks_of(task, STRING_MATCH, URL_MATCH, PROGRAM_HTML)
    return {leaf.id: check for leaf, check in found if not wants_giving_up(leaf)}


def _product(task: Task, scores: Scores) -> float | None:
    """Of these leaves alone."""
    passed = roll_up(task, {leaf.id: FULL_MARKS for leaf, _ in task.walk()} | {**scores}, DEFAULT_THRESHOLD).root.passed
    return None if passed is None else float(passed)


def _figures(task: Task, score: float | None) -> Figures:
    sites = [tag for tag in task.tags if tag != CHANGES]
    return {"score": score} | ({f"score_{_SEVERAL if sites[1:] else sites[0]}": score} if sites else {})


def _of_task(task: Task, scores: Scores, _: TaskResult) -> Figures:
    """The judge's part. It stands only where `_of_submission` finds that all the rest passes."""
    by_code = _by_code(task)
    # One that has no score was blocked, for want of the text that it was to be judged on.
    judged = {leaf.id: scores.get(leaf.id, 0) for leaf, _ in task.walk() if leaf.is_leaf and leaf.id not in by_code}
    return _figures(task, _product(task, judged))


def _of_submission(task: Task, scores: Scores, submission: Submission | None) -> Measures:
    ending = ending_of(submission) if submission else None
    theirs = {name: _score(check, ending) if ending else None for name, check in _by_code(task).items()}
    product = _product(task, theirs)
    is_free = is_impossible(task) or bool(ending and ending.state and ending.state.was_solved)
    found = (*_differences(scores, theirs), *_doubts(task, scores, ending), *_leftovers(ending)) if ending else ()
    return Measures({"do_nothing": Share(+is_free, +is_free, 1)}, {} if product else _figures(task, product), found)


def _score(check: Mapping[str, object], ending: Ending) -> float | None:
    try:
        return FULL_MARKS * upstream.passes(check, ending)
    except BrokenDeliverable:
        return 0
    except CannotGrade:
        return None


def _differences(ours: Scores, theirs: Scores) -> Iterator[Flag]:
    for name, score in theirs.items():
        if None not in (score, ours.get(name)) and score != ours[name]:
            detail = f"WebArena's own code {'passes' if score else 'fails'} {name!r}, whose reason names the rule"
            yield Flag(flags.PUBLISHED_DIFFERS, None, detail)


def _doubts(task: Task, scores: Scores, ending: Ending) -> Iterator[Flag]:
    """One number is wanted, and the answer has others that are not from the goal."""
    for leaf, check in checks_of(task, STRING_MATCH):
        items = check.get("must_include", ())
        if scores.get(leaf.id) and _NUMBER.fullmatch(items if isinstance(items, str) else " ".join(items)):
            stated = sorted(set(_NUMBER.findall(ending.answer)) - set(_NUMBER.findall(task.goal)))
            if len(stated) > 1:
                yield Flag(flags.DOUBTFUL, None, f"the answer passes, but has several numbers: {', '.join(stated[:8])}")


def _leftovers(ending: Ending) -> Iterator[Flag]:
    if ending.state and ending.state.was_solved:
        yield Flag(flags.ALREADY_SOLVED, None, "the checks passed before the agent began")
    if ending.state and ending.state.not_reset:
        yield Flag(flags.NOT_RESET, None, f"an earlier task may have changed {', '.join(ending.state.not_reset)}")


def _of_run(tasks: Sequence[Figures]) -> Figures:
    names = sorted({name for one in tasks for name in one})
    names = names if len(names) > 2 else ["score"]  # One site's figure would repeat the whole.
    return {name.replace("score", "root_sr", 1): mean_of(tasks, name, lambda share: 100 * share) for name in names}


RULE = Rule(_of_task, _of_run, tree_for=tree_for, of_submission=_of_submission)
