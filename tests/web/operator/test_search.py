import asyncio

import pytest

from gta_grader.web.operator.search import TreeSearch
from gta_grader.web.operator.settings import SearchSettings
from tests.support.paper_site import PaperSite, Table

NAIVE = dict.fromkeys(("checkpoints", "reroot", "delay_flagged", "defer_stops", "compare", "gate"), False)


def search_on(site, rows, approve=None, **options):
    table = rows if isinstance(rows, Table) else Table(rows)
    search = TreeSearch(site, table, table, SearchSettings(**options), approve)
    return asyncio.run(search.run()), search.tree


def taken(tree):
    return [one.element or one.action for one in sorted(tree.branches, key=lambda one: one.order or 0) if one.order]


FORK = {"home": ["link Old > old", "link New > new"], "old": ["link Deeper > deeper"]}
LURE = {
    "home": [("click(1)", 0.5), ("click(2)", 0.4), ("click(1)", 0.5)],
    "old": [("click(1)", 0.1)],
    "deeper": [("stop('old')", 0.1)],
    "new": [("stop('new')", 1)],
}


def test_the_search_backs_out_of_a_dead_end_that_greedy_follows():
    assert search_on(PaperSite(FORK), LURE, backtracking=False)[0] == "old"
    answer, tree = search_on(PaperSite(FORK), LURE)
    assert (answer, tree.ending, taken(tree)) == ("new", "answered", ["link 'Old'", "link 'New'", 'stop("new")'])
    assert [(one.parent, one.votes, one.reward, one.fate, one.after_backtrack) for one in tree.branches[1:]] == [
        (0, 2, 0.5, "taken", False),
        (0, 1, 0.4, "taken", True),
        (1, 3, 0.1, "pruned", False),
        (2, 3, 1, "taken", False),
    ]
    assert (tree.path, tree.counts["generated"], tree.counts["merged"], tree.counts["backtracks"]) == (
        [0, 2, 4],
        9,
        5,
        1,
    )


def test_a_pick_whose_page_is_gone_is_discarded():
    answer, tree = search_on(PaperSite(FORK, lost=["home"]), LURE)
    assert (answer, tree.branches[2].fate, tree.branches[2].error) == ("old", "unreachable", "the page has changed")


@pytest.mark.parametrize(("merge", "first"), [("sum", "Old"), ("max", "New"), ("none", "New")])
def test_agreement_outweighs_reward_only_when_scores_are_summed(merge, first):
    table = Table(LURE | {"home": [("click(1)", 0.3), ("click(1)", 0.3), ("click(2)", 0.5)]})
    assert taken(search_on(PaperSite(FORK), table, merge=merge, steps=1)[1])[0] == f"link '{first}'"
    assert [one.target for one in table.scored if one.name == "click"] == ([1, 1, 2] if merge == "none" else [1, 2])


def test_a_reward_that_could_not_be_got_is_no_zero():
    rows = LURE | {"home": [("click(1)", 0.3), ("click(2)", None), ("click(2)", None)]}
    _, tree = search_on(PaperSite(FORK), rows)
    assert (taken(tree)[0], tree.branches[2].reward, tree.counts["unscored"]) == ("link 'New'", None, 1)


AFTER_SAVING = {"home": ["button Save !> saved"], "saved": FORK["home"], "old": FORK["old"]}


@pytest.mark.parametrize(("options", "writes"), [({}, ["Save"]), (NAIVE, ["Save", "Save"])])
def test_backtracking_after_a_submit_repeats_it_only_in_naive_search(options, writes):
    site = PaperSite(AFTER_SAVING)
    answer, tree = search_on(site, LURE | {"home": [("click(1)", 0.3)], "saved": LURE["home"]}, **options)
    assert (answer, site.writes, tree.branches[1].is_destructive) == ("new", writes, not options)


@pytest.mark.parametrize(("second", "writes"), [("one", 1), ("two", 2)])
def test_a_waiting_stop_gives_way_to_a_new_submit_and_never_to_the_same_again(second, writes):
    class Forgetful(Table):
        async def propose(self, node, variant, rejected):
            self.rows["home"] = [
                [("fill(1, 'one')", 0.3)],
                [("click(2)", 0.5)],
                [("stop('Done')", 0.4), ("stop('Done')", 0.4), (f"fill(1, '{second}')", 0.7)],
                [("click(2)", 1)],
                [("stop('Done')", 1)],
            ][len(node.history)]
            return await super().propose(node, variant, rejected)

    site = PaperSite({"home": ["textbox Comment > home", "button Save !> home"]})
    assert (search_on(site, Forgetful({}))[0], site.writes) == ("Done", ["Save"] * writes)


