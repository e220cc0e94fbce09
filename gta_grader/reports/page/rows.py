"""The results in chunks, each with a small index. The page opens on the indexes alone."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json

from gta_grader.grading.out_folder import OutFolder
from gta_grader.grading.outcome import fingerprint
from gta_grader.model import Task
from gta_grader.reports.page.blocks import Blocks
from gta_grader.runtime.secrets import redact

_CHUNK_BYTES = 250_000
_TITLE_LENGTH = 140
_GOAL_LENGTH = 20_000

# A line of the results. Plain data is read in a fifth of the time that a `TaskResult` takes.
Result = dict[str, Any]


class Line(NamedTuple):
    # From 0, through the first rounds and then the later ones.
    number: int
    offset: int
    text: bytes
    result: Result


def result_files(out: OutFolder) -> list[Path]:
    return [out.results, out.assisted] if out.assisted.exists() else [out.results]


def read_lines(out: OutFolder) -> Iterator[Line]:
    number = 0
    for path in result_files(out):
        offset = 0
        with path.open("rb") as lines:
            for text in lines:
                if not text.isspace():
                    yield Line(number, offset, text, from_json(text, cache_strings="keys"))
                    number += 1
                offset += len(text)


def suffix_of(name: str) -> str:
    stem, _, suffix = name.rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


class Rows:
    def __init__(self, indexes: Blocks, bulk: Blocks, tasks: Mapping[str, Task], *, are_as_graded: bool) -> None:
        self._indexes, self._bulk, self._tasks, self._are_as_graded = indexes, bulk, tasks, are_as_graded
        self._index: list[list[object]] = []
        self._lines: list[bytes] = []
        self._size = self._without_rubric = self.chunks = 0
        self._first_run: tuple[str, int] | None = None

    def add(self, line: Line) -> None:
        result = line.result
        rubric = self._rubric(result)
        self._first_run = self._first_run or (result["run"], result["trial"])
        # Every run has every task, so one run's rows can give all the titles.
        has_title = rubric and self._first_run == (result["run"], result["trial"])
        self._index.append(_row(result, rubric["goal"][:_TITLE_LENGTH] if has_title else ""))
        self._lines.append(b"[%s,%s]" % (to_json(rubric), line.text.strip()))
        self._size += len(self._lines[-1])
        if self._size >= _CHUNK_BYTES:
            self.finish()

    def finish(self) -> None:
        if self._lines:
            self._indexes.add(f"index-{self.chunks}", to_json(self._index), may_pack=False)
            self._bulk.add(f"results-{self.chunks}", b"\n".join(self._lines))
            self._index, self._lines, self._size, self.chunks = [], [], 0, self.chunks + 1

    def notes(self) -> list[str]:
        if not self._without_rubric:
            return []
        return [f"Goals are left out for {self._without_rubric:,} of the results, whose rubrics have moved or changed."]

    def _rubric(self, result: Result) -> dict[str, Any]:
        """What the page needs of the task and a result lacks."""
        task = self._tasks.get(result["task"])
        if task is None or not (self._are_as_graded or fingerprint(task) == result.get("rubric")):
            self._without_rubric += 1
            return {}
        # No checkpoint has an empty id, so that one stands for the task.
        combine = {"": task.combine} if task.combine != "mean" else {}
        groups = [one for one in task.checkpoints if one.checkpoints]
        for group in groups:
            groups += [one for one in group.checkpoints if one.checkpoints]
            if group.combine != "mean":
                combine[group.id] = group.combine
        goal = redact(task.goal)
        return {"goal": goal if len(goal) <= _GOAL_LENGTH else f"{goal[:_GOAL_LENGTH]}…", "combine": [*combine.items()]}


def _row(result: Result, title: str) -> list[object]:
    """In the order in which scripts/data.js reads it."""
    flags = {flag["kind"] for flag in result.get("flags", ())}
    if result.get("concerns"):
        flags.add("concern")
    for one in result["checkpoints"]:
        if one.get("flags"):
            flags.update(one["flags"])
        if one.get("overruled"):
            flags.add("overruled")
    baseline = result.get("shares", {}).get("do_nothing")
    return [
        result["run"],
        result["trial"],
        result.get("round", 1),
        result["task"],
        result["status"],
        *result["bounds"],
        result["success"],
        result.get("tags", ()),
        sorted({suffix_of(file["name"]) for file in result.get("files", ())}),
        sorted(flags),
        title,
        baseline and (10 * baseline["low"], 10 * baseline["high"]),
    ]
