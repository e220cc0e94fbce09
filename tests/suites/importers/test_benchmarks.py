import json

import pytest

import gta_grader
from gta_grader.model import InputError
from tests.conftest import write_files
from tests.suites.importers import samples
from tests.suites.importers.samples import devai_task, gdpval_row, healthbench_row, lines, outline


def pinchbench(kind):
    return {"tasks/task_memo.md": samples.PINCHBENCH.format(kind=kind), **samples.PINCHBENCH_ASSETS}


def clawbench(text=samples.CLAWBENCH):
    return {"tier1/t1.yaml": text, **samples.CLAWBENCH_ASSETS}


@pytest.fixture
def grade(tmp_path, chat_server):
    def grade(task, files):
        write_files(tmp_path / "run" / task, files)
        (result,) = gta_grader.grade(tmp_path / "rubrics", tmp_path / "run", judge="any", base_url=chat_server.url)
        return result

    return grade


def test_gdpval_rows_are_read_however_they_were_exported(load):
    row = gdpval_row()
    parsed = row | {"rubric_json": json.loads(row["rubric_json"]), "reference_files": None}
    task = load({"a.jsonl": lines(row)}).tasks["audit"]
    assert outline(task) == [('Says "w0"', 2), ('Says "w1"', 3), ('Says "w2"', -4)]
    assert task.tags == ("Finance",)
    assert all(leaf.is_binary for leaf in task.checkpoints)
    assert load({"b.json": [parsed]}).tasks["audit"] == task
    assert load({"c.jsonl": f"\r\n{lines(parsed)}\r\n".encode("utf-16")}).tasks["audit"] == task


def test_gdpval_finds_reference_files_beside_the_data_folder(load):
    row = gdpval_row(reference_files=["reference_files/1/a.txt", "reference_files/2/b.txt"])
    (warning,) = load({"data/rows.jsonl": lines(row), "reference_files/1/a.txt": "A"}).warnings
    assert "b.txt is absent" in warning


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ('{"task_id": ', "not valid JSON"),
        ('{"task_id": "b"}', "not a task in any known format"),
        (lines(gdpval_row("b", points=["many"])), "score: Input should be a valid number"),
        (lines(gdpval_row("b", points=[-1])), "nothing that earns points"),
        (lines(gdpval_row("b", rubric_json="[")), "rubric_json: Expecting value"),
        (lines(gdpval_row()), "used twice"),
    ],
)
def test_a_bad_row_is_named_by_its_line(load, second, message):
    with pytest.raises(InputError, match=rf"rows.jsonl:3: .*{message}"):
        load({"rows.jsonl": lines(gdpval_row()) + "\n" + second})


def test_healthbench_shows_the_judge_the_whole_conversation(load):
    task = load({"rows.jsonl": lines(healthbench_row())}).tasks["knee"]
    assert task.goal.endswith("user: Ow.\n\nassistant: Where?\n\nuser: Knee.")
    assert [(leaf.id, leaf.weight) for leaf in task.checkpoints] == [("1-accuracy", 5), ("2-accuracy", -9)]


@pytest.mark.parametrize("name", ["papers/maze/rubric.json", "maze.json", "maze/0/grading/expected_result.json"])
def test_paperbench_is_named_for_its_paper_and_its_repeated_ids_are_numbered(load, name):
    suite = load({name: samples.PAPERBENCH})
    assert [node.checkpoint.id for node in suite.tasks["maze"].walk()] == ["model", "w0", "w1", "w0~3", "w0~2"]
    assert suite.warnings[0].endswith("repeated ids were numbered: w0")


def test_devai_names_each_prerequisite_that_cannot_hold(load):
    suite = load({"a.json": json.dumps(devai_task([0], [0, 9], [1, 3], [2]), indent=1)})
    assert [leaf.needs for leaf in suite.tasks["01_maze"].checkpoints] == [(), ("0",), ("1",), ("2",)]
    assert [warning.partition("not carried over: ")[2] for warning in suite.warnings] == [
        "requirement 0 needs itself",
        "requirement 1 needs 9, which does not exist",
        "requirement 2 needs 3, which closes a circle",
    ]
    assert suite.where("01_maze", "0").endswith("a.json:8")


def test_pinchbench_criteria_keep_their_weights_levels_and_files(load):
    suite = load(pinchbench("llm_judge"))
    task = suite.tasks["task_memo"]
    assert task.goal == "Write memo.txt in this form:\n\n```\n## Summary\n```"
    assert outline(task)[0] == ('Deadline\nScore 10: Says "Monday".\nScore 2.5: Hints at a day.', 75)
    assert (task.checkpoints[1].reference, task.checkpoints[1].is_binary) == ("A short memo.", False)
    contents = {name: (task.folder / name).read_text() for name in task.inputs}
    assert contents == {"draft.txt": "A draft.", "notes/dates.txt": "Due Monday\n"}
    assert suite.where("task_memo", "criterion-1").endswith("task_memo.md:39")


@pytest.mark.parametrize(
    ("kind", "bounds", "published"),
    [("llm_judge", (7.5, 7.5), 0.75), ("hybrid", (3, 9), None), ("automated", (0, 10), None)],
)
def test_a_python_grader_keeps_its_share_of_the_score_open(load, grade, kind, bounds, published):
    warnings = load(pinchbench(kind)).warnings
    result = grade("task_memo", {"memo.txt": "Due Monday."})
    assert (result.bounds, result.published) == (bounds, {"score": published})
    assert any("Python grader" in warning for warning in warnings) is (published is None)


@pytest.mark.parametrize("name", ["../escaped.txt", "{tmp}/escaped.txt"])
def test_a_workspace_file_cannot_lie_outside(load, tmp_path, name):
    text = samples.PINCHBENCH.format(kind="llm_judge").replace("notes/dates.txt", name.format(tmp=tmp_path))
    with pytest.raises(InputError, match="does not lie inside the workspace"):
        load({"task.md": text})


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(
    ("changes", "completion"),
    [
        ({}, 1),
        ({"twice.py": "def twice(n): return 3"}, 2 / 3),
        ({"notes.md": "Fixed (all) TODO", "scratch.txt": "x"}, 1 / 3),
    ],
)
def test_clawbench_checks_completion_and_leaves_its_transcript_scores_open(load, grade, changes, completion):
    assert "Return JSON" not in load(clawbench()).tasks["t1-double"].checkpoints[-1].requirement
    result = grade("t1-double", {"twice.py": "def twice(n): return 2 * n", "notes.md": "Fixed (all)"} | changes)
    assert result.published == {"score": None, "completion": pytest.approx(completion)}
    assert result.bounds == pytest.approx((4 * completion + 1, 4 * completion + 6))


@pytest.mark.parametrize(
    "assertion",
    [
        "verify.py, stdout_contains: [OK]}",
        "verify.py -m clawbench.task_verifiers}",
        "verify.py}\n  memory: [{key_pattern: flags}]",
        "verify.py}\n  session: {}",
    ],
)
def test_a_clawbench_assertion_that_needs_its_harness_is_named(load, assertion):
    suite = load(clawbench(samples.CLAWBENCH.replace("verify.py}", assertion)))
    assert suite.tasks["t1-double"].checkpoints[0].checkpoints[-1].requirement.startswith("Not imported")
    assert suite.warnings[-1].endswith("it stays ungraded")
