"""One leaf's outcome."""

from dataclasses import dataclass

FULL_MARKS = 10.0


@dataclass(frozen=True, slots=True)
class Quote:
    """Words that a verdict rests on. A verified quote was found in the work, at `file` and `location`."""

    text: str
    file: str | None = None
    location: str | None = None
    verified: bool = False
    # The words on either side of a verified quote.
    before: str = ""
    after: str = ""


@dataclass(frozen=True, slots=True)
class Vote:
    """One judge's or sample's score within a panel."""

    by: str
    score: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """A score of None means ungraded, and `reason` then gives the cause."""

    score: float | None
    by: str | None = None
    reason: str = ""
    quotes: tuple[Quote, ...] = ()
    # What a check expected, what it saw and where.
    expected: str | None = None
    observed: str | None = None
    location: str | None = None
    flags: tuple[str, ...] = ()
    votes: tuple[Vote, ...] = ()
    concerns: tuple[str, ...] = ()
    # What the grader had said, where a label took its place.
    overruled: Vote | None = None
