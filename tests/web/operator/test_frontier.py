import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader.model.search import Branch
from gta_grader.web.browsing.terms import Action
from gta_grader.web.operator.frontier import Frontier
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Candidate, Node, Proposal
from tests.support.paper_site import sight_of

NAIVE = {"delay_flagged": False, "defer_stops": False}


def candidate(kind, score, target=None, votes=1, origin=None):
    action = Action("stop") if kind == "stop" else Action("click", target or round(score * 1_000))
    return Candidate(origin or Node(sight_of()), Proposal(action), Branch(id=1, kind=kind, votes=votes), score)


def frontier_of(listed, changes=0, prunings=0, **options):
    frontier = Frontier(SearchSettings(**options))
    frontier.changes, frontier.prunings = changes, prunings
    frontier.add([candidate(kind, float(score)) for kind, score in map(str.split, listed.split(", "))])
    return frontier


@pytest.mark.parametrize(
    ("listed", "executed", "state", "picked"),
    [
        ("stop .9, flagged .8, repeated .7, safe .1", 0, {}, 0.1),
        ("stop .9, flagged .6, repeated .7", 0, {}, 0.7),
        ("stop .2, flagged .8", 0, {}, 0.8),
        ("stop .2, flagged .8", 0, {"changes": 1}, 0.2),
        ("stop .2", 0, {}, 0.2),
        # The steps are spent.
        ("stop .2, stop .3, safe .9", 20, {}, 0.3),
        ("safe .9", 20, {}, None),
        # Pressure lets the score decide, but passes over a stop that is the only one seen.
        ("flagged .8, flagged .7, safe .1", 0, {}, 0.8),
        ("flagged .8, safe .4, safe .3, safe .2, safe .1", 0, {}, 0.8),
        ("flagged .8, safe .4, safe .3, safe .2", 0, {}, 0.4),
        ("stop .9, flagged .8, flagged .7", 15, {}, 0.8),
        ("stop .9, flagged .8, flagged .7", 16, {}, 0.9),
        ("stop .9, stop .1, flagged .8, flagged .7", 0, {}, 0.9),
        ("stop .1, flagged .8, flagged .7", 0, {"prunings": 1}, 0.1),
        ("stop .9, safe .8, flagged .7, flagged .6", 0, {"prunings": 2}, 0.8),
        ("stop .9, safe .8, flagged .7, flagged .6", 0, {"prunings": 3}, 0.9),
        # A ripe stop competes with safe actions. Above a flagged one, it is ripe only after a change.
        ("stop .9, stop .1, safe .5", 0, {}, 0.5),
        ("stop .9, stop .1, safe .5", 0, {"prunings": 1}, 0.9),
        ("stop .9, safe .5", 0, {"prunings": 1}, 0.5),
        ("stop .9, safe .5, flagged .4", 16, {"prunings": 1}, 0.5),
        ("stop .9, safe .5, flagged .4", 16, {"changes": 1}, 0.9),
        ("stop .9, flagged .8, safe .1", 0, NAIVE, 0.9),
        ("repeated .9, flagged .2, safe .1", 0, NAIVE, 0.2),
        ("stop .9, flagged .8, safe .1", 0, {"delay_flagged": False}, 0.8),
        ("flagged .9, stop .8, safe .1", 0, {"defer_stops": False}, 0.8),
    ],
)
def test_the_pick(listed, executed, state, picked):
    pick = frontier_of(listed, **state).pick(executed, None)
    assert (pick and pick.score) == picked


PAPER = {"unfinished_below": 0, "clear_lead": 1}


def judged(kind, reward, votes=1, answer="", origin=None):
    one = candidate(kind, reward * votes, votes=votes, origin=origin)
    one.branch.reward = reward
    if answer:
        one.proposal = Proposal(Action("stop", text=answer))
    return one


@pytest.mark.parametrize(
    ("stop", "other", "changes", "waits"),
    [
        (("stop", 0.5, 2), ("safe", 0.1), 0, True),
        (("stop", 0.6, 2), ("safe", 0.8), 0, False),
        (("stop", 0.6, 2), ("safe", 0.9), 0, True),
        (("stop", 0.6, 2), ("stop", 0.9), 0, True),
        (("stop", 0.5, 2), ("stop", 0.6), 0, False),
        (("stop", 0.5, 2), ("repeated", 0.6), 0, False),
        (("stop", 0.5, 2), ("flagged", 0.6), 0, True),
        # After a change to the site, another takes a clear lead.
        (("stop", 0.5, 2), ("flagged", 0.6), 1, False),
        (("stop", 0.5, 2), ("flagged", 0.8), 1, True),
        (("stop", 0.1, 2, "N/A: no such user"), ("safe", 0.9), 0, False),
    ],
)
@pytest.mark.parametrize("options", [{}, PAPER])
def test_an_agreed_stop_waits_if_it_is_unfinished_or_outdone(stop, other, changes, waits, options):
    frontier, stop, other = Frontier(SearchSettings(**options)), judged(*stop), judged(*other)
    frontier.changes, frontier.prunings = changes, 1
    frontier.add([other])
    frontier.add([stop])
    assert frontier.pick(16, None) is (other if waits and not options else stop)
    assert stop in frontier.waiting


