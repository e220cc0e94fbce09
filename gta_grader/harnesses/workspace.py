"""The folders of an attempt: filled for a turn, harvested after it, and saved for the next round."""

import filecmp
import json
import os
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from gta_grader.evidence import limits
from gta_grader.evidence.inputs import input_files, is_all_given
from gta_grader.harnesses.agent import CannotRun
from gta_grader.model import InputError, Task
from gta_grader.model.inputs import place_in_workspace
from gta_grader.runtime.scratch import remove_tree
from gta_grader.runtime.secrets import REDACTED
from gta_grader.suites.folders import list_files

_UNCHANGED = "unchanged-inputs.json"


def inputs_of(task: Task, secrets: Collection[Path], out: Path, *, required: bool) -> dict[str, Path]:
    """By their names in the workspace. A folder that is given does not bring the rubric or its answers along."""
    if required and (absent := [name for name in task.inputs if not (task.folder / name).exists()]):
        raise InputError(*(f"{task.folder / name}: is an input of task {task.id}, but is not there" for name in absent))
    found: dict[str, Path] = {}
    # A check's `files` restore what the agent was given, unless that is just all that lies beside the rubric.
    restored = {task.folder / name for one, _ in task.walk() for name in (one.check or {}).get("files") or ()}
    allowed = set() if is_all_given(task) else {path.resolve() for path in restored}
    for name, path in input_files(task, out).items():
        real = path.resolve()
        if name not in task.inputs and any(one in secrets and one not in allowed for one in (real, *real.parents)):
            continue
        if found.setdefault(inside := place_in_workspace(name, task), path) != path:
            raise InputError(f"{path}: task {task.id} has two inputs that would both be {inside} in the workspace")
    return found


@dataclass(frozen=True, slots=True)
class Desk:
    root: Path
    inputs: Mapping[str, Path]
    # The agent's own, which it may have written anywhere.
    keys: Collection[str]

    @property
    def workspace(self) -> Path:
        return self.root / "workspace"

    def lay(self, saved: Path | None) -> None:
        """Afresh, or as an earlier round left it."""
        remove_tree(self.root)
        names = list(self.inputs)
        if saved:
            if not (saved / _UNCHANGED).exists():
                raise CannotRun(
                    f"the state of its last round is gone from {saved}; delete the task's folder to start again"
                )
            _copy_tree(saved, self.root)
            names = json.loads((saved / _UNCHANGED).read_bytes())
        for folder in ("workspace", "home", "notes"):
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        for name in names:
            _copy(self.inputs[name], self.workspace / name)
        # Whatever changes later than this is the agent's doing.
        (self.root / "notes").touch()

    def without_keys(self, data: bytes) -> bytes:
        """A binary file keeps its length, and so its structure."""
        for key in map(str.encode, self.keys):
            if key in data:
                data = data.replace(key, REDACTED.encode().ljust(len(key) if b"\0" in data else 0))
        return data

    def harvest(self, files: Path, saved: Path) -> list[str]:
        """Copies what is new or changed to `files`, moves the desk to `saved`, and says what it left out."""
        found, skipped = list_files(self.workspace)
        unchanged = [
            name for name in found.keys() & self.inputs.keys() if filecmp.cmp(found[name], self.inputs[name], False)
        ]
        made = {name: found[name] for name in found.keys() - unchanged}
        limits.check(sum(path.stat().st_size for path in made.values()), limits.FILE_BYTES, "bytes of deliverables")
        files.mkdir(parents=True)
        for name, path in made.items():
            _copy(path, files / name)
            if self.keys and (clean := self.without_keys(data := path.read_bytes())) != data:
                (files / name).write_bytes(clean)

        for name in unchanged:
            found[name].unlink()
        remove_tree(self.root / "home/.cache")
        remove_tree(saved)
        (self.root / _UNCHANGED).write_text(json.dumps(unchanged))
        saved.parent.mkdir(parents=True, exist_ok=True)
        try:
            self.root.rename(saved)
        except OSError:  # Another file system.
            _copy_tree(self.root, saved)
        return sorted(skipped)


def _copy(source: Path, target: Path) -> None:
    """Keeps the right to execute, but not a write protection."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    if os.access(source, os.X_OK):
        target.chmod(0o755)


def _copy_tree(source: Path, target: Path) -> None:
    """Links stay links, and sockets and pipes are left behind."""
    shutil.copytree(source, target, symlinks=True, copy_function=lambda a, b: Path(a).is_file() and shutil.copy2(a, b))
