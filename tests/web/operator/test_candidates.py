from dataclasses import replace

import pytest

from gta_grader.model.search import Branch
from gta_grader.web.browsing.terms import Element, Tab
from gta_grader.web.operator.actions import as_call, is_suspect, offered
from gta_grader.web.operator.merging import merged, without_lone_stops
from gta_grader.web.operator.parsing import parse_action
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Candidate, Node, Proposal
from gta_grader.web.operator.validation import hint, objection, recovery, repaired
from tests.support.paper_site import HOME, SITES, sight_of

DEFAULTS = SearchSettings()
PAGE = sight_of(
    Element(id=1, role="link", name="Next", url=f"{HOME}2"),
    Element(id=2, role="link", name="Makers", url="http://127.0.0.1:7/"),
    Element(id=3, role="button", name="Save"),
    Element(id=4, role="button", name="Delete", properties={"disabled": "true"}),
    Element(id=5, role="combobox", name="Size", options=("S", "M")),
    Element(id=6, role="textbox", name="Notes", properties={"multiline": "true"}),
    Element(id=7, role="textbox", name="Date", properties={"readonly": "true"}),
    Element(id=8, role="button", name=" Search"),
    Element(id=9, role="button", name="More", properties={"hasPopup": "menu"}),
    Element(id=10, role="option", name="S"),
    Element(id=11, role="link", name="Open", url="javascript:void(0)"),
    is_too_long=True,
    room=("down",),
)


def after(calls, sight=PAGE):
    node = Node(PAGE)
    for call in calls:
        node = Node(sight, Candidate(node, Proposal(parse_action(call)), Branch(id=1)))
    return node


def test_the_action_space_follows_the_page():
    always = {"click", "fill", "hover", "press", "goto", "new_tab", "stop"}
    assert set(offered(sight_of(), DEFAULTS)) == always
    assert set(offered(PAGE, DEFAULTS)) - always == {"select_option", "scroll"}
    two_tabs = replace(sight_of(can_go_back=True), tabs=(Tab("a", HOME), Tab("b", HOME)))
    assert set(offered(two_tabs, DEFAULTS)) - always == {"go_back", "tab_focus", "tab_close"}
    fixed = offered(sight_of(), SearchSettings(dynamic_actions=False, extra_actions=("note",)))
    assert set(fixed) - always == {"select_option", "scroll", "go_back", "tab_focus", "tab_close", "note"}


@pytest.mark.parametrize(
    ("bad", "cause", "good"),
    [
        ("click(99)", "no element", "click(1)"),
        ("click(2)", "outside", "click(11)"),
        ("click(4)", "disabled", "hover(4)"),
        ("select_option(5, 'L')", '"S", "M"', "select_option(5, 'M')"),
        ("select_option(3, 'S')", "no options", "select_option(5, 'S')"),
        ("fill(7, 'x')", "read-only", "fill(6, 'x')"),
        ("scroll('up')", "only down", "scroll('Down')"),
        ("tab_focus(1)", "from 0 to 0", "tab_focus(0)"),
        ("goto('http://127.0.0.1:7/')", "whole address", f"goto('{HOME}a')"),
        ("new_tab('//127.0.0.1:7/')", "whole address", "new_tab('/a')"),
        ("goto('//[')", "whole address", "goto('/a?b=[')"),
    ],
)
def test_validation_names_what_cannot_work(bad, cause, good):
    bad, good = (objection(repaired(parse_action(one), PAGE), Node(PAGE), SITES, DEFAULTS) for one in (bad, good))
    assert cause in bad
    assert good is None


def test_a_fourth_identical_action_is_refused_unless_it_scrolls_or_meets_another_element():
    def refused(call, times, sight=PAGE):
        return bool(objection(parse_action(call), after([call] * times, sight), SITES, DEFAULTS))

    assert [refused("click(1)", 2), refused("click(1)", 3), refused("scroll('down')", 3)] == [False, True, False]
    assert not refused("click(1)", 3, sight_of(Element(id=1, role="link", name="Next", url=f"{HOME}3")))


def test_enter_is_dropped_in_a_field_of_many_lines():
    assert [repaired(parse_action(f"fill({n}, 'x', True)"), PAGE).press_enter for n in (6, 7)] == [False, True]


def test_hints_replace_an_error_that_would_not_help():
    assert "select_option" in hint(after(["click(10)"]).came_by, "Timeout", DEFAULTS)
    assert "3 times" in hint(after(["click(1)"] * 3).came_by, "", DEFAULTS)
    assert hint(after(["click(1)"] * 2).came_by, "Timeout", DEFAULTS) == "Timeout"


def test_recovery_leaves_an_error_page_the_way_it_came():
    error = sight_of(is_error_page=True, can_go_back=True)
    in_new_tab = replace(error, tabs=(*PAGE.tabs, *error.tabs), active=1)
    ways = [recovery(after(["click(1)"], sight), SITES) for sight in (error, in_new_tab, PAGE)]
    assert [way and way.action.name for way in ways] == ["go_back", "tab_close", None]


def test_which_actions_are_suspected_of_writing():
    suspect = ["click(3)", "fill(7, 'x', True)", "press(7, 'Enter')"]
    harmless = ["click(1)", "click(4)", "click(8)", "click(9)", "fill(7, 'x')", "press(7, 'Tab')", "hover(3)"]
    assert [call for call in suspect + harmless if is_suspect(parse_action(call), PAGE)] == suspect


def proposals(*calls):
    return [Proposal(parse_action(call)) for call in calls]


@pytest.mark.parametrize(
    ("calls", "groups"),
    [
        (("fill(1, 'OSLO')", "fill(1, 'Oslo')", "fill(1, 'Oslo')"), {'fill(1, "Oslo", False)': 3}),
        (("fill(1, '東京')", "fill(1, '大阪')"), {'fill(1, "東京", False)': 1, 'fill(1, "大阪", False)': 1}),
        (("fill(1, 'a')", "fill(1, 'a', True)"), {'fill(1, "a", False)': 1, 'fill(1, "a", True)': 1}),
        (("stop('Ten')", "stop(' ten.')", "stop('11')"), {'stop("Ten")': 2, 'stop("11")': 1}),
        (("stop('N/A: gone')", "stop('n/a, no page')"), {'stop("N/A: gone")': 2}),
        (("goto('/A')", "goto('/a')"), {'goto("/A")': 1, 'goto("/a")': 1}),
    ],
)
def test_only_what_means_the_same_is_merged(calls, groups):
    assert {as_call(one.action): votes for one, votes in merged(proposals(*calls))} == groups


@pytest.mark.parametrize(
    ("stops", "others", "left"), [(1, 0, 1), (1, 1, 1), (1, 2, 2), (2, 1, 3), (2, 4, 4), (2, 3, 5)]
)
def test_a_minority_of_stops_is_dropped(stops, others, left):
    assert len(without_lone_stops(proposals(*["stop('x')"] * stops, *["click(1)"] * others))) == left
