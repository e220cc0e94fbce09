"""Which fields of an instance are scored. The untouched page and the annotators decide that, never the agent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gta_grader.model.forms.scoring import NOT_FIELDS, accepted, is_blank
from gta_grader.model.forms.state import FIELD, UNKNOWN, Field, FormState, Value, as_text
from gta_grader.model.submission import Submission
from gta_grader.model.task import Checkpoint, Task


class Question(NamedTuple):
    leaf: Checkpoint
    name: str
    answers: Sequence[str]
    field: Field

    @property
    def is_scored(self) -> bool:
        return _is_scored(self.field, self.answers)

    def value(self, form: FormState | None) -> Value:
        return form.fields.get(self.name, self.field.initial) if form else self.field.initial


def _is_scored(field: Field, answers: Sequence[str]) -> bool:
    if field.kind in NOT_FIELDS or not accepted(field.kind, answers):
        return False
    is_follow_up = 2 * sum(not is_blank(one) for one in answers) > len(answers)
    return field.shown or (is_follow_up and not as_text(field.initial))


def is_scored_by_markup(check: dict[str, Any]) -> bool:
    return (field := field_of(check, None)) is not None and _is_scored(field, check["answers"])


def checks_of(task: Task) -> Iterator[tuple[Checkpoint, dict[str, Any]]]:
    return ((leaf, leaf.check) for leaf in task.checkpoints if leaf.check and leaf.check["type"] == FIELD)


def field_of(check: dict[str, Any], form: FormState | None) -> Field | None:
    """As a browser saw it or, failing that, as the markup has it. None if the page has no such field."""
    if form is None or form.untouched is None:
        shown = check.get("shown", True)
        return Field(check["kind"], check.get("initial", ""), shown, shown) if "kind" in check else None
    lost = Field(UNKNOWN, shown=False, first_shown=False) if form.broken_at_load else None
    return form.untouched.get(check["name"], lost)


def absent_fields(task: Task, form: FormState | None) -> list[str]:
    """The names that annotators answered and that the page lacks."""
    answered = (check for _, check in checks_of(task) if not all(map(is_blank, check["answers"])))
    return [check["name"] for check in answered if field_of(check, form) is None]


def questions(task: Task, form: FormState | None) -> list[Question]:
    found = ((leaf, check, field_of(check, form)) for leaf, check in checks_of(task))
    return [Question(leaf, check["name"], check["answers"], field) for leaf, check, field in found if field]


def tree_for(task: Task, submission: Submission | None) -> Task:
    """The task with only its scored fields. With none, one weightless leaf stands in."""
    scored = {one.leaf.id for one in questions(task, submission.form if submission else None) if one.is_scored}
    dropped = {leaf.id for leaf, _ in checks_of(task)} - scored
    kept = tuple(leaf for leaf in task.checkpoints if leaf.id not in dropped)
    return replace(task, checkpoints=kept or (replace(task.checkpoints[0], weight=0.0),))
