"""Runs functions in child processes, so that a crash or a hang in a native library costs one call.

multiprocessing does not serve: it re-imports the caller's script, hands on the keys in the environment and
cannot end one call.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from gta_grader.model import BrokenDeliverable, CannotGrade, describe
from gta_grader.runtime.scratch import remove_scratch_of
from gta_grader.runtime.secrets import child_environment

_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """Those that this process may run on, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # With no quota, the first word is "max".
        quota, period = map(int, _QUOTA.read_text().split())
        return min(cores, -(-quota // period))
    return cores


class Workers:
    """A pool of child processes, started as needed and safe across threads."""

    def __init__(self, size: int | None = None) -> None:
        self.size = size or usable_cores()
        self._slots = threading.Semaphore(self.size)
        self._idle: list[subprocess.Popen[bytes]] = []
        self._started: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def call(self, function: str, *arguments: object, seconds: float) -> Any:
        """Calls `"package.module:name"` in a child, so that this process never imports the module."""
        with self._slots:
            worker = self._take()
            assert worker.stdin
            assert worker.stdout
            deadline = threading.Timer(seconds, _kill, [worker])
            deadline.start()
            try:
                pickle.dump((function, arguments), worker.stdin)
                worker.stdin.flush()
                result = pickle.load(worker.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                timed_out = deadline.finished.is_set()
                self._end(worker)
                cause = f"passed the limit of {seconds:g} s" if timed_out else f"crashed (exit {worker.returncode})"
                raise CannotGrade(f"the worker process {cause}") from None
            finally:
                deadline.cancel()
            self._idle.append(worker)
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        self._closed = True
        for worker in list(self._started):
            self._end(worker)

    def _take(self) -> "subprocess.Popen[bytes]":
        if self._closed:
            raise CannotGrade("the job was stopped")
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None:  # Killed while it waited.
                self._end(worker)
            return worker
        # -P keeps the working directory, which may hold an agent's code, off the import path.
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=child_environment() | {"TMPDIR": tempfile.gettempdir()},
            start_new_session=True,
        )
        self._started.add(worker)
        return worker

    def _end(self, worker: "subprocess.Popen[bytes]") -> None:
        self._started.discard(worker)
        with suppress(OSError), worker:
            _kill(worker)
        remove_scratch_of(worker.pid)


def _kill(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            worker.kill()
        else:  # The whole group, so that a converter that the worker started ends too.
            os.killpg(worker.pid, signal.SIGKILL)


def _end_with(parent: int) -> None:
    """A killed job cannot end a call that hangs, nor the programs that it started."""
    while os.getppid() == parent:
        time.sleep(1)
    remove_scratch_of(os.getpid())
    os.killpg(0, signal.SIGKILL)


def _serve() -> None:
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    # On a full disk, tempfile would move on to other places, and in the end to the working directory.
    tempfile.tempdir = os.environ["TMPDIR"]
    # Libraries print; only replies may travel on the pipe.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            module, name = function.split(":")
            try:
                result = getattr(import_module(module), name)(*arguments)
            except (BrokenDeliverable, CannotGrade) as fault:
                result = type(fault)(str(fault))
            except BaseException as fault:  # A Rust panic is not an Exception.
                result = CannotGrade(describe(fault))
            pickle.dump(result, replies)
            replies.flush()


if __name__ == "__main__":
    _serve()
