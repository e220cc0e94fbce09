"""The chance that a task succeeds in some, or in all, of k trials. Unbiased for any k up to the trials made."""

from collections import Counter
from collections.abc import Callable, Mapping
from math import comb
from typing import NamedTuple

from gta_grader.model.statistics.ledger import UNITS, Entry
from gta_grader.model.statistics.rate import Rate


class Successes(NamedTuple):
    certain: int
    possible: int
    trials: int


def in_all(successes: int, trials: int, k: int) -> float:
    """pass^k"""
    return comb(successes, k) / comb(trials, k)


def in_some(successes: int, trials: int, k: int) -> float:
    """pass@k"""
    return 1 - in_all(trials - successes, trials, k)


def pass_rate(tasks: Mapping[Successes, int], chance: Callable[[int, int, int], float], k: int) -> Rate:
    """A task that had nothing to score in some of its trials counts with those that remain."""
    entries: Counter[Entry] = Counter()
    for (certain, possible, trials), count in tasks.items():
        low, high = (round(UNITS * chance(successes, trials, min(k, trials))) for successes in (certain, possible))
        entries[Entry(low, high, UNITS)] += count
    return Rate(entries)
