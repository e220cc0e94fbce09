"""Each task's share of one metric, with its trials added together."""

import sys
from array import array
from collections.abc import Iterable
from typing import NamedTuple

from gta_grader.model.results import Share

# Credit is kept in whole units, this many to 1, so that the order in which trials finish cannot change a sum.
UNITS = 10**13


class Entry(NamedTuple):
    """Between `low` and `high` units earned, `of` so many. A task that the metric does not cover has `of` 0."""

    low: float = 0.0
    high: float = 0.0
    of: float = 0.0
    group: str = ""
    may_be_larger: bool = False


_ABSENT = Entry()


class Ledger:
    """Tasks are known by number, and each takes four words."""

    def __init__(self) -> None:
        self._lows, self._highs, self._wholes = array("d"), array("d"), array("d")
        self._groups: list[str] = []
        self._may_be_larger: set[int] = set()

    def add(self, task: int, share: Share) -> None:
        if task >= len(self._groups):
            more = task - len(self._groups) + 64
            self._groups += [""] * more
            for column in (self._lows, self._highs, self._wholes):
                column.frombytes(bytes(column.itemsize * more))
        self._lows[task] += round(share.low * UNITS)
        self._highs[task] += round(share.high * UNITS)
        self._wholes[task] += share.of * UNITS
        if share.group:
            self._groups[task] = sys.intern(share.group)
        if share.may_be_larger:
            self._may_be_larger.add(task)

    def __getitem__(self, task: int) -> Entry:
        if task >= len(self._groups):
            return _ABSENT
        return Entry(
            self._lows[task], self._highs[task], self._wholes[task], self._groups[task], task in self._may_be_larger
        )

    def of(self, tasks: Iterable[int]) -> Iterable[Entry]:
        return map(self.__getitem__, tasks)
