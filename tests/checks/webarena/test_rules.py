"""Each case gives our verdict, WebArena's own, and the rule that is named where they differ."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from gta_grader.checks import parse_check
from gta_grader.evidence import Evidence
from gta_grader.model import BrokenDeliverable, CannotGrade, Checkpoint, Task
from gta_grader.model.webarena.state import Ending
from gta_grader.suites.folders import read_folder
from tests.conftest import write_files

SITE = "http://hub.test:8023"


@pytest.fixture
def outcome(tmp_path, library):
    def run(check, answer="", **state):
        write_files(tmp_path, {"final.txt": answer, "state.json": json.dumps({"sites": {"hub": SITE}, **state})})
        task = Task(id="t", goal="Go.", checkpoints=(Checkpoint(id="leaf", check=check),))
        evidence = Evidence(task, read_folder(tmp_path), library)
        run.finding = parse_check(check, Path()).run(evidence)
        named = re.search(r"own code (passes|fails) it \(rule: (.*)\)", run.finding.observed)
        assert not named or (named[1] == "passes") != run.finding.credit
        return bool(run.finding.credit), named and named[2]

    return run


@pytest.mark.parametrize(
    ("items", "answer", "passed", "rule"),
    [
        (["16"], "There are 16 items.", True, None),
        (["16"], "160", False, "whole-words"),
        (["16"], "1.16", False, "whole-words"),
        (["16"], "-16", False, "whole-words"),
        (["16"], "on 2023-05-16", False, "whole-words"),
        (["16"], "on the 16th", False, "whole-words"),
        (["Yes"], "In my eyes, no", False, "whole-words"),
        (["170"], "Order #000000170", True, None),
        (["182.4"], "$182.40", True, None),
        (["182.4"], "182.45", False, "whole-words"),
        (["95.23"], "95.237", False, "whole-words"),
        (["40.442", "-79.939"], "(40.4424,-79.9397)", True, None),
        (["40.442", "-79.939"], "40.44, -79.94", False, None),
        (["35", "149"], "$35-$149", True, None),
        (["35", "149"], "35-149", True, None),
        (["0"], "$0.00", True, "number-values"),
        (["3053.97"], "$3,053.97", True, "number-values"),
        (["359.546"], "359.55", True, "number-values"),
        (["359.546"], "359.54", False, None),
        (["914km"], "914 km", True, "number-values"),
        (["914km"], "914 m", False, None),
        (["5"], "It is 5. See the table", True, "number-values"),
        (["5"], "count:5", True, "number-values"),
        *((["5"], answer, True, None) for answer in ("5.", "$5", "#5", "5%", "(5)", "**5**", "count: 5")),
        *((["5"], answer, False, None) for answer in ("5,000", "5-star", "5/10", "5.5", "Q5")),
        (["1"], "1. Open the list\n2. It has 7 rows", False, None),
        (["Lisa Kim"], "Lisa\u00a0Kim", True, "plain-text"),
        (["Inayaili León"], "Inayaili Leo\u0301n", True, "plain-text"),
        (["北京"], "在北京市", True, None),
        (["5"], "0 1 2 3 4 5 6 7 8 9", False, "hedge"),
        (["5"], "I think that it is 5 or 6", False, "hedge"),
        (["Yes"], "Yes or no", False, "hedge"),
        (["Yes"], "Yes, 5", True, None),
        (["5"], "5 of the 351 reviews", True, None),
        (["Jane Doe"], "It is not Jane Doe", False, "denial"),
        (["Duffle"], "It isn't the Duffle", False, "denial"),
        (["Jane Doe"], "Not John Lee but Jane Doe", True, None),
        (["Joe Hadda"], "Joe Haddad", True, None),
        (["Dry", "Uneven color"], "It causes dryness and uneven colors", True, None),
        (["car"], "A card", False, "whole-words"),
        (["Lo"], "Los", False, "whole-words"),
        (["Lisa Kim"], "Lisa Kimball", False, "whole-words"),
        (["Lisa Kim", "Jo Lee"], r"Lisa Kim\nJo Lee", True, None),
        (["Lumaflex™ Band"], "Lumaflex Band", True, "plain-text"),
        (["16x24"], "16×24", True, "number-values"),
        (["653m", "2.0km"], "653 metres, then 2 kilometers", True, "number-values"),
        (["653m"], "653 kilometers", False, None),
        (["47.41"], "USD47.41", True, None),
        (["$5"], "€5", False, None),
        (["194.25"], "The difference is -194.25", True, None),
        (["-194.25"], "194.25", False, None),
        (["40.442", "-79.939"], "#map=19/40.4424/-79.9397", True, None),
        (["40.442", "79.939"], "40.442, -79.939", False, "whole-words"),
        (["346"], "346/351 are approved", True, None),
        (["14"], "On 3/14", False, "whole-words"),
        (["45"], "At 10:45", False, "whole-words"),
        (["5"], "Pending—5—as shown", True, "number-values"),
        (["5"], "5k", False, None),
        (["5"], "5 million", False, "whole-words"),
        (["1"], "Invoice 000000001 has 4", False, None),
        (["1"], "She made 3 commits on March 1, 2023.", False, "whole-words"),
        (["1"], "On 1 March she made 3", False, "whole-words"),
        (["2"], "On March 2, 2 commits", True, None),
        (["2"], "In March 2 orders came", True, None),
        (["2"], "Only 2 may be counted", True, None),
        (["2"], "3 reviews: 1) Ann 2) Bo 3) Cy", False, "whole-words"),
        (["2"], "2 reviews: 1) Ann 2) Bo", True, None),
        (["6"], "1. **6**", True, None),
        (["1"], "1. **6**", False, None),
        (["16"], "16, or maybe 17 items", False, "hedge"),
        (["0"], "Approved or not 0 reviews say so", True, None),
        (["Ann", "Bob"], "Neither Ann nor Bob liked it", True, None),
        (["Ann", "Bob"], "Ann: would buy? Never\nBob: too small", True, None),
        (["65 |OR| 3"], "65", True, "alternatives"),
        (["65 |OR| 3"], "4", False, None),
        (["__HUB__/a/b"], f"See {SITE}/a/b.", True, None),
        (["git@__HUB_IP__:2222"], "ssh://git@hub.test:2222/a.git", True, None),
    ],
)
def test_must_include(outcome, items, answer, passed, rule):
    assert outcome({"type": "string_match", "must_include": items}, answer) == (passed, rule)


@pytest.mark.parametrize(
    ("reference", "answer", "passed", "rule"),
    [
        ("Sprite", "\"'sprite'\"\n", True, None),
        ("Sprite", "**Sprite**.", True, "plain-text"),
        ("Yoga ball", "Yoga  ball", True, "plain-text"),
        ("Sprite", "It is Sprite", False, None),
        ("1.7km", "1.7 km", True, "number-values"),
        ("06516", "6516", False, None),
        ("1.2.3", "1.2.30", False, None),
        ("5", "", False, None),
    ],
)
def test_exact_match(outcome, reference, answer, passed, rule):
    assert outcome({"type": "string_match", "exact_match": reference}, answer) == (passed, rule)


@given(st.text(min_size=1).filter(lambda text: any(map(str.isalnum, text))))
def test_an_answer_equals_itself(text):
    assert parse_check({"type": "string_match", "exact_match": text}, Path()).decide(Ending(text)).passed


@pytest.mark.parametrize(
    ("reference", "path", "passed", "rule"),
    [
        ("/issues/8", "/issues/8/edit#note", True, None),
        ("/issues/8", "/issues/81", False, "whole-segments"),
        ("/issues/8", "/issues", False, None),
        ("/issues/8", "/ISSUES/8", False, None),
        ("/issues/?state=open", "/issues?state=open", True, "final-slash"),
        ("/issues?state=open", "/issues?state=closed", False, None),
        ("/issues?state=open", "/issues?state=OPEN", False, None),
        ("/f/machinelearning", "/f/MachineLearning/12/post", True, "url-spelling"),
        ("/search?q=%20red%20case", "/search?q=Red+case", True, "url-spelling"),
        ("/a?x=1 |OR| __HUB__/b?x=2", "/a?x=2", False, "whole-alternatives"),
        ("/a?x=1 |OR| __HUB__/b?y=2", "/b?y=2", True, "whole-alternatives"),
        ("/issues?label=a&label=b", "/issues?label=a", False, "whole-alternatives"),
        ("", "1/", False, "whole-segments"),
    ],
)
def test_url_match(outcome, reference, path, passed, rule):
    assert outcome({"type": "url_match", "reference_url": f"__HUB__{reference}"}, url=SITE + path) == (passed, rule)


def test_further_parameters_are_listed(outcome):
    assert outcome({"type": "url_match", "reference_url": "__HUB__/?by=price"}, url=f"{SITE}/?by=price&dir=desc")[0]
    assert 'further parameters "dir=desc"' in outcome.finding.observed


@pytest.mark.parametrize("url", ["about:blank", "http://[", "chrome-error://chromewebdata/", ""])
def test_what_is_no_address_fails(outcome, url):
    assert outcome({"type": "url_match", "reference_url": "__HUB__"}, url=url) == (False, None)


@pytest.mark.parametrize(
    ("contents", "reading", "passed", "rule"),
    [
        ({"exact_match": "R&D"}, {"text": " r&amp;d\n"}, True, None),
        ({"exact_match": "2.2"}, {"text": "2.20"}, False, None),
        ({"exact_match": ""}, {"text": ""}, True, None),
        ({"exact_match": ""}, {"text": "a"}, False, None),
        ({"exact_match": "don't panic"}, {"text": "Don’t\u00a0panic"}, True, "plain-text"),
        ({"must_include": ["top", "red |OR| blue"]}, {"text": "Blue tops"}, True, None),
        ({"must_include": ["top", "red |OR| blue"]}, {"text": "Green tops"}, False, None),
        ({"must_include": "180"}, {"text": "Order #000000180"}, True, None),
        ({"must_include": "180"}, {"text": "Order #000010180"}, False, "whole-words"),
        ({"must_include": "182.4"}, {"text": "$182.40"}, True, None),
        ({"must_include": "100"}, {"text": "$1000"}, False, "whole-words"),
        ({"must_include": "20"}, {"text": "120"}, False, "whole-words"),
        ({"must_include": "no"}, {"text": "None", "is_missing": True}, False, "missing-element"),
    ],
)
def test_program_html(outcome, contents, reading, passed, rule):
    check = {"type": "program_html", "locator": "document.title", **contents}
    assert outcome(check, readings=[{"locator": "document.title", **reading}]) == (passed, rule)


def test_a_match_in_markup_alone_is_noted(outcome):
    reading = {"text": "<p hidden>draft</p>Hello", "visible": "Hello"}
    assert outcome({"type": "program_html", "must_include": ["hello", "draft"]}, readings=[reading]) == (True, None)
    assert outcome.finding.observed == 'a page whose markup alone has "draft"'


@pytest.mark.parametrize(
    ("check", "state", "cause"),
    [
        ({"type": "program_html", "exact_match": "a"}, {"readings": [{"text": "a", "fault": "broken"}]}, "broken"),
        ({"type": "program_html", "exact_match": "a"}, {}, "does not hold this part"),
        ({"type": "url_match", "reference_url": "__HUB__"}, {}, "final address"),
        ({"type": "url_match", "reference_url": "__HUB__"}, {"url": 5}, "state.json: url"),
        ({"type": "url_match", "reference_url": "__OTHER__"}, {"url": SITE}, "no address for __OTHER__"),
    ],
)
def test_what_was_not_captured_is_ungraded(outcome, check, state, cause):
    with pytest.raises(CannotGrade, match=cause):
        outcome(check, **state)


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"final.txt": "Done."}, CannotGrade),
        ({"final.txt": "Done.", "run.json": '{"exit": "timeout"}'}, BrokenDeliverable),
        ({"final.txt": "", "state.json": ""}, BrokenDeliverable),
    ],
)
def test_a_lack_of_state_counts_against_an_agent_only_if_it_did_not_finish(tmp_path, library, files, fault):
    write_files(tmp_path, files)
    task = Task(id="t", goal="Go.", checkpoints=(Checkpoint(id="leaf"),))
    with pytest.raises(fault, match="is no state"):
        parse_check({"type": "url_match", "reference_url": SITE}, Path()).run(
            Evidence(task, read_folder(tmp_path), library)
        )


@pytest.mark.parametrize(
    "check",
    [
        {"type": "string_match"},
        {"type": "string_match", "must_include": ["a |OR|  "]},
        {"type": "url_match", "reference_url": "/issues"},
        {"type": "program_html", "locator": "document.title"},
        {"type": "program_html", "exact_match": "a", "locator": "#title"},
        {"type": "program_html", "exact_match": "a", "url": "file:///notes.txt"},
        {"type": "program_html", "exact_match": "a", "url": "func:print('a')"},
        {"type": "program_html", "exact_match": "a", "url": "func:reddit_get_post_url(input())"},
        {"type": "program_html", "exact_match": "a", "locator": "func:gitlab_get_project_memeber_role(__page__)"},
        {"type": "program_html", "save_as": "../a.txt"},
    ],
)
def test_a_check_that_cannot_be_meant_is_refused(check):
    with pytest.raises(ValidationError):
        parse_check(check, Path())
