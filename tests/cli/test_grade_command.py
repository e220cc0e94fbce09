import json
import subprocess
import sys
import threading

import pytest

from gta_grader.cli import main
from tests.conftest import write_files
from tests.support.chat_server import Raw, find_quoted

RUBRIC = """\
id: t
goal: Say alpha.
checkpoints:
  - {id: a, weight: 3, check: {type: contains, text: alpha}}
  - {id: b, requirement: It says "beta".}
"""


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"r.yaml": RUBRIC, "run/t/final.txt": "alpha"})


@pytest.mark.parametrize(
    ("has_judge", "options", "status"),
    [
        (True, [], 0),
        (True, ["--fail-under", "7.5"], 0),
        (True, ["--fail-under", "8"], 1),
        (False, [], 3),
        (False, ["--fail-under", "8"], 3),
        (False, ["--fail-under", "11"], 1),
        (True, ["--concurrency", "0"], 2),
        (False, ["--base-url", "http://localhost/v1"], 2),
    ],
)
def test_exit_codes(chat_server, has_judge, options, status):
    judge = ["--judge", "scripted", "--base-url", chat_server.url] if has_judge else []
    assert main(["grade", "r.yaml", "run", *judge, *options]) == status


def test_the_closing_table_gives_bounds_and_the_way_on(capsys):
    main(["grade", "r.yaml", "run"])
    printed = capsys.readouterr().out
    assert "7.50 to 10.00" in printed
    assert printed.count("--judge MODEL") == 1


def test_the_files_follow_the_contract(tmp_path, capsys):
    main(["grade", "r.yaml", "--out", "o", "best=run", "--json"])
    line = json.loads((tmp_path / "o/results.jsonl").read_text())
    summary = json.loads((tmp_path / "o/summary.json").read_text())
    assert summary == json.loads(capsys.readouterr().out)
    wanted = {
        "format": 1,
        "run": "best",
        "trial": 1,
        "task": "t",
        "status": "incomplete",
        "score": None,
        "success": True,
    }
    assert wanted.items() <= line.items()
    assert {"id": "a", "parent": None, "leaf": True, "status": "graded", "score": 10}.items() <= line["checkpoints"][
        0
    ].items()
    assert summary["runs"]["best"]["bounds"]["root_score"] == line["bounds"] == [7.5, 10]


def test_bad_input_is_a_message_and_no_traceback(capsys, tmp_path):
    assert main(["grade", "r.yaml", "absent", "run/t"]) == 2
    first, second = capsys.readouterr().err.splitlines()
    assert first == "error: absent: No such file or directory"
    assert "--submissions" in second
    assert not (tmp_path / "out").exists()


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "gta_grader", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "argparse" in imported
    assert not any(name in imported for name in ("pydantic", "openai", "asyncio"))


def test_after_a_kill_a_rerun_repeats_only_what_was_in_flight(tmp_path, chat_server):
    tasks = [
        {"id": str(n), "goal": f"Goal {n}.", "checkpoints": [{"id": "a", "requirement": '"alpha"'}]} for n in range(20)
    ]
    write_files(tmp_path, {"r.json": json.dumps(tasks), **{f"run/{n}/final.txt": "alpha" for n in range(20)}})
    midway, killed = threading.Event(), threading.Event()

    def script(request):
        if len(chat_server.requests) != 11:
            return find_quoted(request)
        midway.set()
        killed.wait(60)
        return Raw(None)

    chat_server.script = script
    arguments = ["grade", "r.json", "run", "--judge", "scripted", "--base-url", chat_server.url, "--concurrency", "1"]
    with subprocess.Popen([sys.executable, "-m", "gta_grader", *arguments]) as job:
        assert midway.wait(60)
        job.kill()
    killed.set()
    assert main(arguments) == 0
    assert len(chat_server.requests) == 21


def test_read_keeps_hidden_text_apart_and_control_characters_off_the_terminal(tmp_path, capsys):
    write_files(tmp_path, {"a.md": "seen \x1b[2J <!-- unseen -->", "b.pdf": "text"})
    assert main(["read", "a.md", "b.pdf", "--json"]) == 0
    markdown, pdf = map(json.loads, capsys.readouterr().out.splitlines())
    assert (markdown["kind"], markdown["hidden"], markdown["error"]) == ("markdown", ["unseen"], None)
    assert "unseen" not in markdown["text"]
    assert pdf["error"]
    main(["read", "a.md"])
    assert "\x1b" not in capsys.readouterr().out
