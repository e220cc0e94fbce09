"""Any program as an agent: the message is its standard input, and its standard output is the final message."""

import hashlib
import os
import re
import shlex
import shutil
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from gta_grader.evidence.inputs import results_test
from gta_grader.harnesses.agent import TIMED_OUT, Agent, Attempt, CannotRun, Options, Turn
from gta_grader.model import InputError, Task
from gta_grader.model.task import Text

# A shell's word, with the redirection that makes it a file to write.
_WORD = re.compile(r"""(?P<target>>\s*)?(?P<option>--[\w-]+=)?(?P<word>(?:[^\s'"<>|&;()]|'[^']*'|"[^"]*")+)""")
_NOT_STARTED = (126, 127)
# How Python, Node and shells say that a script or a module is not there, or that the command is mistyped.
_NOT_FOUND = re.compile(
    r"(?:No module named |: can't open file |^sh: \d+: (?:cannot open|Can't open|Syntax error)).*\s*\Z"
    r"|^Error.*: Cannot find (?:module|package) ",
    re.MULTILINE,
)
_LONGEST_HASHED = 10_000_000


class CommandOptions(Options):
    command: Text
    # For the rounds after the first.
    feedback_command: Text | None = None
    # Where it writes a trace: on standard output, in place of the final message, or to the file $GTA_TRACE.
    trace: Literal["stdout", "file"] | None = None
    # Statuses that mean "not my fault". 75 is EX_TEMPFAIL of sysexits.h.
    retry_exits: tuple[int, ...] = (75,)


class Command(Agent):
    options_type = CommandOptions
    options: CommandOptions

    def prepare(self, tasks: Sequence[Task], rubrics: Sequence[Path]) -> None:
        self._inputs = {Path(name) for task in tasks for name in task.inputs}
        self._files: list[Path] = []
        self._programs: list[Path] = []
        self._has_module, self._rubrics = False, {path.resolve() for path in rubrics}
        first, later = self.options.command, self.options.feedback_command
        self._lines = [_WORD.sub(self._located, line) for line in (first, later or first)]

    def files(self) -> Sequence[Path]:
        return self._files

    def programs(self) -> Sequence[Path]:
        return self._programs

    def fingerprint(self) -> str:
        # An installed program may be updated, but one in the project's own `bin` is the agent.
        own = [path for path in self._programs if path.is_relative_to(Path.cwd()) and not path.is_symlink()]
        return " ".join(_mark(file) for path in (*self._files, *own) for file in self._contents(path))

    def _contents(self, path: Path) -> list[Path]:
        """A folder that also holds the rubrics or results changes with them, and not with the agent."""
        if not path.is_dir():
            return [path]
        if any(one.is_relative_to(path.resolve()) for one in self._rubrics):
            return []
        is_result = results_test(Path.cwd())
        files = (one for one in sorted(path.resolve().rglob("*")) if one.is_file() and not is_result(one))
        return [one for one in files if not re.search(r"/(\.|__pycache__)", str(one).removeprefix(str(path.resolve())))]

    async def turn(self, attempt: Attempt, message: str) -> Turn:
        goal, trace = attempt.home / "goal.txt", attempt.home / "trace.jsonl"
        if attempt.round == 1:
            goal.write_text(message, encoding="utf-8")
        variables = attempt.variables | {
            "GTA_TASK": attempt.task.id,
            "GTA_TRIAL": str(attempt.trial),
            "GTA_ROUND": str(attempt.round),
            "GTA_GOAL_FILE": str(goal),
            "GTA_SESSION": str(uuid.uuid5(uuid.NAMESPACE_URL, attempt.workspace.as_uri())),
            "GTA_MODEL": self.options.model or "",
            "GTA_BASE_URL": self.options.base_url or "",
            "GTA_TRACE": str(trace) if self.options.trace == "file" else os.devnull,
        }
        if self._has_module:
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path.cwd()), variables.get("PYTHONPATH")]))
        line = self._lines[attempt.round > 1]
        status, stdout, stderr, limit = await attempt.launch(["sh", "-c", line], message.encode(), variables=variables)
        is_not_found = status in _NOT_STARTED or (status and _NOT_FOUND.search(stderr[-4_000:]))
        has_not_started = is_not_found and not stdout.strip() and _is_untouched(attempt)
        if not limit and (has_not_started or status in self.options.retry_exits):
            said = stderr.replace(f"{attempt.workspace}/", "").strip()  # So that all tasks give one cause.
            raise CannotRun(f"exit {status}: {said[-300:]}".removesuffix(": "))
        ending = status if not limit else TIMED_OUT if limit.endswith(" s") else f"passed the limit of {limit}"
        turn = Turn(final=stdout, exit=ending, log=stderr)
        if self.options.trace == "stdout":
            return _with_trace(turn, attempt.notes / "trace.jsonl", is_cut=bool(limit))
        return replace(turn, records={trace.name: trace}) if self.options.trace and trace.is_file() else turn

    def _located(self, found: re.Match[str]) -> str:
        """The command starts in the workspace, so a word that names one of the user's own files gets its full path."""
        try:
            (word,) = shlex.split(found["word"])
        except ValueError:
            return found[0]
        path = Path(os.path.expanduser(word))  # noqa: PTH111
        if found["target"] or path in self._inputs or path.parts[:2] in (("/", "proc"), ("/", "sys")):
            return found[0]
        if found.string[: found.start()].endswith("-m "):
            module = Path(word.replace(".", "/")).absolute()
            ours = [one for one in (Path(f"{module}.py"), module / "__main__.py") if os.path.isfile(one)]  # noqa: PTH113
            self._files += ours
            self._has_module |= bool(ours)
        elif os.path.isfile(path) or (path.name and word.startswith("./") and os.path.isdir(path)):  # noqa: PTH112, PTH113
            path = Path(os.path.normpath(path.absolute()))
            is_installed = path.parent.name == "bin" and os.access(path, os.X_OK)
            (self._programs if is_installed else self._files).append(path)
            return (found["option"] or "") + shlex.quote(str(path))
        elif "/" not in word and (program := shutil.which(word)):
            self._programs.append(Path(program).absolute())
        return found[0]


