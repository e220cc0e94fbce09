import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from gta_grader.model import CannotGrade
from gta_grader.runtime.workers import Workers


@pytest.mark.parametrize(
    ("function", "arguments", "seconds", "cause"),
    [
        ("os:_exit", [9], 60, "crashed"),
        ("time:sleep", [60], 0.5, "limit of 0.5 s"),
        ("math:sqrt", [-1], 60, "ValueError"),
    ],
)
def test_a_crash_or_hang_costs_one_call(function, arguments, seconds, cause):
    with closing(Workers(1)) as workers:
        with pytest.raises(CannotGrade, match=cause):
            workers.call(function, *arguments, seconds=seconds)
        assert workers.call("math:sqrt", 9, seconds=60) == 3


def test_a_worker_gets_no_key(monkeypatch):
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", "secret")
    with closing(Workers(1)) as workers:
        assert workers.call("os:getenv", "EVAL_OPENAI_API_KEY", seconds=60) is None
        assert workers.call("os:getenv", "PATH", seconds=60)


def test_a_worker_killed_while_idle_costs_nothing():
    with closing(Workers(1)) as workers:
        os.kill(pid := workers.call("os:getpid", seconds=60), signal.SIGKILL)
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        assert workers.call("math:sqrt", 9, seconds=60) == 3


def test_a_worker_killed_midway_leaves_no_files():
    with closing(Workers(1)) as workers:
        pid = workers.call("os:getpid", seconds=60)
        folder = Path(workers.call("tempfile:mkdtemp", "", f"gta-grader-{pid}-", seconds=60))
        with pytest.raises(CannotGrade, match=r"crashed \(exit -9\)"):
            workers.call("os:kill", pid, signal.SIGKILL, seconds=60)
        assert not folder.exists()


def test_a_busy_worker_ends_when_its_job_is_killed():
    job = (
        "import os, threading; from gta_grader.runtime.workers import Workers; workers = Workers(1);"
        "print(workers.call('os:getpid', seconds=60), flush=True); threading.Timer(0.3, os._exit, [9]).start();"
        "workers.call('time:sleep', 50, seconds=60)"
    )
    pid = int(subprocess.run([sys.executable, "-c", job], capture_output=True).stdout)
    deadline = time.monotonic() + 20
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.1)


@pytest.mark.parametrize(("quota", "cores"), [("max 100000", 6), ("250000 100000", 3), ("900000 100000", 6)])
def test_workers_follow_the_cores_that_may_be_used(tmp_path, monkeypatch, quota, cores):
    (tmp_path / "cpu.max").write_text(quota)
    monkeypatch.setattr("gta_grader.runtime.workers._QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    assert Workers().size == cores
