import os
import socket
import subprocess
import sys
import time

import pytest

from gta_grader.model import CannotGrade
from gta_grader.runtime import sandbox
from gta_grader.runtime.sandbox import Sandbox
from gta_grader.runtime.scratch import scratch_folder
from gta_grader.runtime.watching import Limits


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


def python(code):
    return [sys.executable, "-c", code]


@pytest.mark.needs("bwrap")
def test_a_command_gets_its_input_and_variables_and_keeps_what_it_writes(folder):
    box = Sandbox(folder=folder, environment={"WHO": "you"})
    outcome = box.run(["sh", "-c", "wc -c > size; echo $WHO; echo oops >&2; exit 3"], b"x" * 500_000)
    assert outcome == (3, "you\n", "oops\n", None)
    assert (folder / "size").read_text().strip() == "500000"


@pytest.mark.needs("bwrap")
def test_this_python_runs_with_its_packages(folder):
    assert Sandbox(folder=folder).run(python("import pydantic, sys; print(sys.prefix)")).stdout.strip() == sys.prefix


@pytest.mark.needs("bwrap")
def test_a_python_in_the_home_folder_works_and_shows_nothing_beside_it(tmp_path, folder):
    home = tmp_path / "home"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    (home / "diary.txt").write_text("private")
    code = (
        f"import sys, pathlib; sys.path += {sys.path!r}; from gta_grader.runtime.sandbox import Sandbox;"
        f"print(Sandbox(folder=pathlib.Path({str(folder)!r})).run(['sh', '-c', 'python -V; ls {home}']).stdout)"
    )
    seen = subprocess.check_output(
        [home / "bin/python", "-c", code], env={"HOME": home, "PATH": os.environ["PATH"]}, text=True
    )
    assert "Python 3" in seen
    assert "pyvenv.cfg" in seen
    assert "diary.txt" not in seen


@pytest.mark.needs("bwrap")
def test_keys_and_neighbouring_files_are_out_of_sight(tmp_path, folder, monkeypatch):
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", "made-up-for-this-test")
    (tmp_path / "rubric.yaml").write_text("the answer")
    outcome = Sandbox(folder=folder).run(["sh", "-c", f"env; cat {tmp_path}/rubric.yaml ../rubric.yaml"])
    assert "PATH=" in outcome.stdout
    assert "made-up" not in outcome.stdout
    assert "the answer" not in outcome.stdout


@pytest.mark.needs("bwrap")
def test_read_only_files_stay_as_they_are(folder):
    (folder / "test.sh").write_text("exit 1")
    assert Sandbox(folder=folder, read_only=["test.sh"]).run(["sh", "-c", "echo > test.sh || rm test.sh"]).status
    assert (folder / "test.sh").read_text() == "exit 1"


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("network", [False, True])
def test_the_network_is_off_unless_asked_for(folder, network):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = python(f"import socket; socket.create_connection({server.getsockname()!r}, 5)")
        assert (Sandbox(folder=folder, network=network).run(connect).status == 0) is network


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(
    ("limits", "command", "named"),
    [
        ({"seconds": 1}, ["sleep", "30"], "1 s"),
        ({"memory_mb": 100}, python("import time; data = b'x' * 200_000_000; time.sleep(30)"), "100 MB of memory"),
        ({"processes": 10}, ["sh", "-c", "for n in $(seq 20); do sleep 30 & done; wait"], "10 processes"),
        ({"output_mb": 1}, python("print('x' * 2_000_000)"), "1 MB of output"),
        ({"disk_mb": 1}, ["sh", "-c", "for f in a /tmp/b; do seq 130000 > $f; done; sleep 30"], "1 MB of files"),
    ],
)
def test_each_limit_ends_the_command_and_is_named(folder, limits, command, named):
    assert Sandbox(folder=folder, limits=Limits(**limits)).run(command).limit == named


@pytest.mark.needs("bwrap")
def test_no_file_grows_past_the_limit(folder):
    assert Sandbox(folder=folder, limits=Limits(disk_mb=1)).run(["sh", "-c", "seq 1000000 > big"]).status
    assert (folder / "big").stat().st_size == 1 << 20


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("ending", ["true", "sleep 30"])
def test_nothing_outlives_the_command(folder, ending):
    script = f"setsid sh -c 'for n in $(seq 500); do echo >> ticks; sleep 0.02; done' & sleep 0.2; {ending}"
    Sandbox(folder=folder, limits=Limits(seconds=1)).run(["sh", "-c", script])
    time.sleep(0.2)
    ticks = (folder / "ticks").read_text()
    time.sleep(0.2)
    assert (folder / "ticks").read_text() == ticks


@pytest.mark.needs("bwrap")
def test_a_command_that_cannot_start_is_our_failure(folder):
    with pytest.raises(CannotGrade, match="could not start: no-such-program"):
        Sandbox(folder=folder).run(["no-such-program"])


@pytest.mark.parametrize(
    ("stand_in", "cause"), [(None, "apt-get install bubblewrap"), ("echo no >&2; exit 1", ": no;")]
)
def test_without_a_sandbox_nothing_runs_until_allowed(tmp_path, folder, monkeypatch, stand_in, cause):
    if stand_in:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{stand_in}")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sandbox, "why_no_sandbox", sandbox.why_no_sandbox.__wrapped__)
    with pytest.raises(CannotGrade, match=f"{cause}.*--allow-unsandboxed"):
        Sandbox(folder=folder).run(["touch", "ran"])
    assert not (folder / "ran").exists()
    assert Sandbox(folder=folder, allow_unsandboxed=True).run(["touch", "ran"]).status == 0
    assert (folder / "ran").exists()


@pytest.mark.needs("bwrap")
def test_a_scratch_folder_goes_however_it_was_left():
    with scratch_folder() as scratch:
        nest = python("import os\nfor _ in range(1100): os.mkdir('d'); os.chdir('d')\nos.chmod('..', 0)")
        assert Sandbox(folder=scratch).run(nest).status == 0
    assert not scratch.exists()
