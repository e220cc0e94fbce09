import json
import os
import subprocess
import sys

import pexpect
import pytest

from gta_grader.cli import build_parser, main
from tests.conftest import write_files

COMMAND = [sys.executable, "-m", "gta_grader"]
# How each shell starts with no settings, and loads the script.
SHELLS = {
    "bash": ("bash --norc --noprofile", 'eval "$(cat script)"'),
    "zsh": ("zsh -f", 'autoload -Uz compinit; compinit -u -D; eval "$(cat script)"'),
    "fish": ("fish --no-config", "set -g fish_autosuggestion_enabled 0; cat script | source"),
}
TYPED = {
    "expo\t": "export",
    "export out --form\tju\t": "export out --format junit",
    "grade my-rub\tthe-r\t--fail-u\t": "grade my-rubric.yaml the-run.json --fail-under",
    "calibrate out --labels the-r\t": "calibrate out --labels the-run.json",
}


@pytest.mark.parametrize("shell", [pytest.param(name, marks=pytest.mark.needs(name)) for name in SHELLS])
def test_tab_completes_commands_options_choices_and_files(shell, tmp_path, capsys):
    assert main(["completion", shell]) == 0
    files = {"script": capsys.readouterr().out, "my-rubric.yaml": "", "the-run.json": ""}
    write_files(tmp_path, files | {"bin/gta-grader": '#!/bin/sh\necho "got<$*>"\n'})["bin/gta-grader"].chmod(0o755)
    variables = {
        "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "TERM": "dumb",
        "LANG": "C.UTF-8",
    }
    start, load = SHELLS[shell]
    with pexpect.spawn(
        start, cwd=tmp_path, env=variables, encoding="utf-8", timeout=60, dimensions=(24, 200)
    ) as terminal:
        terminal.sendline(f"{load}; gta-grader ready")
        terminal.expect("got<ready>")
        for typed, completed in TYPED.items():
            terminal.sendline(f"gta-grader {typed}")
            terminal.expect("got<(.*?)>")
            assert terminal.match[1] == completed


def test_every_command_that_prints_a_result_takes_json():
    (commands,) = (action.choices for action in build_parser()._actions if action.choices)
    without = {name for name, parser in commands.items() if "--json" not in parser.format_help()}
    assert without == {"completion"}


def test_json_is_all_that_is_printed(tmp_path, capsys, monkeypatch):
    def printed(*arguments):
        assert main([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    assert "rubric.yaml" in printed("init")["files"]
    assert printed("convert", "rubric.yaml", "--out", "new")["rubrics"] == {"sales-summary": "new/sales-summary.yaml"}
    assert printed("grade", "rubric.yaml", "run")["runs"]["run"]["metrics"]["root_score"] == 7.5
    assert printed("export", "out", "a.md") == {"file": "a.md", "format": "markdown", "warnings": []}


def test_a_failed_plan_is_json_too(tmp_path, chat_server, capsys):
    chat_server.script = lambda _: "No."
    model = ["--judge", "scripted", "--base-url", chat_server.url]
    assert main(["plan", "Write a haiku about rain.", "--out", str(tmp_path / "haiku.yaml"), "--json", *model]) == 3
    printed = json.loads(capsys.readouterr().out)
    assert (printed["tasks"], list(printed["failed"]), printed["requests"]) == (
        [],
        ["haiku"],
        len(chat_server.requests),
    )


def test_a_pipe_gets_plain_text_and_no_progress(tmp_path):
    main(["init", str(tmp_path)])
    grade = [*COMMAND, "grade", "rubric.yaml", "run"]
    piped = subprocess.run(grade, cwd=tmp_path, capture_output=True, check=True)
    assert (piped.stderr, set(piped.stdout) & set(b"\r\x1b")) == (b"", set())
    with pexpect.spawn(grade[0], grade[1:], cwd=tmp_path, timeout=60) as terminal:
        assert b"Grading" in terminal.read()
    export = [*COMMAND, "export", "out", "--format", "csv"]
    legacy = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert subprocess.run(export, cwd=tmp_path, env=legacy, capture_output=True).stdout.startswith(b"\xef\xbb\xbfrank,")


def test_help_imports_nothing_heavy():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "gta_grader.cli.completion" in imported
    assert not imported & {"asyncio", "pydantic", "shtab", "gta_grader.model.task"}
