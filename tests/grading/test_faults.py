"""Faults of the machine. None may lose a stored verdict or give a wrong score."""

import json
import resource
import signal
import subprocess
import sys
import threading

import pytest

import gta_grader
from gta_grader.cli import main
from tests.conftest import write_files
from tests.support.batch import as_process, grade_arguments, write_batch
from tests.support.chat_server import find_quoted

TASKS = 24
# Kills itself just before the nth step that changes OUT: a write to the store, a removal or a renaming.
KILLED_AT_STEP = """
import os, sys
from gta_grader.cli import main
from gta_grader.runtime.store import Store
left, put = int(sys.argv[1]), Store.put
def step():
    global left
    if not (left := left - 1):
        os.kill(os.getpid(), 9)
Store.put = lambda *given: step() or put(*given)
sys.addaudithook(lambda event, given: event in ("os.rename", "os.remove") and "out" in str(given[0]) and step())
sys.exit(main(sys.argv[2:]))
"""


@pytest.fixture(autouse=True)
def _in_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_batch(tmp_path, TASKS)


def root_score(out):
    """As the summary gives it, which the results must bear out."""
    results = gta_grader.Results(out)
    scores = [one.score for one in results]
    assert results.runs["run"].metrics["root_score"] == pytest.approx(sum(scores) / len(scores))
    return sum(scores) / len(scores)


def test_a_kill_at_any_step_leaves_the_old_results_or_the_new_or_none(tmp_path, chat_server):
    write_batch(tmp_path, 2)
    arguments = grade_arguments(chat_server, "--concurrency", "1")
    for step in range(1, 20):
        write_files(tmp_path, {"run/1/files/notes.md": "alpha"})
        assert main(arguments) == 0
        write_files(tmp_path, {"run/1/files/notes.md": f"alpha beta {step}"})
        chat_server.requests.clear()
        if not subprocess.run([sys.executable, "-c", KILLED_AT_STEP, str(step), *arguments]).returncode:
            break
        if (tmp_path / "out/summary.json").exists():
            assert root_score("out") in (7.5, 10)
        assert main(arguments) == 0
        assert root_score("out") == 10
        assert len(chat_server.requests) == (2 if step == 1 else 1)
        assert not list((tmp_path / "out").glob(".*"))
    assert 5 < step < 19


