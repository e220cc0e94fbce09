"""Pairs expected calls with those that were made, each at most once and as many as can be.

Both functions take, for each expected call, the places of the calls that match it, in order. They give the expected
calls that were paired.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

Options = Sequence[Sequence[int]]


def in_any_order(options: Options) -> set[int]:
    """Taking the first fit is not enough: a loose pattern may hold the only call that a tight one could have."""
    holder: dict[int, int] = {}
    held: dict[int, int] = {}
    for wanted in range(len(options)):
        free, reached_from = _free_call(wanted, options, holder)
        while free is not None:  # Each expected call on the way gives up its call for the next.
            taker = reached_from[free]
            given_up = held.get(taker)
            holder[free], held[taker] = taker, free
            free = given_up
    return set(held)


def _free_call(wanted: int, options: Options, holder: dict[int, int]) -> tuple[int | None, dict[int, int]]:
    reached_from: dict[int, int] = {}
    queue = deque([wanted])
    while queue:
        seeker = queue.popleft()
        for call in options[seeker]:
            if call not in reached_from:
                reached_from[call] = seeker
                if call not in holder:
                    return call, reached_from
                queue.append(holder[call])
    return None, reached_from


class _Chain(NamedTuple):
    """Pairs in order, by the last of them."""

    call: int
    wanted: int
    before: "_Chain | None"


def in_order(options: Options) -> set[int]:
    # For each length, the chain that ends soonest.
    chains = [_Chain(-1, -1, None)]
    for wanted, calls in enumerate(options):
        for length in reversed(range(len(chains))):
            if (index := bisect_left(calls, chains[length].call + 1)) == len(calls):
                continue
            longer = _Chain(calls[index], wanted, chains[length])
            if length + 1 == len(chains):
                chains.append(longer)
            elif longer.call < chains[length + 1].call:
                chains[length + 1] = longer
    paired, chain = set(), chains[-1]
    while chain.before is not None:
        paired.add(chain.wanted)
        chain = chain.before
    return paired
