"""What every check is: strict data that says what it expected, what it saw and where."""

from abc import abstractmethod
from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

from gta_grader.checks.fields import Text
from gta_grader.evidence import Evidence

# Part of every fingerprint. Raise it when a check's rules change, so that stored findings are made again.
RULES_VERSION = "3"


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    # The share of the leaf's score that was earned: True or False, or 0 to 1 for partial credit.
    credit: float
    expected: str
    observed: str
    file: str | None = None
    location: str | None = None


class Check(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    type: str
    path: Text | None = None

    @abstractmethod
    def run(self, evidence: Evidence) -> Finding:
        """Raises BrokenDeliverable for the agent's failure; anything else raised leaves the leaf ungraded."""

    def fingerprint(self) -> str | None:
        """None if the check is cheap enough to run every time.

        Otherwise its finding is stored, and this is all that it depends on besides its data, the work and the inputs.
        """
        return None
