from collections import Counter
from itertools import combinations
from math import sqrt
from random import Random
from statistics import fmean, stdev

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.intervals import SCENARIOS, Population
from gta_grader.model.statistics.difference import Difference, holm
from gta_grader.model.statistics.ledger import UNITS, Entry
from gta_grader.model.statistics.rate import Rate
from gta_grader.model.statistics.student import critical_t, two_sided_p
from gta_grader.model.statistics.trials import Successes, in_all, in_some, pass_rate


def entry(low, high=None, of=1, group="", may_be_larger=False):
    return Entry(round(low * UNITS), round((low if high is None else high) * UNITS), of * UNITS, group, may_be_larger)


def paired(first, second):
    return Difference(zip(map(entry, first), map(entry, second), strict=True))


# The expected values are SciPy's.
@pytest.mark.parametrize(
    ("t", "freedom", "p"),
    [
        (0, 7, 1),
        (0.5, 1, 0.7048327646991335),
        (-2, 5, 0.10193947882985835),
        (1, 19, 0.329876800921125),
        (8, 100, 2.2728648077280694e-12),
        (3, 100_000, 0.0027004608840647234),
    ],
)
def test_students_tail(t, freedom, p):
    assert two_sided_p(t, freedom) == pytest.approx(p, rel=1e-8, abs=0)


def test_students_quantile():
    assert [critical_t(freedom) for freedom in (1, 19, 999)] == pytest.approx([12.70620474, 2.09302405, 1.96234146])


@pytest.mark.parametrize(("passes", "wilson"), [(0, (0, 16.11)), (5, (11.19, 46.87)), (20, (83.89, 100))])
def test_passes_and_fails_get_wilsons_interval(passes, wilson):
    assert Rate(entry(task < passes) for task in range(20)).interval(100) == pytest.approx(wilson, abs=0.005)


def test_many_scores_get_students_interval():
    rng = Random(1)
    scores = [rng.betavariate(4, 3) for _ in range(2_000)]
    margin = 1.9612 * stdev(scores) / sqrt(len(scores))
    expected = (fmean(scores) - margin, fmean(scores) + margin)
    assert Rate(map(entry, scores)).interval(1) == pytest.approx(expected, abs=margin / 100)


def test_equal_scores_leave_room_for_tasks_unlike_them_and_one_task_gives_no_interval():
    assert Rate([entry(0.8)] * 10).interval(10) == pytest.approx((6.4, 8.4))
    assert Rate([entry(0.8), Entry()]).interval(10) is None


@pytest.mark.parametrize(("tasks", "jeffreys"), [(50, 0.0488), (200, 0.0125)])
def test_the_room_for_unseen_zeros_is_jeffreys_limit(tasks, jeffreys):
    assert 1 - Rate([entry(0.9)] * tasks).interval(1)[0] / 0.9 == pytest.approx(jeffreys, rel=0.03)


def test_one_zero_among_high_scores_leaves_room_for_several_more():
    low, high = Rate([entry(0.9)] * 49 + [entry(0)]).interval(1)
    assert low < 0.9 * (1 - 4 / 50)
    assert high < 0.93


def test_leaves_that_pass_together_count_as_one():
    together = Rate(entry(50 * (task < 5), of=50) for task in range(20))
    assert together.interval(100) == pytest.approx((11.19, 46.87), abs=0.005)


def test_every_group_counts_the_same_and_what_sets_groups_apart_is_no_error():
    tasks = [
        entry(score + step % 2 / 10, group=group)
        for group, score, n in [("a", 0.1, 400), ("b", 0.8, 100)]
        for step in range(n)
    ]
    margin = 1.968 * sqrt(0.05**2 / 399 + 0.05**2 / 99) / 2
    assert Rate(tasks).bounds(1) == pytest.approx((0.5, 0.5))
    assert Rate(tasks).interval(1) == pytest.approx((0.5 - margin, 0.5 + margin), abs=1e-5)


def test_a_whole_that_may_be_larger_lets_the_rate_fall_to_zero():
    rate = Rate([entry(1), entry(1), entry(0, may_be_larger=True)])
    assert (rate.bounds(1), rate.interval(1)[0]) == ((0, pytest.approx(2 / 3)), 0)


def test_a_difference_keeps_a_whole_that_is_empty_so_far():
    found = Difference([(entry(1), entry(1)), (entry(0, of=0), entry(0, of=0, may_be_larger=True))])
    assert found.bounds(100) == (-100, 0)