@pytest.mark.parametrize("room", [2_000, 40_000, 150_000])
def test_a_full_disk_ends_the_job_with_a_message_and_keeps_what_was_stored(tmp_path, chat_server, room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    arguments = grade_arguments(chat_server, "--concurrency", "1")
    job = subprocess.run(as_process(arguments), preexec_fn=limit, capture_output=True, text=True)
    assert job.returncode == 2
    assert job.stderr.startswith("error: out")
    assert "Traceback" not in job.stderr
    assert not (tmp_path / "out/summary.json").exists()
    assert main(arguments) == 0
    assert root_score("out") == 7.5
    assert len(chat_server.requests) <= TASKS + 2


def on_a_small_disk(folder, megabytes, script):
    """Runs a shell script for which `folder` is a disk of that size, and `$G` the grader."""
    folder.mkdir()
    walls = ["bwrap", "--dev-bind", "/", "/", "--size", str(int(megabytes * 2**20)), "--tmpfs", folder]
    script = f"G='{' '.join(as_process([]))}'; {script}"
    return subprocess.run([*walls, "sh", "-c", script], capture_output=True, text=True)


def write_one_task(folder):
    leaves = [{"id": "a", "requirement": "It is whole.", "check": {"type": "contains", "text": "ended"}}]
    write_files(folder, {"one.json": json.dumps({"id": "t", "goal": "Go.", "checkpoints": leaves})})


@pytest.mark.needs("bwrap")
def test_a_disk_that_really_fills_keeps_its_verdicts(tmp_path, chat_server):
    grade = " ".join(grade_arguments(chat_server, "--concurrency", "1", "--out", "disk/out"))
    job = on_a_small_disk(tmp_path / "disk", 0.125, f"$G {grade}; echo $?; cp -r disk/out out")
    assert (job.stdout, job.stderr[:15]) == ("2\n", "error: disk/out")
    assert 1 < len(chat_server.requests) < TASKS
    assert main(grade_arguments(chat_server)) == 0
    assert root_score("out") == 7.5
    assert len(chat_server.requests) <= TASKS + 2


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize(("before", "out"), [("TMPDIR=$PWD/disk", "out"), ("", "disk/out")])
def test_an_agent_without_room_for_its_work_is_not_scored_and_runs_again(tmp_path, before, out):
    write_one_task(tmp_path)
    command = "head -c 30000000 /dev/zero > big && echo ended > n.txt && rm big; cp n.txt big"
    command = command if before else "head -c 30000000 /dev/zero > ~/big; echo ended > n.txt"
    script = f"{before} $G run one.json --command '{command}' --judge none --out {out}; echo $?; cp -r {out} copy"
    job = on_a_small_disk(tmp_path / "disk", 20, script)
    assert job.stdout.endswith("3\n")
    assert "disk is full" in job.stdout + job.stderr or "No space left" in job.stdout + job.stderr
    assert [one.score for one in gta_grader.Results("copy")] == [None]
    assert main(["run", "one.json", "--command", command, "--judge", "none", "--out", "copy"]) == 0
    assert [one.score for one in gta_grader.Results("copy")] == [10]


def test_a_run_that_is_killed_at_any_step_goes_on_rightly(tmp_path):
    write_one_task(tmp_path)
    write_files(tmp_path, {"a.sh": "[ $GTA_ROUND = 1 ] && echo $1 >> n.txt || echo ended >> n.txt"})
    for step in range(1, 60, 3):
        arguments = ["run", "one.json", "--command", f"sh a.sh {step}", "--feedback", "1", "--judge", "none"]
        status = subprocess.run([sys.executable, "-c", KILLED_AT_STEP, str(step), *arguments]).returncode
        assert main(arguments) == 0
        kept = [(tmp_path / "out/runs/a" / place / "t/files/n.txt").read_text() for place in ("", "@round-2")]
        assert kept == [f"{step}\n", f"{step}\nended\n"]
        run = gta_grader.Results("out").runs["a"]
        assert (run.metrics["root_score"], run.assisted[0].metrics["root_score"]) == (0, 10)
        if not status:
            break
    assert 10 < step < 58


def test_a_second_process_is_turned_away_and_the_first_finishes(chat_server):
    started, refused = threading.Event(), threading.Event()
    chat_server.script = lambda request: started.set() or (refused.wait(60) and find_quoted(request))
    with subprocess.Popen(as_process(grade_arguments(chat_server))) as first:
        assert started.wait(60)
        second = subprocess.run(as_process(grade_arguments(chat_server)), capture_output=True, text=True)
        refused.set()
    assert (first.returncode, second.returncode) == (0, 2)
    assert "another job is using it" in second.stderr
    assert root_score("out") == 7.5


def test_ctrl_c_ends_a_job_whose_judge_hangs_and_keeps_its_verdicts(chat_server):
    hanging, over = threading.Event(), threading.Event()

    def script(request):
        if len(chat_server.requests) == 11:
            hanging.set()
            over.wait(60)
        return find_quoted(request)

    chat_server.script = script
    arguments = grade_arguments(chat_server, "--concurrency", "1")
    with subprocess.Popen(
        as_process(arguments), preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as job:
        assert hanging.wait(60)
        job.send_signal(signal.SIGINT)
        assert job.wait(30) == 130
    over.set()
    assert main(arguments) == 0
    assert len(chat_server.requests) == TASKS + 1


@pytest.mark.parametrize("damage", [lambda data: b"not a database" * 99, lambda data: data[: len(data) // 2]])
def test_a_damaged_store_is_named_and_left_as_it_is(tmp_path, chat_server, capsys, damage):
    assert main(grade_arguments(chat_server)) == 0
    store = tmp_path / "out/store.sqlite"
    store.write_bytes(damaged := damage(store.read_bytes()))
    assert main(grade_arguments(chat_server)) == 2
    assert "store.sqlite" in capsys.readouterr().err
    assert store.read_bytes() == damaged
    assert root_score("out") == 7.5


def test_a_run_that_skips_tasks_never_ranks_above_one_that_tries_them_all(tmp_path, capsys):
    leaves = [{"id": "a", "weight": 4, "check": {"type": "contains", "text": "alpha"}}]
    leaves += [{"id": "b", "check": {"type": "contains", "text": "beta"}}]
    tasks = [{"id": str(n), "goal": "Say it.", "checkpoints": leaves} for n in range(4)]
    steady = {f"steady/{n}/final.txt": "alpha" for n in range(4)}
    write_files(tmp_path, {"four.json": json.dumps(tasks), "choosy/0/final.txt": "alpha beta", **steady})
    assert main(["grade", "four.json", "choosy", "steady"]) == 0
    runs = gta_grader.Results("out").runs
    assert (runs["choosy"].missing, runs["choosy"].metrics["root_score"]) == (3, 2.5)
    printed = capsys.readouterr().out
    assert printed.index("steady") < printed.index("choosy")
