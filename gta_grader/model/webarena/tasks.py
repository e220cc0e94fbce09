"""What a task says of its sites: where it starts, what is to be read, and whether it may change them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gta_grader.model.submission import Submission
from gta_grader.model.task import Checkpoint, Task
from gta_grader.model.webarena.state import Ending
from gta_grader.model.webarena.targets import Target

SCORING = "webarena"
STRING_MATCH, URL_MATCH, PROGRAM_HTML = "string_match", "url_match", "program_html"
OR = " |OR| "
IMPOSSIBLE = "N/A"
# The tag of a task that changes a site although it inspects no page.
CHANGES = "require_reset"

_AND = "|AND|"
_GIVES_UP = re.compile(r"[\W_]*n/a[\W_]*", re.IGNORECASE)


def start_urls(task: Task) -> list[str]:
    return [url.strip() for urls in task.start_url for url in urls.split(_AND)]


def ending_of(submission: Submission) -> Ending:
    return replace(submission.ending, answer=submission.final_message)


def checks_of(task: Task, *types: str) -> Iterator[tuple[Checkpoint, dict[str, Any]]]:
    return ((leaf, leaf.check) for leaf, _ in task.walk() if leaf.check and leaf.check["type"] in types)


def is_live(task: Task) -> bool:
    return task.scoring == SCORING or bool(task.start_url) or any(checks_of(task, URL_MATCH, PROGRAM_HTML))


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
    answer = submission.final_message if submission and not submission.ending.early_exit else ""
    has_reason = bool(answer.strip()) and not gives_up(answer)

    def pruned(group: Checkpoint) -> Checkpoint:
        if group.combine != "any" or not any(map(wants_giving_up, group.checkpoints)):
            return group
        kept = tuple(one for one in group.checkpoints if wants_giving_up(one) != has_reason)
        return replace(group, checkpoints=kept or group.checkpoints)

    return replace(task, checkpoints=tuple(map(pruned, task.checkpoints)))
