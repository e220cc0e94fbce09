"""What loading rubrics yields."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gta_grader.model import Checkpoint, Task
from gta_grader.suites.builder import build_task
from gta_grader.suites.data_file import Route
from gta_grader.suites.validation import Invalid

Locator = Callable[[Route], str]


@dataclass(slots=True)
class Suite:
    """Tasks by id, with all that was wrong or worth a warning on the way."""

    tasks: dict[str, Task] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # By task id: what `convert` writes above the task.
    comments: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # The files that hold the tasks or their answers, apart from those that a check names.
    sources: set[Path] = field(default_factory=set)
    # Places hold on to the parsed files, which grading has no use for.
    keep_places: bool = False
    _places: dict[str, tuple[Locator, dict[str, Route]]] = field(default_factory=dict)
    # For each remark: its warning's position and first wording, and how many more tasks it holds for.
    _remarks: dict[str, tuple[int, str, int]] = field(default_factory=dict)
    _remarked: set[tuple[str, str]] = field(default_factory=set)

    def add(
        self,
        data: object,
        folder: Path,
        where: Locator,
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
        elif self.keep_places:
            self._places[task.id] = (where, dict(_routes(task, ())))
        for index, name in enumerate(task.inputs):
            if not (folder / name).exists():
                self.warnings.append(f"{where(('inputs', index))}: the input {name} is absent; the judge is told so")

    def remark(self, task_id: str, text: str, where: Locator) -> None:
        """Says what an import changed or left out: one warning for all the tasks that it holds for."""
        if (task_id, text) in self._remarked:
            return
        self._remarked.add((task_id, text))
        self.comments[task_id].append(text)
        if text not in self._remarks:
            self.warnings.append(f"{where(())}: {text}")
            self._remarks[text] = (len(self.warnings) - 1, self.warnings[-1], 0)
            return
        position, first, others = self._remarks[text]
        self._remarks[text] = (position, first, others + 1)
        self.warnings[position] = f"{first} (also in {others + 1} more {'tasks' if others else 'task'})"

    def keep_first(self, count: int) -> None:
        """So many tasks of each folder."""
        seen: Counter[Path] = Counter()
        for task in list(self.tasks.values()):
            seen[task.folder] += 1
            if seen[task.folder] > count:
                del self.tasks[task.id]

    def where(self, task_id: str, checkpoint_id: str | None = None) -> str:
        """`file:line` of a task or a checkpoint. Needs `load_rubrics(paths, keep_places=True)`."""
        if not self.keep_places:
            raise ValueError("places were not kept; load the rubrics with keep_places=True")
        locate, routes = self._places[task_id]
        return locate(() if checkpoint_id is None else routes[checkpoint_id])


def _routes(group: Task | Checkpoint, route: Route) -> Iterator[tuple[str, Route]]:
    for index, child in enumerate(group.checkpoints):
        yield child.id, (*route, "checkpoints", index)
        yield from _routes(child, (*route, "checkpoints", index))
