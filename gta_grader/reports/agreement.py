"""How well a judge's verdicts agree with labels, and what its errors do to a success rate. Pure arithmetic."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gta_grader.model.statistics.rate import score_interval
from gta_grader.model.statistics.student import Z

_RESAMPLES = 1_000
# Below this margin between its pass rates on met and unmet leaves, a judge says too little to be corrected.
_LEAST_SIGNAL = 0.05


class Counts(NamedTuple):
    true_pass: int = 0
    false_pass: int = 0
    false_fail: int = 0
    true_fail: int = 0


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float


class Sample:
    """Counts for each task. Intervals resample whole tasks, since the leaves of one task err together."""

    def __init__(self, by_task: Sequence[Counts]) -> None:
        self.total = _sum(by_task)
        rng = random.Random(0)
        if len(by_task) < 10:  # Too few tasks to resample, so the leaves are taken as independent.
            by_task = [
                Counts(*(int(cell == kind) for cell in range(4))) for kind, n in enumerate(self.total) for _ in range(n)
            ]
        self._draws = [_sum(rng.choices(by_task, k=len(by_task))) for _ in range(_RESAMPLES)]

    def rate(self, parts: Callable[[Counts], tuple[int, int]]) -> Estimate | None:
        """A percentage. Wilson's interval widens the resampled one, which is empty where no error was seen."""
        found = self._estimate(lambda counts: _share(*parts(counts)))
        if found is None:
            return None
        low, high = wilson(*parts(self.total))
        return Estimate(100 * found.value, 100 * min(found.low, low), 100 * max(found.high, high))

    def kappa(self) -> Estimate | None:
        return self._estimate(_kappa)

    def corrected(self, judged_rate: float) -> Estimate | None:
        """The share of leaves that labels would pass, from the share that the judge passed (Rogan and Gladen)."""
        passes, fails = self.rate(false_passes), self.rate(false_fails)
        if passes is None or fails is None:
            return None
        value = _correct(judged_rate, passes.value / 100, fails.value / 100)
        if value is None:
            return None
        low = _correct(judged_rate, passes.high / 100, fails.low / 100) or 0.0
        high = _correct(judged_rate, passes.low / 100, fails.high / 100)
        return Estimate(value, low, 1.0 if high is None else high)

    def _estimate(self, figure: Callable[[Counts], float | None]) -> Estimate | None:
        if (value := figure(self.total)) is None:
            return None
        drawn = sorted(one for one in map(figure, self._draws) if one is not None) or [value]
        return Estimate(value, min(drawn[len(drawn) // 40], value), max(drawn[-1 - len(drawn) // 40], value))


def agreements(counts: Counts) -> tuple[int, int]:
    return counts.true_pass + counts.true_fail, sum(counts)


def false_passes(counts: Counts) -> tuple[int, int]:
    return counts.false_pass, counts.false_pass + counts.true_fail


def false_fails(counts: Counts) -> tuple[int, int]:
    return counts.false_fail, counts.false_fail + counts.true_pass


def wilson(hits: int, count: int) -> tuple[float, float]:
    return score_interval(hits / count, Z**2 / count)


def _correct(judged: float, false_pass: float, false_fail: float) -> float | None:
    signal = 1 - false_pass - false_fail
    return min(max((judged - false_pass) / signal, 0), 1) if signal >= _LEAST_SIGNAL else None


def _kappa(counts: Counts) -> float | None:
    true_pass, false_pass, false_fail, true_fail = counts
    spread = (true_pass + false_pass) * (false_pass + true_fail) + (true_pass + false_fail) * (false_fail + true_fail)
    return 2 * (true_pass * true_fail - false_pass * false_fail) / spread if spread else None


def _share(hits: int, count: int) -> float | None:
    return hits / count if count else None


def _sum(counts: Sequence[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))
