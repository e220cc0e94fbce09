import json
from dataclasses import replace

import pytest

import gta_grader
from gta_grader.api.converting import convert
from gta_grader.cli import main
from gta_grader.model import InputError
from gta_grader.suites import load_rubrics
from tests.conftest import write_files
from tests.suites.importers import samples
from tests.suites.importers.samples import devai_task, gdpval_row, healthbench_row, lines

FORMATS = {
    "gdpval/rows.jsonl": lines(gdpval_row(reference_files=["reference_files/1/a.txt", "reference_files/absent.txt"])),
    "gdpval/reference_files/1/a.txt": "The ledger.",
    "health.jsonl": lines(healthbench_row()),
    "maze/rubric.json": json.dumps(samples.PAPERBENCH),
    "maze/paper.md": "The paper.",
    "devai.json": json.dumps(devai_task([0], [0], [1])),
    "tasks/task_memo.md": samples.PINCHBENCH.format(kind="hybrid"),
    "tier1/t1.yaml": samples.CLAWBENCH,
    "deck.csv": 'section,criterion,points\nA,"Says ""w0""",2\nB,"Says ""w2""",3',
    **samples.PINCHBENCH_ASSETS,
    **samples.CLAWBENCH_ASSETS,
}


def native(name, **keys):
    return {"id": name, "goal": "Go.", "checkpoints": [{"id": "a", "requirement": "It is so."}], **keys}


def test_grading_converted_rubrics_asks_and_finds_just_the_same(tmp_path, chat_server):
    write_files(tmp_path / "old", FORMATS)
    written = convert(tmp_path / "old", tmp_path / "new").rubrics
    assert written.keys() == {"audit", "knee", "maze", "01_maze", "task_memo", "t1-double", "deck"}
    write_files(tmp_path / "run", {f"{name}/notes.md": "w1 w2 Monday Fixed (all)" for name in written})

    def grade(rubrics):
        chat_server.requests.clear()
        results = gta_grader.grade(rubrics, tmp_path / "run", judge="any", base_url=chat_server.url)
        requests = sorted(request.text for request in chat_server.requests)
        return {one.task: one for one in results}, results.runs, requests

    before = grade(tmp_path / "old")
    (tmp_path / "old").rename(tmp_path / "gone")
    assert grade(tmp_path / "new") == before
    assert before[0]["deck"].score == 6
    assert any("The ledger." in request for request in before[2])
    assert written["01_maze"].read_text().startswith("# not carried over: requirement 0 needs itself\n")
    assert written["knee"].read_text().startswith("# canary: tweet\n")


def test_nothing_is_overwritten_unless_asked(tmp_path, capsys):
    write_files(tmp_path, {"all.json": json.dumps([native("a"), native("b")])})
    command = ["convert", str(tmp_path / "all.json"), "--out", str(tmp_path / "new")]
    assert (main(command), main(command)) == (0, 0)
    write_files(tmp_path / "new", {"b.yaml": "# mine"})
    (tmp_path / "new/a.yaml").unlink()

    assert main(command) == 2
    assert "b.yaml: exists and differs" in capsys.readouterr().err
    assert [path.read_text() for path in (tmp_path / "new").iterdir()] == ["# mine"]
    assert main([*command, "--overwrite"]) == 0
    assert list(load_rubrics([tmp_path / "new"]).tasks) == ["a", "b"]


def test_any_id_gets_its_own_file_inside_the_folder(tmp_path):
    tasks = [native(name) for name in ("../up", "a/b", "A-B", ".", "x" * 300)] + [native("data", inputs=["data.yaml"])]
    write_files(tmp_path, {"all.json": json.dumps(tasks), "data.yaml": "rows: 3"})
    written = convert(tmp_path / "all.json", tmp_path / "new").rubrics
    assert [path.stem for path in written.values()] == ["up", "a-b", "A-B-2", "task", "x" * 60, "data-2"]
    assert load_rubrics([tmp_path / "new"]).tasks.keys() == written.keys()
    assert (tmp_path / "new/data.yaml").read_text() == "rows: 3"


def test_a_file_from_outside_the_rubrics_folder_is_named_where_it_is(tmp_path):
    write_files(tmp_path, {"old/t.json": json.dumps(native("t", inputs=["../data.txt"])), "data.txt": "1"})
    convert(tmp_path / "old", tmp_path / "new/deeper")
    task = load_rubrics([tmp_path / "new"]).tasks["t"]
    assert task.inputs == ("../../data.txt",)
    assert (
        replace(task, inputs=("../data.txt",), folder=tmp_path / "old") == load_rubrics([tmp_path / "old"]).tasks["t"]
    )


def test_an_out_that_is_a_file_is_refused(tmp_path):
    write_files(tmp_path, {"t.json": json.dumps(native("t")), "taken": "x"})
    with pytest.raises(InputError, match="taken"):
        convert(tmp_path / "t.json", tmp_path / "taken")
