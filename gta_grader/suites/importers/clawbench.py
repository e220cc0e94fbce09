"""The task files of OpenClaw's ClawBench, which its ShellBench repository uses too."""

import json
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from pydantic import ConfigDict

from gta_grader.checks.fields import files_under
from gta_grader.model.published.clawbench import COMPLETION
from gta_grader.suites.importers.entry import Entry, Shape
from gta_grader.suites.importers.trees import Data, not_imported
from gta_grader.suites.importers.workspace import assets_of, folder_with

# Its harness fills in values such as {port}, and some commands import the harness.
_NEEDS_THE_HARNESS = re.compile(r"(?<![$\\])\{[A-Za-z_]\w*\}|\b(claw|shell)bench\.")
_REPLY_FORMAT = re.compile(r"^[ \t]*Return JSON.*$", re.MULTILINE)


class _Assertion(Shape):
    """Keys beyond those that are declared make it one that cannot be carried over."""

    model_config = ConfigDict(extra="allow")


class _File(_Assertion):
    path: str
    exists: bool = True
    content_contains: tuple[str, ...] = ()
    content_not_contains: tuple[str, ...] = ()
    content_matches: str | None = None


class _Execution(_Assertion):
    name: str
    command: str
    cwd: str = "."
    timeout_seconds: int = 60


class _Completion(_Assertion):
    files: tuple[_File, ...] = ()
    execution_checks: tuple[_Execution, ...] = ()


class _Turn(Shape):
    message: str


class _User(Shape):
    turns: tuple[_Turn, ...] = ()


class _Phase(Shape):
    user: _User


class _Setup(Shape):
    asset_packs: tuple[str, ...] = ()
    workspace_files: tuple[str, ...] = ()
    background_services: tuple[object, ...] = ()


class _Judge(Shape):
    rubric: str


class _Task(Shape):
    id: str
    tier: str
    family: str
    setup: _Setup = _Setup()
    user: _User = _User()
    phases: tuple[_Phase, ...] = ()
    completion: _Completion = _Completion()
    judge: _Judge | None = None


def read(entry: Entry) -> None:
    given, assets = entry.parse(_Task), assets_of(entry.file.path)
    omitted = ["the trajectory and behavior scores, which ClawBench's code computes; they stay ungraded"]
    turns = [turn.message for user in [phase.user for phase in given.phases] or [given.user] for turn in user.turns]
    if len(turns) > 1:
        omitted.append("the timing of the user's turns, which are joined into one goal")
    if given.setup.background_services:
        omitted.append("the background services")
    files = dict(_workspace(given.setup, assets))
    task = {
        "id": given.id,
        "goal": "\n\n".join(turns),
        "inputs": list(files),
        "tags": [given.tier, given.family],
        "scoring": "clawbench",
        "checkpoints": _checkpoints(given, list(_assertions(given, files, omitted))),
    }
    entry.add(task, {"goal": "user", "inputs": "setup"}, omitted, folder_with(files, assets))


def _workspace(setup: _Setup, assets: Path) -> Iterator[tuple[str, Path]]:
    for pack in (assets / name for name in setup.asset_packs):
        if pack.is_dir():
            yield from ((file.relative_to(pack).as_posix(), file) for file in files_under(pack))
        else:
            yield pack.name, pack
    yield from ((name, assets / name) for name in setup.workspace_files)


def _checkpoints(given: _Task, assertions: list[Data]) -> list[Data]:
    completion, trajectory, behavior, judge = (20, 20, 10, 50) if given.judge and not assertions else (40, 30, 20, 10)
    parts = [
        {"id": COMPLETION, "requirement": "The task is completed.", "weight": completion, "checkpoints": assertions}
        if assertions
        else not_imported(COMPLETION, "the completion score of a task with no assertions", completion),
        not_imported("trajectory", "ClawBench's score for the use of tools", trajectory),
        not_imported("behavior", "ClawBench's score for plans, updates and safe commands", behavior),
    ]
    if given.judge:
        rubric = _REPLY_FORMAT.sub("", given.judge.rubric).strip()
        requirement = f"The work satisfies this rubric, whose 0 to 1 is 0 to 10 here.\n\n{rubric}"
        parts.append({"id": "judge", "requirement": requirement, "weight": judge})
    return parts


def _assertions(given: _Task, files: dict[str, Path], omitted: list[str]) -> Iterator[Data]:
    def left_out(name: str, what: str) -> Data:
        omitted.append(f"{what}; it stays ungraded")
        return not_imported(name, what)

    for number, file in enumerate(given.completion.files, start=1):
        # A file that is left as it was given is no deliverable, so our checks would not see it.
        if (
            file.model_extra
            or file.path in files
            or _NEEDS_THE_HARNESS.search(json.dumps(file.model_dump(), ensure_ascii=False))
        ):
            yield left_out(f"file-{number}", f"the assertion on {file.path}")
        else:
            yield _file_checkpoint(f"file-{number}", file)
    can_run = not given.setup.background_services and all(source.exists() for source in files.values())
    for number, run in enumerate(given.completion.execution_checks, start=1):
        if run.model_extra or not can_run or _NEEDS_THE_HARNESS.search(f"{run.cwd} {run.command}"):
            yield left_out(f"run-{number}", f"the execution check {run.name!r}")
        else:
            yield {"id": f"run-{number}", "requirement": run.name, "check": _command(run)}
    for kind, value in (given.completion.model_extra or {}).items():
        for number in range(1, 1 + (len(value) if isinstance(value, list) else value is not None)):
            yield left_out(f"{kind}-{number}", f"a `{kind}` assertion on OpenClaw's state")


def _command(run: _Execution) -> Data:
    enter = "" if run.cwd == "." else f'cd {shlex.quote(run.cwd)} || exit; PYTHONPATH="$PWD:$PYTHONPATH"; '
    return {"type": "command", "run": f'export PYTHONPATH="$PWD"; {enter}{run.command}', "seconds": run.timeout_seconds}


def _file_checkpoint(name: str, file: _File) -> Data:
    checks: list[Data] = [{"type": "file_count", "max": 0}]
    if file.exists:
        checks = [
            {"type": "file_exists"},
            *({"type": "regex", "pattern": re.escape(text)} for text in file.content_contains),
            *({"type": "absent", "pattern": re.escape(text)} for text in file.content_not_contains),
            *([{"type": "regex", "pattern": f"(?s){file.content_matches}"}] if file.content_matches else []),
        ]
    leaves = [
        {"id": f"{name}.{number}", "check": check | {"path": f"./{file.path}"}}
        for number, check in enumerate(checks, start=1)
    ]
    requirement = f"{file.path} {'is as required' if file.exists else 'does not exist'}."
    return {"id": name, "requirement": requirement, "combine": "all", "checkpoints": leaves}
