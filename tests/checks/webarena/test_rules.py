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
from gta_grader.model import BrokenDeliverable, CannotGrade, Checkpoint, Submission, Task

SITE = "http://hub.test:8023"


@pytest.fixture
def outcome(tmp_path, library):
    def run(check, answer="", **state):
        (tmp_path / "state.json").write_text(json.dumps({"sites": {"hub": SITE}, **state}))
        task = Task(id="t", goal="Go.", checkpoints=(Checkpoint(id="leaf", check=check),))
        evidence = Evidence(task, Submission(final_message=answer, state=tmp_path / "state.json"), library)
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
    from gta_grader.model.webarena.state import Ending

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


def test_a_submission_with_no_state_fails(evidence_of):
    with pytest.raises(BrokenDeliverable):
        parse_check({"type": "url_match", "reference_url": SITE}, Path()).run(evidence_of({}, final="Done."))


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