def hidden_write(role="link"):
    pages = {"home": [f"{role} Remove !> removed", "link Look > new"]}
    rows = {"home": [("click(1)", 0.9), ("click(2)", 0.2), ("click(1)", 0.9)], "removed": [("stop('removed')", 1)]}
    return pages, rows | {"new": LURE["new"]}


def test_a_link_that_writes_is_held_back_and_waits_behind_safe_actions():
    pages, rows = hidden_write()
    answer, tree = search_on(site := PaperSite(pages), rows)
    assert (answer, site.writes, tree.branches[1].kind, tree.counts["held"]) == ("new", [], "flagged", 1)
    assert (tree.counts["executed"], tree.counts["backtracks"]) == (1, 0)
    assert search_on(site := PaperSite(pages), rows, gate=False)[0] == "removed"


@pytest.mark.parametrize("lost", [(), ("home",)])
def test_a_held_action_is_sent_once_even_if_its_page_cannot_be_restored(lost):
    pages, rows = hidden_write()
    answer, tree = search_on(site := PaperSite(pages, lost), rows, candidates=1)
    assert (answer, site.writes, tree.counts["held"], tree.counts["destructive"]) == ("removed", ["Remove"], 1, 1)


@pytest.mark.parametrize(("is_allowed", "writes"), [(True, ["Remove"]), (False, [])])
def test_nothing_is_sent_without_approval_when_it_is_asked_for(is_allowed, writes):
    asked = []

    async def approve(candidate):
        asked.append(candidate.held[0].method)
        return is_allowed

    pages, rows = hidden_write("button")
    search_on(site := PaperSite(pages), rows, approve, candidates=1, steps=2)
    assert (site.writes, asked[0]) == (writes, "POST")


@pytest.mark.parametrize(("lost", "answer"), [((), "new"), (("saved",), "early")])
def test_a_stop_on_a_page_that_no_url_brings_back_is_taken_before_leaving(lost, answer):
    rows = LURE | {"home": [("click(1)", 0.3)], "saved": [("click(2)", 0.4), ("stop('early')", 0.5)]}
    assert search_on(PaperSite(AFTER_SAVING, lost), rows)[0] == answer


def test_a_rejected_action_goes_back_with_its_cause_and_never_runs():
    table = Table(LURE | {"home": [("click(9)", 1), ("scroll('down')", 1), ("click(2)", 0.1)]})
    answer, tree = search_on(PaperSite(FORK), table, tries=2)
    assert (answer, tree.counts["rejected"], tree.counts["executed"]) == ("new", 4, 1)
    assert table.rejected["home"] == ["scroll is not offered on this page"]
    _, tree = search_on(PaperSite(FORK), table, validation=False, candidates=1, steps=1)
    assert tree.branches[1].error == "nothing happened"


def test_an_error_page_is_left_without_asking_the_model():
    _, tree = search_on(PaperSite({"home": ["link Gone > missing"]}), {"home": [("click(1)", 0.5)]}, steps=2)
    assert taken(tree) == ["link 'Gone'", "go_back()"]


@pytest.mark.parametrize("limit", ["steps", "depth", "browser_steps"])
def test_giving_up_is_not_declaring_the_task_impossible(limit):
    site = PaperSite({"home": ["link On > far"], "far": ["link Back > home"]})
    answer, tree = search_on(site, {"home": [("click(1)", 0.5)], "far": [("click(1)", 0.5)]}, **{limit: 5})
    assert (answer, tree.ending, tree.counts["executed"]) == (None, "out of budget", 5)
    assert search_on(PaperSite({}), {"home": [("stop('N/A: no such page')", 1)]})[1].ending == "impossible"


def test_a_note_costs_no_step_and_cannot_loop_for_ever():
    rows = {"home": [("note('x')", 0.5)]}
    _, tree = search_on(PaperSite({}), rows, extra_actions=("note",), validation=False, steps=1, depth=4)
    assert (len(taken(tree)), tree.counts["executed"]) == (4, 0)


def test_variants_and_rewards_are_each_asked_for_side_by_side():
    class Meeting(Table):
        async def propose(self, node, variant, rejected):
            await asyncio.wait_for(variants.wait(), 5)
            return await super().propose(node, variant, rejected)

        async def score(self, node, proposal):
            if not node.came_by:
                await asyncio.wait_for(rewards.wait(), 5)
            return await super().score(node, proposal)

    variants, rewards = asyncio.Barrier(3), asyncio.Barrier(2)
    assert search_on(PaperSite(FORK), Meeting(LURE))[0] == "new"
