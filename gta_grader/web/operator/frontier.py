"""The scored actions that wait their turn, and which goes next. Pure: it touches no browser and no model."""

from collections import Counter
from collections.abc import Iterable, Sequence

from gta_grader.web.operator.actions import is_impossible, is_on_element
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Candidate, Node


class Frontier:
    def __init__(self, settings: SearchSettings) -> None:
        self._settings = settings
        self.waiting: list[Candidate] = []
        self.changes = self.prunings = self._stops_seen = 0

    @property
    def budget(self) -> int:
        return max(self._settings.frontier - self.changes, 1)

    def reroot(self) -> None:
        """The site has changed, so nothing that was chosen before may be done."""
        self._drop(self.waiting)
        self.changes += 1

    def needs_scores(self, new: Sequence[Candidate]) -> bool:
        """A candidate with no rival is taken whatever its score."""
        if len(new) != 1 or not (self.waiting and self._settings.backtracking):
            return len(new) > 1
        return self._may_wait(new[0]) or not self._is_agreed_stop(new)

    def add(self, new: Sequence[Candidate]) -> None:
        """The candidates of one node."""
        if self._settings.backtracking and len(self.waiting) > self.budget:
            self._prune()
        if not self._settings.backtracking:
            self._drop(self.waiting)
        elif self._is_agreed_stop(new):
            self._drop([one for one in self.waiting if not self._goes_before(one, new[0])])
        self.waiting += new
        self._stops_seen += sum(one.branch.kind == "stop" for one in new)

    def pick(self, executed: int, here: Node | None) -> Candidate | None:
        """It stays in the frontier. `here` is the node that the browser shows; None means give up."""
        ranked = sorted(self.waiting, key=lambda one: one.rank, reverse=True)
        if executed >= self._settings.steps:
            ranked = [one for one in ranked if one.branch.kind == "stop"]
            return next(iter(self._without_outdone(ranked)), None)
        if here and here.is_restorable is False and any(one.origin is here for one in ranked):
            ranked = [one for one in ranked if one.origin is here or one.branch.kind == "stop"]
        pick = self._by_class(ranked, executed)
        while pick and (rivals := [one for one in ranked if self._goes_before(one, pick)]):
            pick = self._by_class(rivals, executed)
        return pick

    def _by_class(self, ranked: Sequence[Candidate], executed: int) -> Candidate | None:
        """The paper's rules."""
        stop = self._best(ranked, "stop")
        # Once the site has changed or the frontier has overflowed, stopping beats another risk.
        seasoned_stop = stop if self.changes or self.prunings else None
        if seasoned_stop and seasoned_stop.origin.is_restorable is False:
            return seasoned_stop
        late = self._settings.late_share * self._settings.steps
        is_trusted = self._stops_seen >= self._settings.stops_to_see or executed >= late
        if self._is_under_pressure(ranked):
            may_stop = is_trusted or self.prunings >= self._settings.late_prunings
            best = next((one for one in ranked if may_stop or self._kind(one) != "stop"), stop)
            return (best and self._kind(best) == "flagged" and seasoned_stop) or best
        for place, one in enumerate(ranked):
            if self._kind(one) == "safe" or (one is stop and is_trusted and self._is_ripe(ranked[place:])):
                return one
        return seasoned_stop or self._best(ranked, "flagged", "repeated") or stop

    def _may_wait(self, stop: Candidate) -> bool:
        """The checklist says nothing of a claim that the task is impossible."""
        is_on = self._settings.unfinished_below > 0 or self._settings.clear_lead < 1
        return is_on and self._kind(stop) == "stop" and not is_impossible(stop.action.text)

    def _goes_before(self, other: Candidate, stop: Candidate) -> bool:
        """By reward alone, since votes do not finish a checklist. A reward that is missing holds nothing up."""
        if (progress := stop.branch.reward) is None or not self._may_wait(stop):
            return False
        if other.branch.kind == "flagged" and other.resends:
            return False
        if (other.branch.reward or 0) > progress + self._settings.clear_lead:
            return True
        # A harsh judge is no ground for a further change to the site, or for losing the stop's page.
        is_risk = (self.changes and other.branch.kind == "flagged") or stop.origin.is_restorable is False
        return progress < self._settings.unfinished_below and other.branch.kind in ("safe", "flagged") and not is_risk

    def _without_outdone(self, ranked: Sequence[Candidate]) -> list[Candidate]:
        """Without the stops that another stop goes before."""
        stops = [one for one in ranked if one.branch.kind == "stop"]
        return [one for one in ranked if not any(self._goes_before(other, one) for other in stops)]

    def _is_agreed_stop(self, new: Sequence[Candidate]) -> bool:
        return len(new) == 1 and self._kind(new[0]) == "stop" and new[0].branch.votes > 1

    def _kind(self, candidate: Candidate) -> str:
        """A class whose handling is switched off competes as safe."""
        kind, settings = candidate.branch.kind, self._settings
        is_off = (kind == "flagged" and not settings.delay_flagged) or (kind == "stop" and not settings.defer_stops)
        return "safe" if is_off else kind

    def _best(self, ranked: Iterable[Candidate], *kinds: str) -> Candidate | None:
        return next((one for one in ranked if self._kind(one) in kinds), None)

    def _is_under_pressure(self, ranked: Sequence[Candidate]) -> bool:
        if not (self._settings.delay_flagged or self._settings.defer_stops):
            return False
        return len(ranked) > self.budget or sum(self._kind(one) == "flagged" for one in ranked) > 1

    def _is_ripe(self, from_the_stop_down: Sequence[Candidate]) -> bool:
        return bool(self.changes if self._best(from_the_stop_down, "flagged") else self.prunings)

    def _prune(self) -> None:
        self.prunings += 1
        self._drop([one for one in self.waiting if one.origin.is_restorable is False])
        ranked = sorted(self.waiting, key=lambda one: one.rank, reverse=True)
        kinds = {one: self._kind(one) for one in ranked}
        ranked = self._without_outdone(ranked)
        self._drop([one for one, kind in kinds.items() if kind != "safe" and one is not self._best(ranked, kind)])
        while len(self.waiting) > self.budget:
            calls = Counter(map(_call, self.waiting))
            alike = [one for one in self.waiting if calls[_call(one)] > 1]
            self._drop([min(alike or self.waiting, key=lambda one: one.rank)])

    def _drop(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            candidate.branch.fate = "pruned"
        self.waiting = [one for one in self.waiting if one not in candidates]


def _call(candidate: Candidate) -> object:
    """All actions without an element count as one call."""
    return candidate.action if is_on_element(candidate.action) else None
