"""Measures the search and not a model. The seeds were not among those on which the rules were chosen."""

import asyncio

import pytest

from benchmarks.search import SEARCHES
from tests.support.errands import outcomes

SEEDS = range(1_000, 1_120)


@pytest.mark.parametrize(
    "policy", [{}, {"error_rate": 0.6, "noise": 0.1}, {"generosity": 0.6}], ids=["usual", "erratic", "harsh judge"]
)
def test_the_operator_solves_most_and_submits_nothing_twice(policy):
    totals = {name: asyncio.run(outcomes(SEEDS, switches, **policy)) for name, switches in SEARCHES.items()}
    operator = totals.pop("operator")
    assert operator["solved"] >= max(one["solved"] for one in totals.values()) + len(SEEDS) / 10
    assert operator["doubled"] == 0


def test_a_policy_that_never_errs_is_not_led_past_its_answer_by_a_harsh_judge():
    policy = {"error_rate": 0, "generosity": 0.3}
    greedy, operator = (asyncio.run(outcomes(SEEDS, SEARCHES[name], **policy)) for name in ("greedy", "operator"))
    assert (operator["solved"], operator["executed"]) == (len(SEEDS), greedy["executed"])
