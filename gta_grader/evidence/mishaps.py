"""Failures that may not happen again, such as a program's crash or a full disk.

A reader may work around one and return what it has. That serves the job at hand, but must not be stored.
"""

import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from gta_grader.evidence import limits
from gta_grader.model import BrokenDeliverable, CannotGrade
from gta_grader.runtime.scratch import scratch_folder

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Of the call in progress: a worker process runs one at a time.
_noted: list[str] = []


class NoRoom(CannotGrade):
    """The temporary disk is full, which says nothing about the file."""


class Attempt(NamedTuple):
    result: Any
    broken: str | None
    had_mishap: bool = False


def mishap(cause: str, error: type[CannotGrade] = CannotGrade) -> CannotGrade:
    """Notes one, and returns the error for a caller that cannot go on."""
    _noted.append(cause)
    return error(cause)


def attempt(module: str, function: str, *arguments: object) -> Attempt:
    """Calls a reader."""
    _noted.clear()
    try:
        return Attempt(getattr(import_module(module), function)(*arguments), None, bool(_noted))
    except BrokenDeliverable as fault:
        if _noted:  # What looks like damage may be its doing.
            raise CannotGrade(_noted[0]) from fault
        return Attempt(None, str(fault))


@contextmanager
def work_folder() -> Iterator[Path]:
    """A temporary folder. A lack of room there is a mishap."""
    try:
        with scratch_folder() as folder:
            yield folder
    except OSError as fault:
        if fault.errno not in _NO_ROOM:
            raise
        raise mishap(
            f"a temporary file could not be written ({fault.strerror}); make room or set TMPDIR", NoRoom
        ) from fault


def require_room(folder: Path, size: int = 0) -> None:
    """For programs that, on a full disk, blame their input or silently leave part of it out."""
    needed = limits.SPARE_BYTES + size
    if shutil.disk_usage(folder).free < needed:
        raise mishap(
            f"the temporary disk has under {needed // limits.MEGABYTE:,} MB free; make room or set TMPDIR", NoRoom
        )
