"""The rubric author's shell commands, which pass by their exit status."""

import re
import shutil
import subprocess
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, Field

from gta_grader.checks.code.execution import Execution, Step, last_output
from gta_grader.checks.fields import Text, one_or_more
from gta_grader.model import CannotGrade
from gta_grader.runtime.sandbox import SEARCH_PATH, Outcome

_SHELL = shutil.which("bash", path=SEARCH_PATH) or "sh"
# The shell's own name, which tells its complaints from those of the agent's scripts.
_NAME = "check"
# Bash then reports a missing program even where the command discards its errors.
_REPORT = f'exec 9>&2; command_not_found_handle() {{ echo "{_NAME}: $1: command not found" >&9; return 127; }}; '
_NOT_FOUND = re.compile(
    rf"^{_NAME}: (?:(?:line )?\d+: )?(?:exec: )?([\w.+-]+): (?:command )?not found$"
    r"|^(?:env:|xargs:|nice:|(?:timeout|nohup): failed to run command) ['‘]?([\w.+-]+)['’]?: No such file",
    re.MULTILINE,
)


def _parses(script: str) -> str:
    parsed = subprocess.run([_SHELL, "-n", "-c", script], env={}, capture_output=True, text=True, check=False)
    if parsed.returncode:
        raise ValueError(f"is not valid shell: {parsed.stderr.strip().splitlines()[0]}")
    return script


class Command(Execution):
    scripts: Annotated[list[Annotated[Text, AfterValidator(_parses)]], one_or_more, Field(alias="run", min_length=1)]

    def steps(self) -> list[Step]:
        return [
            Step(f"`{script}`", [_SHELL, "-c", _REPORT + script, _NAME], partial(_assess, script))
            for script in self.scripts
        ]


def _assess(script: str, outcome: Outcome) -> tuple[float, str]:
    # The agent's code can print these complaints too, so each is confirmed.
    words = re.findall(r"[\w./+-]+", script)
    for program in map("".join, _NOT_FOUND.findall(outcome.stderr)):
        if program in words and not shutil.which(program, path=SEARCH_PATH):
            raise CannotGrade(f"the command needs {program}, which is not in {SEARCH_PATH}")
    return (0, last_output(outcome)) if outcome.status else (1, "")
