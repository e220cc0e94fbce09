"""The difference between two runs in one metric, paired by task, on a scale of -1 to 1."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil, fsum, sqrt
from statistics import NormalDist

from gta_grader.model.rollup import Bounds
from gta_grader.model.statistics.ledger import Entry
from gta_grader.model.statistics.rate import NOISE, Rate
from gta_grader.model.statistics.student import ALPHA, critical_t, two_sided_p

POWER = 0.8


class Difference:
    """The second run less the first, by a paired t test. Each figure holds however the ungraded leaves turn out."""

    def __init__(self, pairs: Iterable[tuple[Entry, Entry]]) -> None:
        counts = Counter(pairs)
        self._counts = {pair: count for pair, count in counts.items() if pair[0].of or pair[1].of}
        self.tasks = sum(self._counts.values())
        firsts, seconds = Counter[Entry](), Counter[Entry]()
        # An entry that is empty so far may still be larger.
        for (first, second), count in counts.items():
            firsts[first] += count
            seconds[second] += count
        self.first, self.second = Rate(firsts), Rate(seconds)
        # Of the tasks that both cover: "wins", "ties" and "losses" of the second run, and those still "open".
        self.outcomes: Counter[str] = Counter()
        self._is_testable = min(self.first.tasks, self.second.tasks) > 1
        self._variance, self._freedom = self._measure()

    def bounds(self, scale: int) -> Bounds:
        return self.second.less(self.first, scale)

    def interval(self, scale: int) -> tuple[float, float] | None:
        if not self._is_testable:
            return None
        low, high = self.bounds(scale)
        margin = scale * critical_t(self._freedom) * sqrt(self._variance)
        return max(low - margin, -float(scale)), min(high + margin, float(scale))

    def p(self) -> float | None:
        return two_sided_p(self._least() / sqrt(self._variance), self._freedom) if self._is_testable else None

    def tasks_needed(self, tests: int) -> int | None:
        """For an 80% chance of showing the difference that was seen, if it is the true one, among so many tests."""
        if not self._is_testable or self._least() <= NOISE:
            return None
        z_alpha, z_power = map(NormalDist().inv_cdf, (1 - ALPHA / tests / 2, POWER))
        # The last term allows for estimating the variance.
        return ceil(self.tasks * self._variance * ((z_alpha + z_power) / self._least()) ** 2 + z_alpha**2 / 2)

    def _least(self) -> float:
        low, high = self.bounds(1)
        return max(low, -high, 0)

    def _measure(self) -> tuple[float, int]:
        variances, gaps, first_weights, second_weights = [], [], [], []
        for (first, second), count in self._counts.items():
            variances.append(count * _farthest(self.first.pull(first), self.second.pull(second)) ** 2)
            first_weights.append(count * self.first.weight(first) ** 2)
            second_weights.append(count * self.second.weight(second) ** 2)
            if first.of and second.of:
                before, after = self.first.of_task(first), self.second.of_task(second)
                self.outcomes[_outcome(before, after)] += count
                gaps.append(count * _farthest(before, after) ** 2)
        if not self._is_testable:
            return 0.0, 0
        # A few tasks understate how much runs differ where they seldom do, and show no variance where they differ
        # alike. So the variance counts one more task, with the usual gap, or with the whole scale if none is known.
        differing = self.outcomes["wins"] + self.outcomes["losses"]
        usual_gap = min(fsum(gaps) / differing, 1) if differing else 1
        one, other = fsum(first_weights), fsum(second_weights)
        freedom = min(self.first.freedom(one), self.second.freedom(other))
        return fsum(variances) + usual_gap * max(one, other) / self.tasks, freedom


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false finding among them stays within the level (Holm)."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = corrected[index] = max(highest, min((len(p_values) - place) * p_values[index], 1.0))
    return corrected


def _farthest(one: tuple[float, float], other: tuple[float, float]) -> float:
    return max(one[1] - other[0], other[1] - one[0])


def _outcome(before: tuple[float, float], after: tuple[float, float]) -> str:
    if after[0] > before[1] + NOISE:
        return "wins"
    if after[1] < before[0] - NOISE:
        return "losses"
    return "ties" if _farthest(before, after) <= NOISE else "open"
