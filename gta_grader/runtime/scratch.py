"""Temporary folders, and their removal whatever was done inside."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix=f"gta-grader-{os.getpid()}-"))
    try:
        yield folder
    finally:
        remove_tree(folder)


def remove_scratch_of(pid: int) -> None:
    """What a killed process left."""
    for folder in Path(tempfile.gettempdir()).glob(f"gta-grader-{pid}-*"):
        remove_tree(folder)


def remove_tree(folder: Path) -> None:
    """Works even if untrusted code has locked the folder or nested it deep."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if folder.is_dir() and not folder.is_symlink():
            unlock_tree(folder)
            _system_tool("rm", "-rf", str(folder.absolute()))


def unlock_tree(folder: Path) -> None:
    """Gives us back the rights that untrusted code took away. It follows no link."""
    _system_tool("chmod", "-R", "u+rwX", str(folder.absolute()))


def disk_use(*folders: Path) -> int:
    return sum(int(line.split()[0]) * 1024 for line in _system_tool("du", "-sk", *map(str, folders)).splitlines())


def _system_tool(*command: str) -> bytes:
    return subprocess.run(command, env={"PATH": os.defpath}, capture_output=True, check=False).stdout
