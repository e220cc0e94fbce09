"""PinchBench's task files: front matter, a prompt, a judge's rubric with levels, and a Python grader."""

import re
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from gta_grader.model import FULL_MARKS
from gta_grader.suites.data_file import DataFile, Route
from gta_grader.suites.importers.entry import Entry, Shape
from gta_grader.suites.importers.markdown_lines import BULLET, Line, front_matter, lines_of, text_of
from gta_grader.suites.importers.trees import Data, add_imported, not_imported, yes_or_no
from gta_grader.suites.importers.workspace import assets_of, folder_with
from gta_grader.suites.suite import Suite

_CRITERION = re.compile(r"Criterion\s*+\d*\s*[:.-]\s*(.*)", re.IGNORECASE)
_WEIGHT = re.compile(r"\(Weight:?\s*(\d+(?:\.\d+)?)\s*%?\)", re.IGNORECASE)
_LEVEL = re.compile(r"\*\*Score (1(?:\.0+)?|0(?:\.\d+)?)(?:\*\*:|:\*\*)")


class _File(Shape):
    source: str = ""
    dest: str = ""
    path: str = ""
    content: str | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (self.source if self.content is None else self.path):
            raise ValueError("give `source` and `dest`, or `path` and `content`")
        return self


class _Weights(Shape):
    automated: float = Field(default=0.5, ge=0)
    llm_judge: float = Field(default=0.5, ge=0)


class _Session(Shape):
    prompt: str


class _Header(Shape):
    id: str
    category: str = ""
    grading_type: Literal["automated", "llm_judge", "hybrid"] = "automated"
    grading_weights: _Weights = _Weights()
    workspace_files: tuple[_File, ...] = ()
    sessions: tuple[_Session | str, ...] = ()


def recognises(text: str) -> bool:
    header = front_matter(text)
    return bool(header and re.search(r"(?m)^id:", header[1]) and re.search(r"(?mi)^## +Prompt\s*$", text))


def read(path: Path, text: str, suite: Suite) -> None:
    header = front_matter(text)
    assert header
    file = DataFile(path, header[1], first_line=text.count("\n", 0, header.start(1)) + 1)
    Entry(file, (), file.data, suite).read_with(_Task(text).read)


class _Task:
    def __init__(self, text: str) -> None:
        self._sections = {title.text.casefold(): lines for title, lines in _split(list(lines_of(text)), level=2)}
        self._omitted: list[str] = []
        self._line_of: dict[str, int] = {}

    def read(self, entry: Entry) -> None:
        header, assets = entry.parse(_Header), assets_of(entry.file.path)
        files = {
            one.path or one.dest or one.source: assets / one.source if one.content is None else one.content
            for one in header.workspace_files
        }
        turns = [(one if isinstance(one, str) else one.prompt).strip() for one in header.sessions]
        if turns:
            self._omitted.append("the breaks between sessions, whose prompts are joined into one goal")
        task = {
            "id": header.id,
            "goal": "\n\n".join(turns) or text_of(self._section("prompt")),
            "inputs": list(files),
            "tags": [header.category] if header.category else [],
            "scoring": "pinchbench",
            "checkpoints": self._checkpoints(header),
        }

        def where(route: Route) -> str:
            part: Data = task
            for key, index in zip(route[::2], route[1::2], strict=False):
                part = part["checkpoints"][index] if key == "checkpoints" else part
            if part is not task and part["id"] in self._line_of:
                return f"{entry.file.path}:{self._line_of[part['id']]}"
            return entry.file.where(("workspace_files", *route[1:]) if route[:1] == ("inputs",) else ())

        add_imported(entry.suite, task, folder_with(files, assets), where, self._omitted)

    def _section(self, title: str) -> list[Line]:
        return self._sections.get(title, [])

    def _checkpoints(self, header: _Header) -> list[Data]:
        if header.grading_type == "llm_judge":
            return self._judged()
        self._omitted.append("the Python grader under Automated Checks; its share of the score stays ungraded")
        automated = not_imported("automated", "the Python grader")
        if header.grading_type == "automated":
            # They say what the Python grader tests, but PinchBench gives them no weight.
            return [automated, *(leaf | {"weight": 0} for leaf in self._checklist())]
        weights = header.grading_weights
        judged = {"id": "llm_judge", "weight": weights.llm_judge, "checkpoints": self._judged()}
        return [automated | {"weight": weights.automated}, judged]

    def _judged(self) -> list[Data]:
        rubric, checklist = self._criteria(), self._checklist()
        if rubric and checklist:
            self._omitted.append("the Grading Criteria list, which PinchBench does not score beside a judge's rubric")
        expected = text_of(self._section("expected behavior"))
        return [leaf | {"reference": expected or None} for leaf in rubric or checklist]

    def _criteria(self) -> list[Data]:
        lines = self._section("llm judge rubric")
        parts = [(title, body) for title, body in _split(lines, level=3) if _is_criterion(title.text)]
        weights = [_WEIGHT.search(title.text) for title, _ in parts]
        if not parts or (any(weights) and not all(weights)):  # Then only the judge can make sense of it.
            return [{"id": "rubric", "requirement": _on_our_scale(text_of(lines))}] if text_of(lines) else []
        if sum(1 + sum(bool(line.text.strip()) for line in body) for _, body in parts) < sum(
            bool(line.text.strip()) for line in lines
        ):
            self._omitted.append("the text of the judge's rubric that belongs to no criterion")
        leaves = []
        for number, ((title, body), weight) in enumerate(zip(parts, weights, strict=True), start=1):
            name = _CRITERION.sub(r"\1", _WEIGHT.sub("", title.text), count=1).strip()
            levels = _on_our_scale(text_of([line for line in body if line.text.strip()]))
            self._line_of[f"criterion-{number}"] = title.number
            leaves.append(
                {
                    "id": f"criterion-{number}",
                    "requirement": f"{name}\n{levels}".strip(),
                    "weight": float(weight[1]) if weight else 1,
                }
            )
        return leaves

    def _checklist(self) -> list[Data]:
        lines = [(line, BULLET.match(line.text)) for line in self._section("grading criteria") if not line.is_code]
        items = [(line.number, line.text[bullet.end() :]) for line, bullet in lines if bullet and bullet["box"]]
        self._line_of |= {f"item-{number}": line for number, (line, _) in enumerate(items, start=1)}
        return [yes_or_no(f"item-{number}", text) for number, (_, text) in enumerate(items, start=1)]


def _is_criterion(title: str) -> bool:
    return bool(_CRITERION.match(title) or _WEIGHT.search(title))


def _split(lines: list[Line], level: int) -> list[tuple[Line, list[Line]]]:
    """Each heading of this level, with the lines below it."""
    parts: list[tuple[Line, list[Line]]] = []
    for line in lines:
        if line.level == level:
            parts.append((line, []))
        elif parts:
            parts[-1][1].append(line)
    return parts


def _on_our_scale(rubric: str) -> str:
    return _LEVEL.sub(lambda level: f"Score {float(level[1]) * FULL_MARKS:g}:", rubric)
