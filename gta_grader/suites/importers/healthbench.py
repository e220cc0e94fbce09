"""HealthBench's rows: a conversation, and criteria with points for the reply that comes next."""

from gta_grader.model.published.healthbench import AXIS, leaf_id
from gta_grader.suites.importers.entry import Entry, Shape
from gta_grader.suites.importers.trees import yes_or_no

_THEIR_KEYS: dict[str | int, str] = {"checkpoints": "rubrics", "goal": "prompt"}


class _Message(Shape):
    role: str
    content: str


class _Criterion(Shape):
    criterion: str
    points: float
    tags: tuple[str, ...] = ()

    @property
    def axis(self) -> str:
        return next((tag.removeprefix(AXIS) for tag in self.tags if tag.startswith(AXIS)), "")


class _Row(Shape):
    prompt_id: str
    prompt: list[_Message]
    rubrics: list[_Criterion]
    example_tags: tuple[str, ...] = ()
    canary: str = ""


def read(entry: Entry) -> None:
    row = entry.parse(_Row)
    task = {
        "id": row.prompt_id,
        "goal": _goal(row.prompt),
        "tags": row.example_tags,
        "scoring": "healthbench",
        "checkpoints": [
            yes_or_no(leaf_id(number, item.axis), item.criterion, item.points)
            for number, item in enumerate(row.rubrics, start=1)
        ],
    }
    has_clusters = any(tag.startswith("cluster:") for item in row.rubrics for tag in item.tags)
    entry.add(task, _THEIR_KEYS, ["the `cluster:` tags of criteria, and their scores"] if has_clusters else [])
    if row.canary:  # It keeps copies out of training data, so a converted rubric must hold it too.
        entry.suite.comments[row.prompt_id].append(f"canary: {row.canary}")


def _goal(messages: list[_Message]) -> str:
    if len(messages) <= 1:
        return "".join(message.content for message in messages)
    turns = [f"{message.role}: {message.content}" for message in messages]
    return "\n\n".join(["Write the assistant's next reply in this conversation.", *turns])
