"""Our own folders: temporary ones, which go whatever was done inside, and the cache."""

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


def cache_folder(name: str) -> Path | None:
    """One that lasts between jobs, if the user has a cache that we may write in."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gta-grader" / name
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None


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
