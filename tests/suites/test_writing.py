from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader.model import Checkpoint, Task
from gta_grader.suites import load_rubrics
from gta_grader.suites.writing import to_yaml
from tests.conftest import write_files

TIDY = """\
id: sales
goal: |-
  Review the sales.
  Be brief.
inputs: [orders.csv]
tags: [analysis, '2024']
checkpoints:
  - id: report
    requirement: A report is delivered.
    weight: 0
    critical: true
    check: {type: contains, path: '*.docx', text: Total revenue of the third quarter in all regions}
  - id: findings
    weight: 2.5
    combine: any
    checkpoints:
      - id: '1.10'
        requirement: >-
          The report explains the drop in August, names the product that was out of stock, and says for
          how long.
        needs: [report]
"""
AWKWARD = [
    "no",
    "null",
    "1e5",
    "-.5",
    "+.nan",
    "007",
    "<<",
    "- a",
    "a: b",
    "#",
    "{{x}}",
    "\n",
    " ",
    "\t",
    "\x85",
    "\ufeff",
]
pieces = st.one_of(st.sampled_from([*AWKWARD, "word " * 12, "---", "é😀"]), st.text(max_size=4))
texts = st.lists(pieces, min_size=1, max_size=6).map("".join).filter(str.strip)
leaves = st.builds(
    dict,
    requirement=texts,
    weight=st.floats(0.001, 1e12) | st.integers(1, 9),
    critical=st.booleans(),
    holdout=st.booleans(),
)
judged = st.builds(dict, fact=st.none() | texts, path=st.none() | texts, scale=st.sampled_from([None, "graded"]))
checked = texts.map(lambda text: {"check": {"type": "json_path", "query": "$.a", "equals": {text: [text, 1e-7, None]}}})
trees = st.recursive(
    st.builds(dict.__or__, leaves, judged | checked),
    lambda parts: st.builds(dict.__or__, leaves, st.builds(dict, checkpoints=st.lists(parts, min_size=1, max_size=3))),
    max_leaves=5,
)


def checkpoint(data, numbers):
    children = tuple(checkpoint(child, numbers) for child in data.get("checkpoints", ()))
    return Checkpoint(**data | {"id": str(next(numbers)), "checkpoints": children})


def test_a_tidy_rubric_is_written_as_it_was_typed(tmp_path):
    write_files(tmp_path, {"task.yaml": TIDY})
    assert to_yaml(list(load_rubrics([tmp_path / "task.yaml"]).tasks.values()), tmp_path) == TIDY


@given(st.dictionaries(texts, st.tuples(texts, st.lists(texts, max_size=3), trees), min_size=1, max_size=2))
def test_what_is_written_loads_back_equal(tmp_path_factory, drawn):
    folder = tmp_path_factory.getbasetemp()
    tasks = [
        Task(id=name, goal=goal, tags=tuple(tags), checkpoints=(checkpoint(tree, count()),), folder=folder)
        for name, (goal, tags, tree) in drawn.items()
    ]
    write_files(folder, {"written.yaml": to_yaml(tasks, folder)})
    assert list(load_rubrics([folder / "written.yaml"]).tasks.values()) == tasks


def test_named_files_are_found_from_the_new_folder(tmp_path):
    write_files(tmp_path / "old", {"orders.csv": "a\n1", "tests/a.txt": "1", "schema.json": '{"type": "object"}'})
    checks = [{"type": "command", "run": "true", "files": ["tests"]}, {"type": "json_schema", "schema": "schema.json"}]
    parts = tuple(Checkpoint(id=check["type"], check=check) for check in checks)
    task = Task(id="t", goal="Go.", inputs=("orders.csv", "absent.csv"), checkpoints=parts, folder=tmp_path / "old")
    write_files(tmp_path / "new", {"t.yaml": to_yaml([task], tmp_path / "new")})

    moved = load_rubrics([tmp_path / "new"]).tasks["t"]
    assert moved.inputs == ("../old/orders.csv", "../old/absent.csv")
    assert moved.checkpoints == (
        replace(parts[0], check=checks[0] | {"files": ["../old/tests"]}),
        replace(parts[1], check=checks[1] | {"schema": "../old/schema.json"}),
    )


def test_a_suite_says_where_each_checkpoint_stands_only_if_asked(tmp_path):
    path = write_files(tmp_path, {"task.yaml": TIDY})["task.yaml"]
    suite = load_rubrics([path], keep_places=True)
    assert [suite.where("sales", name) for name in (None, "report", "1.10")] == [f"{path}:{n}" for n in (1, 8, 17)]
    with pytest.raises(ValueError, match="keep_places"):
        load_rubrics([path]).where("sales")
