"""What the three checks share: each decides by the corrected rules, and names the rule where WebArena disagrees."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, Field

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.fields import Text, one_or_more
from gta_grader.evidence import Evidence
from gta_grader.model.webarena import upstream
from gta_grader.model.webarena.state import Ending
from gta_grader.model.webarena.tasks import OR, ending_of
from gta_grader.traces.cleaning import clean

_SHOWN = 400


def _has_no_blank_part(text: str) -> str:
    if not all(part.strip() for part in text.split(OR)):
        raise ValueError("has a blank alternative, which anything would match")
    return text


Alternatives = Annotated[Text, AfterValidator(_has_no_blank_part)]
Items = Annotated[list[Alternatives], one_or_more]


class Ruling(NamedTuple):
    passed: bool
    expected: str
    observed: str
    # The correction that decides it, should WebArena's own code disagree.
    rule: str
    location: str | None = None


class SiteCheck(Check):
    path: None = None

    @abstractmethod
    def decide(self, ending: Ending) -> Ruling: ...

    def run(self, evidence: Evidence) -> Finding:
        ending = ending_of(evidence.submission)
        passed, expected, observed, rule, location = self.decide(ending)
        if passed != upstream.passes(self.model_dump(), ending):
            observed += f"; WebArena's own code {'fails' if passed else 'passes'} it (rule: {rule})"
        return Finding(credit=passed, expected=expected, observed=observed, location=location)


class TextCheck(SiteCheck):
    exact_match: str | None = None
    must_include: Items = Field(default_factory=list)


def quoted(text: str) -> str:
    return f'"{clean(text, _SHOWN)}"' if text.strip() else "nothing"


def wanted(exact: str | None, items: Sequence[str]) -> str:
    parts = [" or ".join(map(quoted, item.split(OR))) for item in items]
    included = [f"text that includes {', and '.join(parts)}"] if parts else []
    return ", and ".join(included if exact is None else [f"exactly {quoted(exact)}", *included])
