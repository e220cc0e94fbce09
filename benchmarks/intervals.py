"""How often the 95% intervals hold the truth, and how often equal runs are called different. Seeded.

python benchmarks/intervals.py [--repeats N] [--runs N] [--tasks N ...] [-- SCENARIO ...]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from math import exp
from random import Random
from statistics import NormalDist

from gta_grader.model.statistics.difference import Difference, holm
from gta_grader.model.statistics.ledger import UNITS, Entry
from gta_grader.model.statistics.student import ALPHA

_CDF = NormalDist().cdf
# The share of a run's variance on a task that is the task's difficulty, and so is common to all runs.
_COMMON = 0.5
# How much better the better run is, in standard deviations.
_LEAD = 0.3
_POPULATION = 20_000
_GROUPS = 5


@dataclass(frozen=True)
class Scenario:
    # From how well the run suits the task, a standard normal, and the task's size: what it earns, and of how many.
    outcome: Callable[[Random, float, int], tuple[float, int]]
    groups: int = 1


def _clipped(score: float) -> float:
    return round(min(max(score, 0), 1), 2)


def _passes(rng: Random, chance: float, count: int) -> tuple[float, int]:
    return sum(rng.random() < chance for _ in range(count)), count


def _bimodal(rng: Random, fit: float, size: int) -> tuple[float, int]:
    return 0 if fit < -0.25 else _clipped(rng.gauss(0.8, 0.12)), 1


def _trials(rng: Random, fit: float, size: int) -> tuple[float, int]:
    return sum(_bimodal(rng, fit + rng.gauss(0, 0.5), size)[0] for _ in range(3)), 3


def _calls(rng: Random, fit: float, size: int) -> tuple[float, int]:
    """Each run makes its own number of calls: none on some tasks, and more where it struggles."""
    return _passes(rng, _CDF(1.2 + 0.7 * fit), int(size * exp(rng.gauss(-0.2 * fit, 0.5)) / 2))


SCENARIOS = {
    "bell": Scenario(lambda rng, fit, size: (_clipped(0.6 + 0.17 * fit), 1)),
    "skewed low": Scenario(lambda rng, fit, size: (0 if fit < 0 else _clipped(0.3 * fit**1.3), 1)),
    "skewed high": Scenario(lambda rng, fit, size: (_clipped(1 - 0.12 * exp(-0.8 * fit)), 1)),
    "bimodal": Scenario(_bimodal),
    "rare zeros": Scenario(lambda rng, fit, size: (0 if fit < -1.645 else _clipped(rng.gauss(0.85, 0.08)), 1)),
    "pass 50%": Scenario(lambda rng, fit, size: (fit > 0, 1)),
    "pass 15%": Scenario(lambda rng, fit, size: (fit > 1.036, 1)),
    "pass 3%": Scenario(lambda rng, fit, size: (fit > 1.881, 1)),
    "3 trials": Scenario(_trials),
    "leaves": Scenario(lambda rng, fit, size: _passes(rng, _CDF(fit), size)),
    "tool calls": Scenario(_calls),
    "5 groups": Scenario(lambda rng, fit, size: (_clipped(0.5 + 0.3 * fit), 1), groups=_GROUPS),
    "7% zeros": Scenario(lambda rng, fit, size: (0 if fit < -1.476 else _clipped(rng.gauss(0.9, 0.06)), 1)),
    # Added after the method was fixed, and never used to choose it.
    "4 checks": Scenario(lambda rng, fit, size: (_passes(rng, _CDF(0.6 + fit), 4)[0] / 4, 1)),
    "rare lows": Scenario(lambda rng, fit, size: (_clipped(rng.gauss(0.2 if fit < -1.34 else 0.8, 0.07)), 1)),
    "rare highs": Scenario(lambda rng, fit, size: (_clipped(rng.gauss(0.9 if fit > 1.645 else 0.3, 0.1)), 1)),
    "bad spells": Scenario(lambda rng, fit, size: _passes(rng, 0.3 if fit < -1.28 else 0.95, size)),
}


class Population:
    """Tasks to draw from, each with the outcomes of a better run and of several equal ones. So the truth is exact."""

    def __init__(self, scenario: Scenario, runs: int, size: int = _POPULATION) -> None:
        rng = Random(0)
        self._groups: list[list[tuple[Entry, ...]]] = [[] for _ in range(scenario.groups)]
        for task in range(size):
            group = task % scenario.groups
            common = rng.gauss(0, _COMMON**0.5) + (group - scenario.groups // 2) / 2
            leaves = 1 + int(rng.lognormvariate(2, 0.7))
            fits = (lead + common + rng.gauss(0, (1 - _COMMON) ** 0.5) for lead in (_LEAD, *[0] * runs))
            better, *equal = (_entry(*scenario.outcome(rng, fit, leaves), group) for fit in fits)
            # Each of the equal runs gets each outcome once.
            self._groups[group] += [(better, *equal[turn:], *equal[:turn]) for turn in range(runs)]
        tasks = [task for group in self._groups for task in group]
        ahead, rate = (sum(task[run].low for task in tasks) / sum(task[run].of for task in tasks) for run in (0, 1))
        self._truth = (rate, ahead - rate)

    def simulate(self, tasks: int, repeats: int) -> list[float]:
        """Percentages: a rate covered, a difference covered, two equal runs told apart, any of them told apart."""
        rng, hits = Random(tasks), [0, 0, 0, 0]
        for _ in range(repeats):
            drawn = (task for group in self._groups for task in rng.choices(group, k=tasks // len(self._groups)))
            better, *equal = zip(*drawn, strict=True)
            lead = Difference(zip(equal[0], better, strict=True))
            for place, interval in enumerate((lead.first.interval(1), lead.interval(1))):
                hits[place] += interval is not None and interval[0] <= self._truth[place] <= interval[1]
            p_values = [Difference(zip(*pair, strict=True)).p() for pair in combinations(equal, 2)]
            known = [1.0 if p is None else p for p in p_values]
            hits[2] += known[0] < ALPHA
            hits[3] += min(holm(known)) < ALPHA
        return [100 * count / repeats for count in hits]


def _entry(earned: float, of: int, group: int) -> Entry:
    return Entry(round(earned * UNITS), round(earned * UNITS), of * UNITS, str(group))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", default=list(SCENARIOS))
    parser.add_argument("--tasks", type=int, nargs="+", default=[20, 50, 200, 1000])
    parser.add_argument("--repeats", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=2, help="how many equal runs are compared at once")
    options = parser.parse_args()
    print(f"Scenario     Tasks  Rate covered  Lead covered  2 told apart  Any of {options.runs} too")
    for name in options.scenarios:
        population = Population(SCENARIOS[name], options.runs)
        for tasks in options.tasks:
            figures = population.simulate(tasks, options.repeats)
            print(f"{name:12}{tasks:6}", *(f"{figure:13.1f}" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
