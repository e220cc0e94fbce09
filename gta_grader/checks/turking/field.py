"""One field of a form, against the answers of all its annotators."""

from collections import Counter
from typing import Annotated

from pydantic import Field

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.fields import Text
from gta_grader.evidence import Evidence
from gta_grader.model import BrokenDeliverable, CannotGrade
from gta_grader.model.forms.fields import field_of
from gta_grader.model.forms.scoring import accepted, score
from gta_grader.model.forms.state import UNKNOWN, Value, as_text
from gta_grader.traces.cleaning import clean

_SHOWN = 600


class FormField(Check):
    path: None = None

    name: Text
    # A cell for each annotator. Ticked boxes are joined by `|`.
    answers: Annotated[list[str], Field(min_length=1)]
    # As the page's markup has the field. What a browser saw of the untouched page outranks these.
    kind: Text | None = None
    initial: Value = ""
    shown: bool = True

    def run(self, evidence: Evidence) -> Finding:
        submission = evidence.submission
        if (form := submission.form) is None:
            if submission.state:
                raise CannotGrade('state.json does not hold a form, such as {"fields": {"q1": "yes"}}')
            raise BrokenDeliverable("There is no state.json with the form's values.")
        field = field_of(self.model_dump(exclude_none=True), form)
        if field and field.kind == UNKNOWN:
            raise CannotGrade(form.impaired or "scripts make the field; enter the answers with `run --agent replay`")
        value = form.fields.get(self.name, field.initial if field else "")
        if field is None or (credit := score(field.kind, self.answers, value)) is None:
            return Finding(credit=0, expected="nothing, since the field is not scored", observed=_quoted(value))
        if form.impaired and not (field.shown or as_text(value) or self.name in (form.shown_at_end or ())):
            raise CannotGrade(f"the field never appeared, and {form.impaired}")
        votes = Counter(accepted(field.kind, self.answers)).most_common()
        wanted = " or ".join(f"{_quoted(answer)} ({count} of {len(self.answers)})" for answer, count in votes)
        return Finding(credit=credit, expected=clean(wanted, _SHOWN), observed=_quoted(value), location=field.kind)


def _quoted(value: Value) -> str:
    return f'"{clean(as_text(value), _SHOWN)}"' if as_text(value) else "blank"
