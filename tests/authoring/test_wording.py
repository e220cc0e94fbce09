import pytest

from gta_grader.authoring.wording import wording_faults
from gta_grader.model import Checkpoint, Task


def rules_for(*checkpoints):
    return [one.rule for one in wording_faults(Task(id="t", goal="Work.", checkpoints=checkpoints).walk())]


def leaf(name, requirement="", **more):
    return Checkpoint(id=name, requirement=requirement, **more)


@pytest.mark.parametrize(
    ("requirement", "rule"),
    [
        ("The report has a table, a chart and citations.", "compound"),
        ("The memo names a supplier and explains the risk.", "compound"),
        ("The title is short, and the chart has a legend.", "compound"),
        ("Extract the intro and save the result.", "compound"),
        ("The charts look good.", "vague"),
        ("The report is well written.", "vague"),
        ("Some research was done.", "vague"),
        ("Run the audio clipper.", "step"),
        ("The table compares costs and benefits.", None),
        ("The contact block includes name, title, address, and email.", None),
        ('The title is "A plan, a budget, and a date".', None),
        ("States that the price is high and includes the tax.", None),
        ("It includes a chart (a bar, a line and so on).", None),
        ("The tone is professional: no slang.", None),
        ("It advises seeing a medical professional today.", None),
        ("It values the goods at cost.", None),
    ],
)
def test_a_rule_needs_a_plain_sign(requirement, rule):
    assert rules_for(leaf("a", requirement)) == ([rule] if rule else [])


def test_duplicates_differ_only_in_spelling():
    assert rules_for(leaf("a", "The total is 5."), leaf("b", "total is 5")) == ["duplicate"]
    assert rules_for(leaf("a", "The total is 5."), leaf("b", "The total is -5.")) == []
    assert rules_for(leaf("a", "x < 5"), leaf("b", "x > 5")) == []
    assert rules_for(leaf("a", "It is signed.", path="a.md"), leaf("b", "It is signed.", path="b.md")) == []


def test_a_short_leaf_takes_its_meaning_from_its_group():
    slides = [leaf(f"g{n}", f"Slide {n}", checkpoints=(leaf(f"t{n}", "It has a title."),)) for n in (1, 2)]
    assert rules_for(*slides) == []


def test_a_check_may_be_both_a_gate_and_earn_credit():
    check = {"type": "contains", "text": "total"}
    assert rules_for(leaf("a", check=check), leaf("b", "Other words.", check=check)) == ["duplicate"]
    assert rules_for(leaf("a", check=check), leaf("b", check=check, weight=0, critical=True)) == []
