import json
import os

import pytest

from gta_grader import InputError
from gta_grader.model import Checkpoint, Task
from gta_grader.suites import open_runs, split_name
from gta_grader.suites.folders import read_folder
from tests.conftest import write_files

TASKS = {name: Task(id=name, goal=f"Do {name} well.", checkpoints=[Checkpoint(id="a")]) for name in ("one", "two")}


def fetch_from(path, warnings=None):
    (run,) = open_runs([(None, path)], TASKS, [] if warnings is None else warnings)
    return run.fetch


def test_files_alone_holds_the_deliverables(tmp_path):
    write_files(tmp_path, {"final.txt": "Done.", "agent.log": "x", "files/a/b.md": "x", "files/final.txt": "Forged."})
    submission = read_folder(tmp_path)
    assert (submission.final_message, set(submission.files)) == ("Done.", {"a/b.md", "final.txt"})


def test_without_files_all_but_the_harness_files_are_deliverables(tmp_path):
    own = ["run.json", "state.json", "trace.jsonl", ".git/HEAD", "~$a.docx", "._a.md", "SOUL.md", "USER.md", "TOOLS.md"]
    write_files(tmp_path, dict.fromkeys([*own, "a.md", "src/run.json", "trace.png"], "x"))
    assert set(read_folder(tmp_path).files) == {"a.md", "src/run.json", "trace.png"}


@pytest.mark.parametrize("link", ["final.txt", "files", "notes.txt"])
def test_a_link_out_of_the_submission_is_not_followed(tmp_path, link):
    write_files(tmp_path, {"outside/secret.txt": "private", "task/real.md": "x"})
    (tmp_path / "task" / link).symlink_to(tmp_path / ("outside" if link == "files" else "outside/secret.txt"))
    submission = read_folder(tmp_path / "task")
    assert submission.final_message == ""
    assert set(submission.files) <= {"real.md"}
    assert submission.skipped == (f"{link}: a link that points outside the submission",)


def test_links_within_loops_pipes_and_odd_names(tmp_path):
    write_files(tmp_path, {"real.md": "x", os.fsdecode(b"caf\xe9.txt"): "x"})
    (tmp_path / "latest.md").symlink_to("real.md")
    (tmp_path / "loop").symlink_to(".")
    os.mkfifo(tmp_path / "pipe")
    assert set(read_folder(tmp_path).files) == {"real.md", "latest.md", "caf\\xe9.txt"}


def test_a_task_folder_may_differ_in_case_and_a_stray_one_is_named(tmp_path):
    write_files(tmp_path, {"ONE/final.txt": "Done.", "tow/final.txt": "Done."})
    warnings = []
    fetch = fetch_from(tmp_path, warnings)
    assert (fetch("one").final_message, fetch("two")) == ("Done.", None)
    assert "'tow'" in warnings[0]


def test_a_run_that_matches_no_task_is_an_error(tmp_path):
    write_files(tmp_path, {"other/final.txt": "Done."})
    with pytest.raises(InputError, match="matches no task"):
        fetch_from(tmp_path)


def test_a_name_is_split_off_unless_the_path_exists(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lr=0.1").mkdir()
    assert [split_name(spec)[0] for spec in ("lr=0.1", "fast=lr=0.1", "plain")] == [None, "fast", None]


def test_opencompass_records_are_matched_by_text_and_name_no_outside_file(tmp_path):
    write_files(tmp_path, {"generated/a.md": "x", "private.txt": "x"})
    record = {
        "origin_prompt": ["Tools: OCR.\nDo two well."],
        "prediction": [[{"role": "assistant", "content": "Done."}, {"role": "assistant", "content": " "}]],
        "attached_files": [str(tmp_path / "generated/a.md"), str(tmp_path / "private.txt"), "# Title\n/x.pdf"],
    }
    path = write_files(tmp_path, {"out/gpt/gta_bench_end.json": json.dumps({"0": record})})[
        "out/gpt/gta_bench_end.json"
    ]
    (run,) = open_runs([(None, path)], TASKS, [])
    submission = run.fetch("two")
    assert (run.name, run.fetch("one")) == ("gpt", None)
    assert (submission.final_message, set(submission.files), len(submission.skipped)) == ("Done.", {"a.md"}, 1)
