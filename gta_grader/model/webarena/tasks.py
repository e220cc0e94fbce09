"""What a task says of its sites: where it starts, what is to be read, and whether it may change them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from gta_grader.model.errors import CannotGrade
from gta_grader.model.submission import Submission
from gta_grader.model.task import Checkpoint, Task
from gta_grader.model.webarena.state import early_exit
from gta_grader.model.webarena.targets import Target

SCORING = "webarena"
STRING_MATCH, URL_MATCH, PROGRAM_HTML = "string_match", "url_match", "program_html"
OR = " |OR| "
IMPOSSIBLE = "N/A"
# The tag of a task that changes a site although it inspects no page.
CHANGES = "require_reset"

_AND = "|AND|"
_START = re.compile(r"^[ \t]*Start( logged in)? at: *(\S.*)\s*\Z", re.IGNORECASE | re.MULTILINE)
_GIVES_UP = re.compile(r"[\W_]*n/a[\W_]*", re.IGNORECASE)


class Start(NamedTuple):
    """A goal whose last line may be `Start at: URL` or `Start logged in at: URL`, with a URL for each tab."""

    intent: str
    urls: tuple[str, ...] = ()
    needs_login: bool = False

    @classmethod
    def of(cls, goal: str) -> "Start":
        if not (line := _START.search(goal)):
            return cls(goal)
        return cls(goal[: line.start()].strip(), tuple(map(str.strip, line[2].split(_AND))), bool(line[1]))

    @property
    def goal(self) -> str:
        return f"{self.intent}\nStart{' logged in' * self.needs_login} at: {f' {_AND} '.join(self.urls)}"


def checks_of(task: Task, *types: str) -> Iterator[tuple[Checkpoint, dict[str, Any]]]:
    return ((leaf, leaf.check) for leaf, _ in task.walk() if leaf.check and leaf.check["type"] in types)


def is_live(task: Task) -> bool:
    return task.scoring == SCORING or any(checks_of(task, URL_MATCH, PROGRAM_HTML))


def targets_of(task: Task) -> list[Target]:
    return list(dict.fromkeys(Target.of(check) for _, check in checks_of(task, PROGRAM_HTML)))


def may_change_sites(task: Task) -> bool:
    """Many an impossible task asks for a change, which an agent may make in part."""
    return CHANGES in task.tags or bool(targets_of(task)) or is_impossible(task)


def gives_up(answer: str) -> bool:
    return bool(_GIVES_UP.fullmatch(answer))


def wants_giving_up(leaf: Checkpoint) -> bool:
    return bool(leaf.check and leaf.check["type"] == STRING_MATCH and leaf.check.get("exact_match") == IMPOSSIBLE)


def is_impossible(task: Task) -> bool:
    return any(wants_giving_up(leaf) for leaf, _ in task.walk())


def tree_for(task: Task, submission: Submission | None) -> Task:
    """An impossible task is passed by `N/A` or by the right reason. Only one of the two is graded."""
    if not is_impossible(task):
        return task
    has_reason = False
    if submission and submission.final_message.strip() and not gives_up(submission.final_message):
        with suppress(CannotGrade):  # The check then names the cause.
            has_reason = not early_exit(submission)

    def pruned(group: Checkpoint) -> Checkpoint:
        if group.combine != "any" or not any(map(wants_giving_up, group.checkpoints)):
            return group
        kept = tuple(one for one in group.checkpoints if wants_giving_up(one) != has_reason)
        return replace(group, checkpoints=kept or group.checkpoints)

    return replace(task, checkpoints=tuple(map(pruned, task.checkpoints)))
