"""A damaged rubric is refused by its name, or else it loads, and loads the same once it is written out."""

import json
import re
from dataclasses import replace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gta_grader import InputError
from gta_grader.suites import load_rubrics
from gta_grader.suites.writing import to_yaml
from tests.suites import atomic_samples
from tests.suites.importers import samples
from tests.support.mutation import mutated, mutated_text
from tests.test_docs import blocks

NATIVE = blocks("docs/rubrics.md", "yaml")[0]
CHECKS = [
    *(yaml.safe_load(text.replace("2024-03-01", "'2024-03-01'")) for text in blocks("docs/checks.md", "yaml")),
    *yaml.safe_load(*blocks("docs/gta-atomic.md", "yaml")),
    {"check": {"type": "tool_calls", "calls": ["ls", {"tool": "cat", "arguments": {"path": "a"}}], "order": "any"}},
    {"check": {"type": "budget", "calls": 3}},
]
DATA = {
    "native": yaml.safe_load(NATIVE),
    "gdpval": samples.gdpval_row(reference_files=["a.txt"]),
    "healthbench": [samples.healthbench_row()],
    "paperbench": samples.PAPERBENCH,
    "devai": samples.devai_task([], [0], [0, 1]),
    "clawbench": yaml.safe_load(samples.CLAWBENCH),
    "atomic": {"0": atomic_samples.BEER, "1": atomic_samples.BOX},
}
TEXTS = {
    "native.yaml": NATIVE,
    "native.json": json.dumps(DATA["native"], indent=1),
    "rows.jsonl": samples.lines(samples.gdpval_row(), samples.healthbench_row()),
    "clawbench.yaml": samples.CLAWBENCH,
    "pinchbench.md": samples.PINCHBENCH.format(kind="hybrid"),
    "checklist.md": blocks("docs/importers.md", "markdown")[0] + "\n| Criterion | Points |\n|-|-|\n| Is brief | 2 |\n",
    "checklist.csv": blocks("docs/importers.md", "csv")[0],
    "tasks.csv": "Task,ID,Criterion,Weight,Critical\nmemo,1,Is sound,,\n,1.1,Adds up,3 pts,yes\nplan,1,Is dated,1,\n",
}
PIECES = (
    *("&a ", "*a", "<<: ", "? ", "!!set ", "!!binary ", "!!timestamp ", "!!int ", "!!float ", "!!map ", "!!omap "),
    *("- [ ] ", "## Task 2\n", "Total", " (3 points)", " (Weight: 0%)", "Penalties:", "null", ".inf"),
)


def is_loaded_or_refused(path):
    try:
        tasks = load_rubrics([path]).tasks.values()
    except InputError as error:
        tasks, problems = (), error.problems
    else:
        problems = ()
    assert all(re.match(rf"{re.escape(str(path))}(:| row \d)", problem) for problem in problems), problems
    copy = path.with_name("copy.yaml")
    for task in (replace(task, inputs=(), folder=path.parent) for task in tasks):
        copy.write_bytes(to_yaml([task], path.parent).encode())
        (again,) = load_rubrics([copy]).tasks.values()
        assert to_yaml([again], path.parent) == to_yaml([task], path.parent)
        assert [one.weight for one, _ in again.walk()] == [one.weight for one, _ in task.walk()]
    return bool(tasks or problems)


@pytest.mark.parametrize("name", DATA)
@given(random=st.randoms(use_true_random=True))
def test_any_value_of_any_format(saved, name, random):
    assert is_loaded_or_refused(saved("rubric.json", json.dumps(mutated(DATA[name], random))))


@given(random=st.randoms(use_true_random=True))
def test_any_value_of_any_check(saved, random):
    leaf = {"id": "a", **(leaf := random.choice(CHECKS)), "check": mutated(leaf["check"], random)}
    task = {"id": "t", "goal": "Go.", "checkpoints": [leaf]}
    assert is_loaded_or_refused(saved("rubric.json", json.dumps(task)))


@pytest.mark.parametrize("name", TEXTS)
@given(random=st.randoms(use_true_random=True))
def test_any_slip_in_any_text(saved, name, random):
    assert is_loaded_or_refused(saved(name, mutated_text(TEXTS[name], random, PIECES)))
