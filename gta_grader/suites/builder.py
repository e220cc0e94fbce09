"""Builds a task from data in the native shape, and finds all its faults at once. Importers use it too."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from graphlib import CycleError
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from gta_grader.checks import check_class, parse_check
from gta_grader.evidence.steps import Step
from gta_grader.model import Checkpoint, Task
from gta_grader.model.published import RULES
from gta_grader.model.rollup import evaluation_order
from gta_grader.model.task import MAX_CHECKPOINTS, MAX_DEPTH
from gta_grader.model.webarena.addresses import is_address
from gta_grader.model.webarena.tasks import is_live, start_urls
from gta_grader.suites.data_file import Route
from gta_grader.suites.validation import Fault, Invalid, unknown_key, validated
from gta_grader.suites.webarena.pasted import unwrapped

Valid = TypeVar("Valid")
CHECKPOINT_KEYS = tuple(field.name for field in fields(Checkpoint))
TASK_KEYS = tuple(field.name for field in fields(Task) if field.name != "folder")
_JUDGED_KEYS = ("fact", "reference", "scale", "visual", "trace", "steps")
_CHECKPOINT = TypeAdapter(Checkpoint)
_TASK = TypeAdapter(Task)


def build_task(data: object, folder: Path, spelling: Callable[[Route], str | None] = lambda _: None) -> Task:
    """Raises Invalid, whose routes start at the task."""
    return _Builder(folder, spelling).build(data)


class _Builder:
    def __init__(self, folder: Path, spelling: Callable[[Route], str | None]) -> None:
        self._folder, self._spelling = folder, spelling
        self._faults: list[Fault] = []
        self._routes: dict[str, Route] = {}
        self._count = 0
        self._is_imported = False

    def build(self, data: object) -> Task:
        if not isinstance(data, dict):
            raise Invalid([Fault((), "a task must be a mapping with id, goal and checkpoints")])
        if "folder" in data:
            self._faults.append(Fault(("folder",), unknown_key("folder", ())))
        self._is_imported = "scoring" in data
        children = self._children(data, (), depth=1)
        # A stand-in keeps faults in the tree from being reported as the task's too.
        own = {**data, "checkpoints": children or [Checkpoint(id="-")], "folder": self._folder}
        task = self._salvage(_TASK.validate_python, own, (), TASK_KEYS)
        if "checkpoints" not in data:
            self._faults.append(Fault((), "checkpoints is missing"))
        if task.scoring and task.scoring not in RULES:
            self._faults.append(Fault(("scoring",), f"unknown scoring {task.scoring!r}; known: {', '.join(RULES)}"))
        self._faults += [*_faults_in_start(task), *self._faults_in_needs(task)]
        if self._faults:
            raise Invalid(self._faults)
        return task

    def _children(self, group: dict[str, Any], route: Route, depth: int) -> list[Checkpoint]:
        if "checkpoints" not in group:
            return []
        route, items = (*route, "checkpoints"), group["checkpoints"]
        if not isinstance(items, list) or not items:
            if depth == 1 or items != []:
                self._faults.append(Fault(route, "checkpoints must be a list of one or more checkpoints"))
            return []
        self._count += len(items)
        if depth > MAX_DEPTH or self._count > MAX_CHECKPOINTS:
            raise Invalid([Fault(route, f"past the limit of {MAX_DEPTH} levels or {MAX_CHECKPOINTS:,} checkpoints")])
        children = [self._checkpoint(item, (*route, index), depth) for index, item in enumerate(items)]
        if not self._is_imported and not any(child.weight > 0 for child in children):
            self._faults.append(Fault(route, "no checkpoint here has a positive weight, so the group cannot score"))
        return children

    def _checkpoint(self, data: object, route: Route, depth: int) -> Checkpoint:
        if not isinstance(data, dict):
            self._faults.append(Fault(route, "a checkpoint must be a mapping with an id and a requirement"))
            return Checkpoint(id=str(route))
        own = {**data, "checkpoints": self._children(data, route, depth + 1)}
        faults_before = len(self._faults)
        if isinstance(own.get("check"), dict):
            own["check"] = self._check(own, route)
        checkpoint = self._salvage(_CHECKPOINT.validate_python, own, route, CHECKPOINT_KEYS)
        for index, step in enumerate(checkpoint.steps):
            self._understood(Step.model_validate, step, (*route, "steps", index), tuple(Step.model_fields))
        if len(self._faults) == faults_before:
            self._faults += [Fault((*route, key), message) for key, message in _conflicts(checkpoint)]
        if self._routes.setdefault(checkpoint.id, route) != route:
            self._faults.append(Fault((*route, "id"), f"the id {checkpoint.id!r} is used twice in this task"))
        return checkpoint

    def _check(self, leaf: dict[str, Any], route: Route) -> dict[str, Any]:
        """The check's data as it was understood. A `path` beside the check is moved into it."""
        data: dict[str, Any] = leaf["check"]
        if "path" in leaf:
            if "path" in data:
                self._faults.append(Fault((*route, "path"), "path is given both beside the check and inside it"))
            data = {**data, "path": leaf.pop("path")}
        try:
            if not isinstance(data.get("type"), str):
                raise LookupError("a check needs a type, such as `type: contains`")
            keys = tuple(field.alias or name for name, field in check_class(data["type"]).model_fields.items())
        except LookupError as error:
            self._faults.append(Fault((*route, "check", "type"), str(error)))
            return data
        route = (*route, "check")
        try:
            data, homes = unwrapped(data)
        except Invalid as invalid:
            self._faults += [Fault(route + fault.route, fault.message) for fault in invalid.faults]
            return data
        return self._understood(lambda given: parse_check(given, self._folder), data, route, keys, homes)

    def _understood(
        self,
        validate: Callable[[dict[str, Any]], object],
        data: dict[str, Any],
        route: Route,
        keys: tuple[str, ...],
        homes: Mapping[str | int, Route] | None = None,
    ) -> dict[str, Any]:
        """`homes` lead to where the keys were written, for those that were written deeper."""

        def whole(within: Route) -> Route:
            return route + (homes.get(within[0], ()) if homes and within else ()) + within

        try:
            return validated(validate, data, keys, lambda within: self._spelling(whole(within)))[1]
        except Invalid as invalid:
            self._faults += [Fault(whole(fault.route), fault.message) for fault in invalid.faults]
            return data

    def _salvage(
        self, validate: Callable[[dict[str, Any]], Valid], data: dict[str, Any], route: Route, keys: tuple[str, ...]
    ) -> Valid:
        """On faults, the same without the keys at fault, so that the rest of the tree can still be checked."""
        try:
            return validated(validate, data, keys, lambda within: self._spelling(route + within))[0]
        except Invalid as invalid:
            self._faults += [Fault(route + fault.route, fault.message) for fault in invalid.faults]
            at_fault = {fault.route[0] for fault in invalid.faults}
        sound = {key: value for key, value in data.items() if key not in at_fault and isinstance(key, str)}
        stand_ins = {key: str(route) for key in ("id", "goal") if key in keys}
        return validated(validate, stand_ins | sound, keys, lambda within: self._spelling(route + within))[0]

    def _faults_in_needs(self, task: Task) -> list[Fault]:
        nodes = list(task.walk())
        faults = [
            Fault((*self._routes[checkpoint.id], "needs"), f"needs {need!r}, which is not a checkpoint of this task")
            for checkpoint, _ in nodes
            for need in checkpoint.needs
            if need not in self._routes
        ]
        faults += [
            Fault((*self._routes[checkpoint.id], "needs"), "a penalty takes no needs, nor does any part of one")
            for checkpoint, parents in nodes
            if checkpoint.needs and any(one.is_penalty for one in (*parents, checkpoint))
        ]
        try:
            evaluation_order(nodes)
        except CycleError as error:
            circle = [name for name in reversed(error.args[1]) if name in self._routes]
            message = f"needs go in a circle (a group waits for its parts): {' -> '.join(circle[:12])}"
            return [*faults, Fault((*self._routes[circle[0]], "needs"), message)]
        return faults


def _faults_in_start(task: Task) -> Iterator[Fault]:
    if not all(map(is_address, start_urls(task))):
        yield Fault(("start_url",), "start_url must start with http://, https:// or a placeholder, such as __GITLAB__")
    if task.require_login and not is_live(task):
        yield Fault(("require_login",), "require_login is for a task on a live site; give it a start_url")


def _conflicts(checkpoint: Checkpoint) -> Iterator[tuple[str, str]]:
    """Keys that are each valid, but would be ignored or would mislead together."""
    if not checkpoint.is_leaf:
        for key in ("check", "path", *_JUDGED_KEYS):
            if getattr(checkpoint, key):
                yield key, f"{key} belongs on a leaf, but this checkpoint has checkpoints of its own"
        return
    if checkpoint.combine != "mean":
        yield "combine", "combine belongs on a group, but this checkpoint has no checkpoints"
    if checkpoint.check:
        yield from (
            (key, f"{key} is for a judge, but a check decides this leaf")
            for key in _JUDGED_KEYS
            if getattr(checkpoint, key)
        )
    elif not checkpoint.requirement.strip() and not checkpoint.fact:
        yield "requirement", f"{checkpoint.id!r} needs a requirement, a fact or a check"
