"""Steps that worked for other goals, which the user supplies, and the choice of those that bear on a page."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from gta_grader.evidence.decoding import decode
from gta_grader.judges.retrieval import Index
from gta_grader.model import InputError
from gta_grader.model.search import Search
from gta_grader.web.browsing.addresses import is_within
from gta_grader.web.browsing.terms import Sight, Sites


class Example(BaseModel, frozen=True):
    goal: str
    reason: str
    action: str
    element: str = ""
    url: str = ""


def read_examples(path: Path) -> list[Example]:
    """A JSON object a line. Raises InputError."""
    try:
        lines = decode(path.read_bytes()).split("\n")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    examples = []
    for number, line in enumerate(lines, start=1):
        try:
            examples += [Example.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"{path}:{number}: {'.'.join(map(str, first['loc'])) or 'step'}: {first['msg']}") from None
    return examples


def examples_in(search: Search) -> list[Example]:
    """The steps on the way to where it ended."""
    branches = {branch.id: branch for branch in search.branches}
    steps = (branches[number] for number in search.path[1:])
    return [
        Example(goal=search.goal, reason=one.reason, action=one.action, element=one.element, url=one.url)
        for one in steps
        if not one.error
    ]


class Examples:
    """For one task. Steps for its own goal are left out, since they would give away the answer."""

    def __init__(self, examples: Sequence[Example], goal: str, sites: Sites) -> None:
        own = " ".join(goal.casefold().split())
        others = [one for one in examples if " ".join(one.goal.casefold().split()) != own]
        self._goal = goal
        self._examples = [one for one in others if is_within(sites, one.url)] or others
        self._index = Index([f"{one.goal} {one.reason} {one.element}" for one in self._examples])

    def nearest(self, sight: Sight, count: int) -> list[Example]:
        query = f"{self._goal} {sight.tabs[sight.active].title}"
        return [self._examples[position] for position in self._index.rank(query, count)]