def test_a_difference_is_a_paired_t_test_with_one_more_task_of_variance():
    # The gaps are 0.1, 0.2, 0.3 and 0, whose mean is 0.15 and whose squared deviations sum to 0.05.
    found = paired([0.1, 0.7, 0.3, 0.9], [0.2, 0.9, 0.6, 0.9])
    error = sqrt(0.05 / 3 / 4 + 0.14 / 3 / 16)
    assert found.bounds(10) == (1.5, 1.5)
    assert found.interval(1) == pytest.approx((0.15 - 3.182446 * error, 0.15 + 3.182446 * error))
    assert found.p() == pytest.approx(two_sided_p(0.15 / error, 3))
    assert found.outcomes == {"wins": 3, "ties": 1}


def test_pairing_finds_a_small_steady_gain_among_tasks_of_all_difficulties():
    scores = [task / 25 for task in range(20)]
    assert paired(scores, [score + 0.02 for score in scores]).p() < 1e-6
    assert paired(scores, [score + 0.02 for score in reversed(scores)]).p() > 0.8


def test_identical_runs_may_still_differ_on_other_tasks():
    found = paired([0, 1] * 10, [0, 1] * 10)
    assert (found.p(), found.tasks_needed(1)) == (1, None)
    assert found.interval(100) == pytest.approx((-10.47, 10.47), abs=0.005)


def test_the_tasks_needed_show_the_difference_four_times_in_five():
    rng = Random(2)

    def sample(tasks):
        return paired([0.5] * tasks, [0.5 + rng.gauss(0.04, 0.1) for _ in range(tasks)])

    large = sample(20_000)
    needed = large.tasks_needed(1)
    assert 0.74 < fmean(sample(needed).p() < 0.05 for _ in range(400)) < 0.86
    assert large.tasks_needed(10) > 1.5 * needed


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


@pytest.mark.parametrize("k", [1, 2, 3, 5])
def test_pass_at_k_is_the_share_of_all_choices_of_k_trials(k):
    choices = list(combinations([True, True, True, False, False], k))
    assert in_some(3, 5, k) == pytest.approx(fmean(map(any, choices)))
    assert in_all(3, 5, k) == pytest.approx(fmean(map(all, choices)))


def test_an_ungraded_trial_gives_bounds():
    assert pass_rate(Counter([Successes(1, 2, 2), Successes(0, 0, 2)]), in_all, 2).bounds(100) == (0, 50)


# What a task earned, how far its bounds reach below and above that, and its size.
OUTCOME = st.tuples(st.integers(0, 4), *[st.sampled_from([0, 0, 0, 1, 4])] * 2, st.integers(0, 3))


@settings(max_examples=400)
@given(st.lists(st.tuples(OUTCOME, OUTCOME, st.sampled_from("aaab")), min_size=2, max_size=25), st.booleans())
def test_grading_the_rest_never_leaves_the_interval(tasks, grouped):
    def run(side, is_open):
        entries = []
        for task in tasks:
            earned, below, above, size = task[side]
            ends = (max(earned - below, 0), min(earned + above, 4)) if is_open else (earned, earned)
            entries.append(entry(*(size * end / 4 for end in ends), size, task[2] * grouped))
        return entries

    early, final = (Difference(zip(run(0, is_open), run(1, is_open), strict=True)) for is_open in (True, False))
    for before, after in ((early.first, final.first), (early, final)):
        if wide := before.interval(1):
            narrow = after.interval(1)
            assert -1 <= wide[0] <= narrow[0] + 1e-9
            assert narrow[1] - 1e-9 <= wide[1] <= 1
            assert narrow[0] <= after.bounds(1).low <= narrow[1]
    assert early.p() is None or early.p() >= final.p() - 1e-9


@pytest.mark.parametrize("name", ["skewed low", "bimodal", "pass 15%", "3 trials", "leaves"])
def test_intervals_cover_the_truth_and_equal_runs_are_seldom_told_apart(name):
    population = Population(SCENARIOS[name], runs=3, size=3_000)
    rate, difference, two_equal, three_equal = population.simulate(tasks=40, repeats=1_000)
    assert 93 <= rate <= 97
    assert 93 <= difference <= 97
    assert 2 <= two_equal <= 6
    assert three_equal <= 6
