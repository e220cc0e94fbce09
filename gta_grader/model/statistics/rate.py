"""A metric over a sample of tasks, from 0 to 1, and its 95% interval."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import fsum, sqrt
from typing import NamedTuple

from gta_grader.model.rollup import Bounds
from gta_grader.model.statistics.ledger import Entry
from gta_grader.model.statistics.student import Z, critical_t

# Rates that differ by less are equal but for rounding.
NOISE = 1e-10
# An interval has room for this many more tasks at either end of the scale. That is Jeffreys' 95% limit, near enough,
# for a kind of task that none of the sample showed.
_UNSEEN = 2.5


class _Group(NamedTuple):
    low: int
    high: int
    of: int
    tasks: int


class Rate:
    """Credit is pooled within each group, and every group counts the same. Most metrics have one group."""

    def __init__(self, entries: Iterable[Entry] | Mapping[Entry, int]) -> None:
        counts = Counter(entries)
        self._may_be_zero = any(entry.may_be_larger for entry in counts)
        # Equal entries are worked out once.
        self._counts = {entry: count for entry, count in counts.items() if entry.of}
        self.tasks = sum(self._counts.values())
        sums: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
        for entry, count in self._counts.items():
            group = sums[entry.group]
            group[0] += int(self._low(entry)) * count
            group[1] += int(entry.high) * count
            group[2] += int(entry.of) * count
            group[3] += count
        self._groups = {name: _Group(*group) for name, group in sums.items()}
        self._group_bounds = {name: (one.low / one.of, one.high / one.of) for name, one in self._groups.items()}
        self._bounds = self.bounds(1)

    def bounds(self, scale: int) -> Bounds:
        groups = self._groups.values()
        if not groups:
            return Bounds(0, scale)
        low = fsum(scale * group.low / group.of for group in groups)
        high = fsum(scale * group.high / group.of for group in groups)
        return Bounds(low / len(groups), high / len(groups))

    def less(self, other: "Rate", scale: int) -> Bounds:
        """The bounds of this rate less the other. Adding zero clears a negative one."""
        mine, theirs = self.bounds(scale), other.bounds(scale)
        return Bounds(round(mine.low - theirs.high, 12) + 0.0, round(mine.high - theirs.low, 12) + 0.0)

    def interval(self, scale: int) -> tuple[float, float] | None:
        """Wilson's interval, narrowed by as much as the tasks vary less than passes and fails would.

        It leans away from the ends of the scale as skewed scores do, and becomes Student's for many tasks.
        """
        if self.tasks < 2:
            return None
        pulls = [(count, *self.pull(entry)) for entry, count in self._counts.items()]
        concentration = fsum(count * self.weight(entry) ** 2 for entry, count in self._counts.items())
        variance = fsum(count * max(high, -low) ** 2 for count, low, high in pulls)
        student = critical_t(self.freedom(concentration)) ** 2 * variance
        low, high = self._bounds
        spread = widest = Z**2 * concentration
        if (of_passes := min(low * (1 - low), high * (1 - high))) > 0:
            spread = min(widest, student / of_passes)
        # Where a few tasks lie far to one side, the true rate may well be on that side, with more of them.
        down, up = ((lean + sqrt(lean**2 + (1 + widest) * student)) / (1 + widest) for lean in _leans(pulls))
        least = max(min(score_interval(low, spread)[0], low - down), score_interval(low, widest)[0])
        most = min(max(score_interval(high, spread)[1], high + up), score_interval(high, widest)[1])
        # And a few tasks may hold none of a rare kind, such as a crash among good scores.
        unseen = _UNSEEN / (self.tasks + _UNSEEN)
        return scale * min(least, low * (1 - unseen)), scale * max(most, high + (1 - high) * unseen)

    def of_task(self, entry: Entry) -> tuple[float, float]:
        return self._low(entry) / entry.of, entry.high / entry.of

    def weight(self, entry: Entry) -> float:
        """How much of the rate a task decides. The weights sum to 1."""
        return entry.of / self._groups[entry.group].of / len(self._groups) if entry.of else 0.0

    def pull(self, entry: Entry) -> tuple[float, float]:
        """The least and the most that a task moves the rate. The squares of all the pulls sum to its variance."""
        if not entry.of:
            return 0.0, 0.0
        group, weight = self._groups[entry.group], self.weight(entry)
        # A task that is alone in its group is held against the other groups.
        is_alone = group.tasks == 1
        centre_low, centre_high = self._bounds if is_alone else self._group_bounds[entry.group]
        # A task draws the centre towards itself, and so seems nearer than it is.
        leverage = weight if is_alone else entry.of / group.of
        factor = weight / sqrt(1 - leverage) if leverage < 1 else 0.0
        low, high = self.of_task(entry)
        return factor * (low - centre_high), factor * (high - centre_low)

    def freedom(self, concentration: float) -> int:
        """From the sum of the squared weights: tasks of unequal weight count as fewer."""
        means = sum(group.tasks > 1 for group in self._groups.values()) or 1
        return max(round((self.tasks - means) / self.tasks / concentration), 1)

    def _low(self, entry: Entry) -> float:
        return 0.0 if self._may_be_zero else entry.low


def _leans(pulls: Sequence[tuple[int, float, float]]) -> tuple[float, float]:
    """The most that skew can move the centre of a score interval, down and up.

    As the rate moves, its variance grows by the third moment over the second; Wilson's interval is this for passes.
    """
    second = fsum(count * max(low, -high, 0) ** 2 for count, low, high in pulls)
    down, up = -min(low for _, low, _ in pulls), max(high for _, _, high in pulls)
    if second:
        down = min(down, -fsum(count * low**3 for count, low, _ in pulls) / second)
        up = min(up, fsum(count * high**3 for count, _, high in pulls) / second)
    return Z**2 * max(down, 0) / 2, Z**2 * max(up, 0) / 2


def score_interval(rate: float, spread: float) -> tuple[float, float]:
    """The values x for which (x - rate)² is at most spread · x · (1 - x). For n passes and fails, spread is z² / n."""
    centre = rate + spread / 2
    margin = sqrt(spread * max(rate * (1 - rate), 0) + spread**2 / 4)
    return max((centre - margin) / (1 + spread), 0.0), min((centre + margin) / (1 + spread), 1.0)
