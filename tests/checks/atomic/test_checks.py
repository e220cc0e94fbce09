import re

import pytest
import yaml
from pydantic import ValidationError

from gta_grader.checks import check_names, parse_check
from gta_grader.model.atomic.steps import Prediction, Step
from tests.conftest import ROOT

MANUAL = (ROOT / "docs/gta-atomic.md").read_text(encoding="utf-8")


def finding(check, *steps, similar=None):
    return parse_check(check, ROOT).compare(Prediction(False, steps), similar)


def call(tool, error=None, **arguments):
    return Step("call", tool=tool, arguments=arguments, error=error)


@pytest.mark.parametrize(
    ("alias", "text", "passed"),
    [
        ("12", "It is 12.5", False),
        ("12", "-12", False),
        ("12", "at 12:30", False),
        ("12", "12/5", False),
        ("12", "$12.00", True),
        ("100", "100g", True),
        ("1797", "1,797", True),
        ("24,185", "24185", True),
        ("-2", "x = −2", True),
        ("-2", "4-2", False),
        ("50%", "50%.", True),
        ("$2697", "It costs $2697", True),
        ("roll cake", "A Roll Cake.", True),
        ("roll cake", "scroll cake", False),
        ("-sqrt(2)", "x = -sqrt(2).", True),
        ("12", " ".join(map(str, range(25))), True),
        ("12", " ".join(map(str, range(26))), False),
        ("yes", "yes " + " ".join(map(str, range(26))), False),
    ],
)
def test_an_alias_matches_whole_numbers_and_words(alias, text, passed):
    assert finding({"type": "atomic_answer", "whitelist": [[alias]]}, Step("answer", text)).credit == passed


@pytest.mark.parametrize(
    ("text", "fault"), [("tea and pie", None), ("coffee", 'lacks "pie"'), ("tea, pie and cake", 'holds "cake"')]
)
def test_every_group_is_needed_and_no_banned_alias(text, fault):
    check = {"type": "atomic_answer", "whitelist": [["tea", "coffee"], ["pie"]], "blacklist": [["bun", "cake"]]}
    found = finding(check, Step("answer", text))
    assert (found.credit, found.observed.partition(", which ")[2] or None) == (not fault, fault)
    assert found.expected == 'an answer with "tea" or "coffee", with "pie", without "bun" or "cake"'


def test_a_subjective_answer_earns_its_best_similarity_and_a_blank_one_nothing():
    check = {"type": "atomic_answer", "references": ["a", "b"]}
    assert finding(check, Step("answer", "c"), similar=lambda pairs: [0.2, 0.6]).credit == 0.6
    assert finding(check, Step("answer", " \n")).credit == 0


@pytest.mark.parametrize(
    ("step", "credit"),
    [
        (call("AddText", image="C:\\data\\a.jpg", text=" Hi\n", color="red"), 1),
        (call("AddText", image="b.jpg", text="Hi"), 0.5),
        (call("AddText", image="a.jpg", text="Hi", color="blue"), 0.5),
        (call("AddText", image="a.jpg", text="Hi", size=None), 0.5),
        (Step("call", tool="AddText", arguments="{"), 0.5),
        (call("DrawBox", image="a.jpg", text="Hi"), 0),
        (Step("answer", "Hi"), 0),
    ],
)
def test_a_step_earns_half_for_its_tool(step, credit):
    reference = {"tool": "AddText", "arguments": {"image": "image/a.jpg", "text": "Hi"}, "defaults": {"color": "red"}}
    assert finding({"type": "atomic_call", "step": 1, **reference}, step, call("AddText")).credit == credit


def test_image_calls_pair_in_order_with_the_last_that_did_not_fail():
    check = {"type": "atomic_image", "calls": [{"tool": "DrawBox", "arguments": {"bbox": box}} for box in "ab"]}

    def credit(*steps):
        return finding(check, *steps, similar=lambda pairs: [1 if one == other else 0.5 for one, other in pairs]).credit

    a, b, failed = call("DrawBox", bbox="a"), call("DrawBox", bbox="b"), call("DrawBox", "no", bbox="b")
    assert [credit(b, a, b, failed), credit(b, b), credit(b, a), credit(a, failed)] == [1, 0.5, 0.25, 0]


@pytest.mark.parametrize(
    ("step", "passed"),
    [
        (call("Search", q=1), True),
        (call("Search", k=1), False),
        (call("Search", q=1, x=1), False),
        (call("OCR"), False),
    ],
)
def test_a_call_must_fit_a_tool_on_offer(step, passed):
    check = {"type": "atomic_offered", "tools": {"Search": {"q": "required", "k": "optional"}}}
    assert finding(check, call("Search", q=1, k=2), step).credit == passed


@pytest.mark.parametrize("written", [{}, {"whitelist": [[]]}, {"whitelist": [["a"]], "references": ["a"]}])
def test_an_answer_check_needs_one_kind_of_reference(written):
    with pytest.raises(ValidationError):
        parse_check({"type": "atomic_answer", **written}, ROOT)


def test_each_check_has_an_example_and_gives_no_credit_for_nothing(evidence_of):
    (examples,) = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    checks = [parse_check(example["check"], ROOT) for example in yaml.safe_load(examples)]
    assert {check.type for check in checks} == {name for name in check_names() if name.startswith("atomic_")}
    assert not any(check.run(evidence_of({})).credit for check in checks)
