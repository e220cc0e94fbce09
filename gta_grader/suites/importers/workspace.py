"""The files that a benchmark puts into the agent's workspace, as a task's inputs."""

import atexit
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import mkdtemp

from gta_grader.suites.validation import Fault, Invalid

_PREFIX = "gta-grader-inputs-"


def is_temporary(folder: Path) -> bool:
    """Whether `folder_with` made it, so that it goes when the program ends."""
    return folder.name.startswith(_PREFIX)


def assets_of(task_file: Path) -> Path:
    """`assets/` beside the task's file or beside its folder; failing that, the file's own folder."""
    folder = task_file.resolve().parent
    return next((above / "assets" for above in (folder, folder.parent) if (above / "assets").is_dir()), folder)


def folder_with(files: Mapping[str, Path | str], assets: Path) -> Path:
    """A folder that holds each file or text under its name. A file that is absent stays so. Raises Invalid."""
    for name in files:
        if Path(name).anchor or ".." in Path(name).parts or not Path(name).name:
            raise Invalid([Fault((), f"the workspace file {name!r} does not lie inside the workspace")])
    if all(source == assets / name for name, source in files.items()):
        return assets
    folder = Path(mkdtemp(prefix=_PREFIX))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name, source in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(source, str):
                (folder / name).write_bytes(source.encode(errors="replace"))
            elif source.is_dir():
                shutil.copytree(source, folder / name, dirs_exist_ok=True)
            elif source.exists():
                shutil.copyfile(source, folder / name)
        except OSError as error:
            raise Invalid([Fault((), f"the workspace file {name!r}: {error.strerror or error}")]) from None
    return folder
