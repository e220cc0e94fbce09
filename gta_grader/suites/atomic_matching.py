"""Tells which GTA-Atomic task a record answers. Records hold no id, and some tasks share their question."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gta_grader.model import Task
from gta_grader.model.atomic.reference import reference_calls
from gta_grader.model.atomic.steps import base_name
from gta_grader.suites.atomic_steps import flattened, gold_calls, signature
from gta_grader.suites.goal_index import GoalIndex, one_line
from gta_grader.traces.values import Record, mapping

_FILE_NAME = re.compile(r"[\w.-]*\w")


class Match(NamedTuple):
    task: Task | None
    # Its content left several tasks open.
    is_unclear: bool = False


class Matcher:
    def __init__(self, tasks: Collection[Task]) -> None:
        self._places = {task.id: place for place, task in enumerate(tasks)}
        # Under None stand all the tasks, for a record that gives no question.
        self._by_question: dict[str | None, list[Task]] = defaultdict(list)
        self._by_calls: dict[tuple[str | None, ...], list[Task]] = defaultdict(list)
        for task in tasks:
            calls = signature(reference_calls(task))
            for question in (one_line(task.goal), None):
                self._by_question[question].append(task)
                self._by_calls[question, *calls].append(task)
        self._questions = GoalIndex(filter(None, self._by_question))

    def match(self, records: dict[str, object], start: int) -> dict[str, Match]:
        """For each key of one file. `start` is how many records the shards before it hold."""
        options = {key: self._options(mapping(record)) for key, record in records.items()}
        numbers = {key: int(key) for key in records if key.isdecimal() and len(key) < 10}
        # A key is a position, which is believed only if every record that can be told by content is in its place.
        shifts = {self._places[options[key][0].id] - numbers[key] for key in numbers if len(options[key]) == 1}
        shifts = shifts or {start if "0" in records else 0}
        shift = shifts.pop() if len(shifts) == 1 else None
        matches = {}
        for key, tasks in options.items():
            if len(tasks) > 1:
                place = numbers[key] + shift if key in numbers and shift is not None else None
                matches[key] = Match(next((task for task in tasks if self._places[task.id] == place), None), True)
            else:
                matches[key] = Match(tasks[0] if tasks else None)
        return matches

    def _options(self, record: Record) -> list[Task]:
        """By the question, then by the record's copy of the reference calls, then by the images that it names."""
        question = self._question(record)
        tasks = self._by_question.get(question, [])
        if gold := gold_calls(record):
            if same := self._by_calls.get((question, *signature(gold))):
                return same
            # The dataset may be of another edition. The same question about other images is another task.
            names = _file_names([call.arguments.get("image") for call in gold])
            return _naming(tasks, names) if names else tasks
        if question and len(tasks) > 1:
            return _naming(tasks, _file_names([record.get("origin_prompt"), record.get("prediction")])) or tasks
        return tasks

    def _question(self, record: Record) -> str | None:
        """None if the record gives none, and empty if it is no task's."""
        prompts = (one if isinstance(one, str) else _from_user(one) for one in flattened(record.get("origin_prompt")))
        texts = list(dict.fromkeys(one_line(text) for text in prompts if text))
        if not texts:
            return None
        if question := next((text for text in texts if text in self._by_question), None):
            return question
        # A list of tools or files may stand before the question.
        within = (goal for text in texts for goal in self._questions.within(text) if text.endswith(f" {goal}"))
        return max(within, key=len, default="")


def _from_user(message: object) -> str:
    text = mapping(message).get("content")
    return text if isinstance(text, str) and mapping(message).get("role") == "user" else ""


def _file_names(values: list[object]) -> set[str]:
    return {word for word in _FILE_NAME.findall(json.dumps(values, ensure_ascii=False)) if "." in word}


def _naming(tasks: Sequence[Task], names: set[str]) -> list[Task]:
    return [task for task in tasks if names.intersection(map(base_name, task.inputs))]
