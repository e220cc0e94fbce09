"""The check of an answer: by aliases that it must or must not hold, or by its likeness to reference texts."""

import re
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gta_grader.checks.atomic.base import AtomicCheck, shortened, show_step
from gta_grader.checks.base import Finding
from gta_grader.checks.fields import Text
from gta_grader.model.atomic.steps import Prediction, Similar

# An answer with more is a list of guesses. No reference answer has more than 4.
MOST_NUMBERS = 25
_NUMBER_ALIAS = re.compile(r"\$?-?[\d,]*\d[\d,]*(\.\d+)?%?")
# A whole number with its sign, that is no part of a word, a time, a date or a fraction.
_NUMBER = re.compile(r"(?<![\w.])(?<!\d[:/])(-?)\$?(\d{1,3}(?:,\d{3})+(?!\d)|\d+)(\.\d+)?(?!\d|[.:/]\d)")

_Aliases = Annotated[list[Text], Field(min_length=1)]


class Answer(AtomicCheck):
    """With no reference of either kind, any answer at `step` passes."""

    type: Literal["atomic_answer"] = "atomic_answer"
    # By default the last.
    step: Annotated[int, Field(ge=1)] | None = None
    whitelist: list[_Aliases] = Field(default_factory=list)
    blacklist: list[_Aliases] = Field(default_factory=list)
    references: list[Text] = Field(default_factory=list)

    @model_validator(mode="after")
    def _has_one_kind_of_reference(self) -> Self:
        if self.references and (self.whitelist or self.blacklist):
            raise ValueError("give `references`, or `whitelist` and `blacklist`, not both")
        if not (self.step or self.references or self.whitelist or self.blacklist):
            raise ValueError("give `whitelist` or `references`")
        return self

    def compare(self, prediction: Prediction, similar: Similar) -> Finding:
        step = prediction.at(self.step)
        credit, remark = 0.0, ""
        if step and step.kind == "answer" and step.text.strip():
            if self.references:
                credit = max(similar([(step.text, reference) for reference in self.references]))
                remark = f", similarity {credit:.3f}"
            elif fault := self._fault(step.text):
                remark = f", which {fault}"
            else:
                credit = 1
        location = f"step {self.step}" if self.step else "the last step"
        return Finding(credit=credit, expected=self._wanted(), observed=show_step(step) + remark, location=location)

    def _fault(self, text: str) -> str | None:
        if not (self.whitelist or self.blacklist):
            return None
        numbers = {Decimal("".join(parts).replace(",", "")) for parts in _NUMBER.findall(text.replace("\u2212", "-"))}
        if len(numbers) > MOST_NUMBERS:
            return f"lists {len(numbers)} numbers, more than {MOST_NUMBERS}"
        for group in self.whitelist:
            if not any(_holds(text, numbers, alias) for alias in group):
                return f"lacks {_either(group)}"
        banned = (alias for group in self.blacklist for alias in group if _holds(text, numbers, alias))
        return next((f'holds "{alias}"' for alias in banned), None)

    def _wanted(self) -> str:
        if self.references:
            return f"an answer like {_either([shortened(reference) for reference in self.references])}"
        parts = [f"with {_either(group)}" for group in self.whitelist]
        if self.blacklist:
            parts.append(f"without {_either([alias for group in self.blacklist for alias in group])}")
        return f"an answer {', '.join(parts)}".strip()


def _holds(text: str, numbers: set[Decimal], alias: str) -> bool:
    if _NUMBER_ALIAS.fullmatch(alias):
        return Decimal(re.sub("[$%,]", "", alias)) in numbers
    return bool(re.search(rf"(?<!\w){re.escape(alias)}(?!\w)", text, re.IGNORECASE))


def _either(texts: list[str]) -> str:
    return " or ".join(f'"{text}"' for text in texts)