def test_votes_do_not_keep_an_early_stop_in_place_of_a_clearly_better_one():
    frontier, better = Frontier(SearchSettings(frontier=1)), judged("stop", 0.9)
    frontier.add([judged("stop", 0.5, votes=3), better])
    assert frontier.pick(20, None) is better
    frontier.add([])
    assert frontier.waiting == [better]


def test_an_unfinished_stop_is_taken_if_leaving_would_lose_its_page():
    frontier, here = Frontier(SearchSettings()), Node(sight_of(), is_restorable=False)
    frontier.changes = 1
    frontier.add([stop := judged("stop", 0.4, origin=here), judged("safe", 0.5, origin=here)])
    assert frontier.pick(1, here) is stop


def test_a_page_that_cannot_be_brought_back_is_left_only_for_a_stop():
    frontier, here = frontier_of("safe .9"), Node(sight_of(), is_restorable=False)
    frontier.add([candidate("safe", 0.1, origin=here)])
    assert (frontier.pick(0, here).score, frontier.pick(0, None).score) == (0.1, 0.9)


def test_pruning_keeps_the_best_of_each_risky_class_and_then_variety():
    frontier = frontier_of("stop .9, stop .8, flagged .7, flagged .6, safe .1")
    frontier.waiting += [candidate("safe", 0.5, target=7), candidate("safe", 0.4, target=7)]
    frontier.add([])
    assert (sorted(one.score for one in frontier.waiting), frontier.prunings) == ([0.1, 0.5, 0.7, 0.9], 1)


@pytest.mark.parametrize(("votes", "left"), [(1, 2), (2, 1)])
def test_a_stop_on_which_all_agree_empties_the_frontier(votes, left):
    frontier = frontier_of("safe .9")
    frontier.add([candidate("stop", 0.1, votes=votes)])
    assert len(frontier.waiting) == left


KINDS = st.sampled_from(["safe", "flagged", "repeated", "stop"])
BATCH = st.lists(st.tuples(KINDS, st.floats(0, 3), st.integers(1, 4), st.integers(1, 3)), max_size=3)
SWITCHES = st.fixed_dictionaries(dict.fromkeys(("delay_flagged", "defer_stops", "backtracking"), st.booleans()))


@given(st.lists(st.tuples(BATCH, st.booleans()), max_size=25), SWITCHES, st.integers(1, 6))
def test_the_frontier_stays_bounded_and_loses_nothing_silently(rounds, switches, budget):
    frontier, everyone, taken = Frontier(SearchSettings(frontier=budget, **switches)), [], []
    for executed, (batch, changes_the_site) in enumerate(rounds):
        new = [candidate(*one) for one in batch]
        everyone += new
        frontier.add(new)
        assert set(new) <= set(frontier.waiting)
        assert len(frontier.waiting) <= max(budget - frontier.changes, 1) + len(new)
        before, pick = list(frontier.waiting), frontier.pick(executed, None)
        assert frontier.waiting == before
        allowed = [one for one in before if executed < 20 or one.branch.kind == "stop"]
        assert pick in allowed if allowed else pick is None
        if pick:
            assert pick.score == max(one.score for one in before if one.branch.kind == pick.branch.kind)
            frontier.waiting.remove(pick)
            taken.append(pick)
        if changes_the_site:
            frontier.reroot()
            assert not frontier.waiting
    assert {one for one in everyone if one.branch.fate != "pruned"} == {*frontier.waiting, *taken}


@given(BATCH, st.integers(0, 19))
def test_with_room_to_spare_nothing_risky_goes_before_a_safe_action(batch, executed):
    frontier = Frontier(SearchSettings())
    frontier.add([candidate("safe", 0.0), *(candidate(*one) for one in batch)])
    if sum(kind == "flagged" for kind, *_ in batch) < 2:
        assert frontier.pick(executed, None).branch.kind == "safe"


@given(st.lists(st.tuples(KINDS, st.floats(0, 3), st.integers(1, 4)), min_size=1, max_size=12), st.integers(1, 4))
def test_pruning_never_drops_the_best(listed, budget):
    frontier = Frontier(SearchSettings(frontier=budget))
    frontier.add([candidate(*one) for one in listed])
    frontier.add([])
    assert max(one.score for one in frontier.waiting) == max(score for _, score, _ in listed)
