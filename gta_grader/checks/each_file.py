"""The rule for checks that look at one file at a time: which file decides, and when a miss proves nothing."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Concatenate, NamedTuple, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

from gta_grader.checks.base import Check, Finding
from gta_grader.evidence import Evidence, Exhibit, blind_spot
from gta_grader.evidence.work import matches
from gta_grader.model import BrokenDeliverable, CannotGrade

EXCERPT_SIZE = 200

Rest = ParamSpec("Rest")
Made = TypeVar("Made")


class Sighting(NamedTuple):
    """What a check saw in one file."""

    credit: float
    observed: str
    location: str | None = None
    # A miss that explains more than "not found", and so is reported first.
    is_near: bool = False


class FileCheck(Check):
    """Met when any file that `path` matches meets it, or with `each`, when all do."""

    # If so, a miss in a file whose text we read only in part is ungraded.
    reads_text: ClassVar[bool] = True

    each: bool = False

    @property
    @abstractmethod
    def expected(self) -> str: ...

    @abstractmethod
    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        """Called only for a file that was read and is not broken. May raise BrokenDeliverable or CannotGrade."""

    def run(self, evidence: Evidence) -> Finding:
        exhibits = evidence.select(self.path)
        if not exhibits:
            return Finding(credit=False, expected=self.expected, observed=nothing_matches(self.path, evidence))
        seen: dict[str, Sighting] = {}
        doubts = []
        for exhibit in exhibits:
            try:
                seen[exhibit.name] = sighting = self._look(exhibit, evidence)
            except CannotGrade as fault:
                doubts.append(f"{exhibit.name}: {fault}")
                continue
            if sighting.credit >= 1 and not self.each:
                return self._finding({exhibit.name: sighting})
            if sighting.credit < 1 and self.each and (doubt := self._doubt([exhibit])):
                doubts.append(doubt)
            elif not sighting.credit and self.each:
                return self._finding({exhibit.name: sighting})
        if doubt := doubts[0] if doubts else None if self.each else self._doubt(exhibits):
            raise CannotGrade(doubt)
        return self._finding(seen)

    def _look(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        document = exhibit.document
        if document.broken:
            return Sighting(False, document.broken, is_near=True)
        if document.unread:
            if not self.reads_text:
                raise CannotGrade(document.unread)
            return Sighting(False, f"not read: {document.unread}")
        try:
            return self.inspect(exhibit, evidence)
        except BrokenDeliverable as fault:
            return Sighting(False, str(fault), is_near=True)

    def _doubt(self, exhibits: Sequence[Exhibit]) -> str | None:
        return blind_spot(exhibits) if self.reads_text else None

    def _finding(self, seen: dict[str, Sighting]) -> Finding:
        sign = 1 if self.each else -1
        names = sorted(seen, key=lambda name: (sign * seen[name].credit, not seen[name].is_near))
        first = seen[names[0]]
        if len(names) == 1:
            observed = first.observed
        else:
            observed = listing([f"{name}: {seen[name].observed}" for name in names], "; ")
        return Finding(
            credit=first.credit, expected=self.expected, observed=observed, file=names[0], location=first.location
        )


def once_a_file(function: Callable[Concatenate[Exhibit, Rest], Made]) -> Callable[Concatenate[Exhibit, Rest], Made]:
    """What it makes of a file serves all the checks of a task, and goes when the exhibit does."""
    kept: WeakKeyDictionary[Exhibit, dict[object, Made]] = WeakKeyDictionary()

    def made(exhibit: Exhibit, /, *rest: Rest.args, **named: Rest.kwargs) -> Made:
        own, key = kept.setdefault(exhibit, {}), (rest, *named.items())
        if key not in own:
            own[key] = function(exhibit, *rest, **named)
        return own[key]

    return made


def nothing_matches(path: str | None, evidence: Evidence) -> str:
    if copies := [name for name in evidence.copied_inputs if path is None or matches(path, name)]:
        return f"only an input of the task, copied unchanged: {listing(copies)}"
    if not evidence.files:
        return "no file was delivered"
    return f"no file matches {path}; delivered: {listing([exhibit.name for exhibit in evidence.files])}"


def listing(items: Sequence[str], separator: str = ", ", most: int = 5) -> str:
    more = f"{separator}and {len(items) - most} more" if len(items) > most else ""
    return separator.join(items[:most]) + more


def opening(text: str) -> str:
    """For a miss with nothing close to show."""
    words = " ".join(text[: 4 * EXCERPT_SIZE].replace("\t", " | ").split())
    return f"the text reads {quoted(words)}" if words else "has no text"


def quoted(text: str) -> str:
    return f'"{text[:EXCERPT_SIZE]}…"' if len(text) > EXCERPT_SIZE else f'"{text}"'
