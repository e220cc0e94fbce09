"""Holds a command, and all that it starts, to its limits."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from gta_grader.runtime.scratch import disk_use

MB = 1 << 20
_POLLS_A_DISK_POLL = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Each holds for the command and all that it starts, together."""

    seconds: float = 60
    memory_mb: int = 2_048
    processes: int = 256
    disk_mb: int = 1_024
    output_mb: int = 16


def watch(
    process: "subprocess.Popen[bytes]",
    limits: Limits,
    folders: Sequence[Path],
    outputs: Sequence[IO[bytes]],
    pause: float,
    stop: threading.Event | None,
) -> str | None:
    """Waits for the end, or returns the limit that was passed. The kernel's own limits are per process.

    Of the `folders` that it writes in, only the first holds anything yet.
    """
    began = time.monotonic()
    disk_measured, disk_at_first = began, disk_use(folders[0])
    # Waiting with a time-out would sleep in ever longer steps, and so notice the end late.
    (waiter := threading.Thread(target=process.wait, daemon=True)).start()
    while True:
        waiter.join(pause)
        if sum(os.fstat(output.fileno()).st_size for output in outputs) > limits.output_mb * MB:
            return f"{limits.output_mb:,} MB of output"
        if process.returncode is not None:
            return None
        if stop and stop.is_set():
            return "a stop"
        if time.monotonic() - began > limits.seconds:
            return f"{limits.seconds:g} s"
        if len(family := _family(process)) > limits.processes:
            return f"{limits.processes} processes"
        if sum(map(_memory_use, family)) > limits.memory_mb * MB:
            return f"{limits.memory_mb:,} MB of memory"
        if time.monotonic() - disk_measured > pause * _POLLS_A_DISK_POLL:
            if disk_use(*folders) - disk_at_first > limits.disk_mb * MB:
                return f"{limits.disk_mb:,} MB of files"
            disk_measured = time.monotonic()


def end(process: "subprocess.Popen[bytes]") -> None:
    # With bubblewrap goes its process namespace, and all that is in it. Without, a child may have left the group.
    for member in _family(process) if process.returncode is None else ():
        with suppress(psutil.Error):
            member.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _family(process: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]
    return []


def _memory_use(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0
