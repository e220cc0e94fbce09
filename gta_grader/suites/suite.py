"""What loading rubrics yields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from gta_grader.model import Task
from gta_grader.suites.builder import build_task
from gta_grader.suites.data_file import Route
from gta_grader.suites.validation import Invalid


@dataclass(slots=True)
class Suite:
    """Tasks by id, with all that was wrong or worth a warning on the way."""

    tasks: dict[str, Task] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(
        self,
        data: object,
        folder: Path,
        where: Callable[[Route], str],
        spelling: Callable[[Route], str | None] = lambda _: None,
    ) -> None:
        """`data` is a task in the native shape, and `where` gives `file:line` for a route into it."""
        try:
            task = build_task(data, folder, spelling)
        except Invalid as invalid:
            self.problems += [f"{where(fault.route)}: {fault.message}" for fault in invalid.faults]
            return
        if self.tasks.setdefault(task.id, task) is not task:
            self.problems.append(f"{where(('id',))}: the task id {task.id!r} is used twice")
        for index, name in enumerate(task.inputs):
            if not (folder / name).exists():
                self.warnings.append(f"{where(('inputs', index))}: the input {name} is absent; the judge is told so")
