"""GDPval's rows: a prompt, reference files and a flat list of criteria with points."""

import json

from gta_grader.suites.importers.entry import Entry, Shape
from gta_grader.suites.importers.trees import yes_or_no
from gta_grader.suites.validation import Fault, Invalid

_THEIR_KEYS: dict[str | int, str] = {"checkpoints": "rubric_json", "goal": "prompt", "inputs": "reference_files"}


class _Item(Shape):
    criterion: str
    score: float
    rubric_item_id: str | None = None
    required: bool | None = None


class _Row(Shape):
    task_id: str
    prompt: str
    sector: str = ""
    occupation: str = ""
    reference_files: tuple[str, ...] = ()
    rubric_json: list[_Item]


def read(entry: Entry) -> None:
    if isinstance(text := entry.data["rubric_json"], str):
        try:
            entry.data["rubric_json"] = json.loads(text)
        except ValueError as error:
            raise Invalid([Fault(("rubric_json",), f"rubric_json: {error}")]) from None
    row = entry.parse(_Row)
    task = {
        "id": row.task_id,
        "goal": row.prompt,
        "inputs": row.reference_files,
        "tags": [tag for tag in (row.sector, row.occupation) if tag.strip()],
        "scoring": "gdpval",
        "checkpoints": [
            yes_or_no(item.rubric_item_id or number, item.criterion, item.score)
            for number, item in enumerate(row.rubric_json, start=1)
        ],
    }
    is_marked = any(item.required for item in row.rubric_json)
    omitted = ["the mark `required`, for which GDPval gives no rule"] if is_marked else []
    # The data set keeps its rows in `data/`, beside `reference_files/`.
    folder = entry.file.path.parent
    is_beside = not (folder / "reference_files").is_dir() and (folder / "../reference_files").is_dir()
    entry.add(task, _THEIR_KEYS, omitted, folder / ".." if is_beside else folder)
