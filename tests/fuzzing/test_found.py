"""Inputs that once ended in a traceback or a wrong result."""

import json

import pytest

from gta_grader import InputError
from gta_grader.checks.language.number_words import spelled_numbers
from gta_grader.suites import load_rubrics
from gta_grader.suites.goal_index import GoalIndex
from gta_grader.web.replies import Unreadable, parse_reply
from tests.suites.importers.samples import CLAWBENCH

TASK = "id: t\ngoal: Go.\ncheckpoints: [{id: a, fact: It is so.}]\n"


def with_check(**check):
    return json.dumps({"id": "t", "goal": "Go.", "checkpoints": [{"id": "a", "check": check}]})


REFUSED = {
    "null-key.yaml": (f"{TASK}null: 1", "unknown key 'null'"),
    "tag.yaml": (f"{TASK}tags: !!int", "not valid YAML"),
    "set.yaml": (f"{TASK}tags: !!set {{a}}", "not valid YAML"),
    "pack.yaml": (CLAWBENCH.replace("t1_double", "x" * 300), "(File name too long|must be the name of a file)"),
    "name.json": (with_check(type="python", file="x" * 300), "does not exist"),
    "pointer.json": (with_check(type="json_schema", schema={"$ref": "#/minimum/x", "minimum": 1}), "not within"),
    "deep.md": ("".join(f"{' ' * level}- [ ] Is so\n" for level in range(1_100)), "limit of 50 levels"),
    "points.csv": ("Section,Criterion,Points\nS,a,1e308\nS,b,1e308", "row 2: .* past the limit"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_rubric_is_refused_with_its_cause(saved, name):
    text, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        load_rubrics([saved(name, text)])


def test_only_so_many_criteria_without_points_are_named(saved):
    text = "- [ ] Is dated (2 points)\n" + "".join(f"- [ ] Has part {number}\n" for number in range(25))
    *named, rest = load_rubrics([saved("list.md", text)]).warnings
    assert len(named) == 20
    assert rest.endswith("list.md:22: 5 more criteria state no points, so each counts 1")


@pytest.mark.parametrize("number", ["1e999", "9" * 5_000], ids=["large", "long"])
def test_a_number_that_python_cannot_hold_names_the_limit(grade_task, number):
    leaves = [{"id": "a", "check": {"type": "json_schema", "schema": {"multipleOf": 0.5}}}]
    (leaf,) = grade_task(leaves, {"a.json": number}).checkpoints
    assert leaf.score is None
    assert "past the limit" in leaf.reason


def test_a_number_too_long_to_write_is_an_unreadable_action():
    assert [type(one) for one in parse_reply(f"modify_text('a', 0x{'f' * 5_000})")] == [Unreadable]


def test_a_run_of_scales_does_not_hide_the_number_after_it():
    assert list(spelled_numbers(f"one {'hundred ' * 200}or six"))[-1].values == (6,)


def test_the_longest_goal_in_a_prompt_comes_first():
    index = GoalIndex(["Sum it.", "Sum it. Then plot it.", "Plot it.", "?"])
    assert index.within("Tools: a, b. Sum it. Then plot it.") == ["Sum it. Then plot it.", "Sum it."]
    assert index.within("Why?") == ["?"]
