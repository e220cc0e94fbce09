"""One task in a benchmark's own shape, on its way into a suite."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from gta_grader.suites.data_file import DataFile, Route
from gta_grader.suites.importers.trees import Data, add_imported
from gta_grader.suites.suite import Suite
from gta_grader.suites.validation import Invalid, validated


class Shape(BaseModel):
    """The keys of a format that an importer reads."""

    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


Shaped = TypeVar("Shaped", bound=Shape)


@dataclass(frozen=True, slots=True)
class Entry:
    file: DataFile
    route: Route
    data: dict[str, Any]
    suite: Suite

    def read_with(self, read: Callable[["Entry"], None]) -> None:
        try:
            read(self)
        except Invalid as invalid:
            self.suite.problems += [
                f"{self.file.where(self.route + fault.route)}: {fault.message}" for fault in invalid.faults
            ]
        except OSError as error:  # Of a file that the task names.
            self.suite.problems.append(f"{self.file.where(self.route)}: {error.strerror}: {error.filename!s:.200}")

    def parse(self, shape: type[Shaped]) -> Shaped:
        """A null is the same as a key that is left out. Raises Invalid."""
        given = {key: value for key, value in self.data.items() if value is not None}
        return validated(shape.model_validate, given, (), lambda _: None)[0]

    def add(
        self, task: Data, their_keys: Mapping[str | int, str], omitted: list[str], folder: Path | None = None
    ) -> None:
        """`their_keys` leads from a place in the native task back to its line."""

        def where(route: Route) -> str:
            return self.file.where((*self.route, *(their_keys.get(step, step) for step in route)))

        add_imported(self.suite, task, folder or self.file.path.parent, where, omitted)
