import subprocess
import sys

import pytest

from gta_grader.model import InputError
from tests.conftest import write_files
from tests.suites.importers import samples
from tests.suites.importers.samples import devai_task, gdpval_row, lines

NATIVE = {"id": "own", "goal": "Go.", "checkpoints": [{"id": "a", "requirement": "It is so."}]}
CHECKLIST = "criterion,points\nIs brief,1"
CLUTTER = {
    "README.md": "# Rubrics\n- [ ] Add more (3 points)",
    "notes.md": "# Notes\n- One\n- Two",
    "goods.csv": "item,weight\nKettle,1.2",
    "rubric_scores.csv": "model,criterion,score\na,Is brief,1",
    "runs/a/t/answer.csv": CHECKLIST,
    "out/results.jsonl": lines({"task": "t", "checkpoints": []}),
    "judgment/01_maze.json": devai_task([], satisfied=True),
    "grading/expected_result.json": samples.PAPERBENCH | {"score": 1},
}


@pytest.mark.parametrize(
    ("files", "tasks"),
    [
        ({"own.json": NATIVE}, {"own"}),
        ({"rows.jsonl": lines(gdpval_row()), "a/maze.json": devai_task([])}, {"audit", "01_maze"}),
        ({"memo.md": "- [ ] Is brief", "deck.csv": CHECKLIST}, {"memo", "deck"}),
        ({"memo/rubric.md": "- Is brief", "deck/rubric.csv": CHECKLIST}, {"memo", "deck"}),
        ({"own.json": NATIVE, "more/deck.csv": CHECKLIST}, {"own", "deck"}),
        ({"own.json": NATIVE | {"inputs": ["data"]}, "data/bids.csv": CHECKLIST, "data/a.yaml": "goal: x"}, {"own"}),
        ({"own.json": NATIVE | {"cases": "rows.csv"}, "rows.csv": CHECKLIST}, {"own-1"}),
        (dict.fromkeys(["a.md", "TASK_TEMPLATE.md"], samples.PINCHBENCH.format(kind="llm_judge")), {"task_memo"}),
        ({"tier1/a.yaml": samples.CLAWBENCH, **samples.CLAWBENCH_ASSETS}, {"t1-double"}),
    ],
)
def test_only_the_rubrics_of_a_folder_are_read(load, files, tasks):
    suite = load(files | CLUTTER, folder=True)
    assert suite.tasks.keys() == tasks
    assert not [warning for warning in suite.warnings if "passed over" in warning]


@pytest.mark.parametrize(
    ("files", "doubtful"),
    [
        ({"own.json": NATIVE}, {"chores.md": "- [ ] Buy milk"}),
        ({"own.csv": CHECKLIST}, {"goods.csv": "description,weight\nA large steel kettle,1.2"}),
    ],
)
def test_a_doubtful_list_is_named_beside_surer_rubrics_and_read_when_alone(load, tmp_path, files, doubtful):
    assert len(load(doubtful, folder=True).tasks) == 1
    suite = load(files, folder=True)
    assert list(suite.tasks) == ["own"]
    assert f"{next(iter(doubtful))}: passed over" in suite.warnings[0]


def test_graded_copies_serve_where_there_is_nothing_else(load):
    assert list(load({"a.json": devai_task([], satisfied=False)}, folder=True).tasks) == ["01_maze"]


def test_a_faulty_checklist_in_a_folder_is_an_error(load):
    with pytest.raises(InputError, match="no row names a column"):
        load({"own.json": NATIVE, "memo-checklist.csv": "what,worth\nIs brief,1"}, folder=True)


def test_one_warning_serves_all_the_tasks_that_it_holds_for(load):
    tasks = [devai_task([], name=name) | {"hint": "Look up."} for name in "abc"]
    (warning,) = load({"all.json": tasks}).warnings
    assert warning.endswith("the hint, which DevAI does not score (also in 2 more tasks)")


def test_a_native_folder_loads_no_importer(tmp_path):
    rubric = "{id: t, goal: Go., inputs: [a.csv], checkpoints: [{id: a, requirement: It is so.}]}"
    write_files(tmp_path, {"t.yaml": rubric, "a.csv": CHECKLIST, "README.md": "Hello"})
    script = (
        "import sys, pathlib, gta_grader.suites as suites; suites.load_rubrics([pathlib.Path()]);"
        "print([name for name in sys.modules if '.importers.' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "[]\n"