def name_of(command: str) -> str:
    """Its script's name, or else its program's."""
    words = [found["word"].strip("'\"") for found in _WORD.finditer(command) if not found["target"]]
    words = [word for word in words if not re.match(r"\w+=", word)] or ["command"]
    script = next((word for word in words if re.fullmatch(r"\S+\.(py|sh|js|mjs|ts|rb|pl)", word)), None)
    module = words[2] if words[1:2] == ["-m"] and len(words) > 2 else None
    return re.sub(r"[^\w.-]", "", module or Path(script or words[0]).stem).strip(".") or "command"


def _mark(file: Path) -> str:
    if (status := file.stat()).st_size > _LONGEST_HASHED or not os.access(file, os.R_OK):
        return f"{status.st_size}@{status.st_mtime_ns}"
    return hashlib.sha256(file.read_bytes()).hexdigest()


def _is_untouched(attempt: Attempt) -> bool:
    """A script that made something before a command of its own was not found has started, and is graded."""
    began = attempt.notes.stat().st_ctime_ns
    return not any(path.lstat().st_ctime_ns > began for path in attempt.workspace.rglob("*"))


def _with_trace(turn: Turn, whole: Path, *, is_cut: bool) -> Turn:
    """`is_cut` if a limit ended the agent, which is its own failure whatever the output looks like."""
    from gta_grader.traces.reading import read_trace

    latest = whole.with_name("turn.jsonl")
    latest.write_text(turn.final, encoding="utf-8")
    try:
        trace = read_trace(latest)
    except InputError as error:
        if is_cut:
            return replace(turn, final="")
        raise CannotRun(f"its output is no trace (exit {turn.exit}): {turn.log.strip()[-300:] or error}") from None
    if trace.failure and not (trace.calls or trace.final or is_cut):
        raise CannotRun(f"it failed before its first step: {trace.failure}")
    with whole.open("a", encoding="utf-8") as file:
        # A last line that was cut short would be damage once the next round follows it.
        file.write(turn.final[: turn.final.rfind("\n") + 1] if is_cut else f"{turn.final.rstrip()}\n")
    return replace(turn, final=trace.final or "", records={whole.name: whole})
