"""A YAML or JSON file that can say on which line each value stands, and how it was spelled."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gta_grader.evidence.records import read_text
from gta_grader.model import InputError

if TYPE_CHECKING:
    from yaml import Node

# The way to a value: the keys and positions from the top of the file.
Route = tuple[str | int, ...]
_ESCAPE = re.compile(r"(\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..)|\\u[dD][89a-fA-F][\da-fA-F]{2}")
JSON_LINES = (".jsonl", ".ndjson")
# Finding a line in JSON takes a second, and far slower, parse. In a longer file a place is given by its route.
_LONGEST_WITH_LINES = 2_000_000


class DataFile:
    """`first_line` places `text` within the file, for one line of JSONL or a block of front matter."""

    def __init__(self, path: Path, text: str | None = None, *, first_line: int = 1) -> None:
        self.path = path
        self._text = read_text(path) if text is None else text
        self._first_line = first_line
        self._is_json = path.suffix.lower() in (".json", *JSON_LINES)
        self.data: Any = self._parse()

    def where(self, route: Route = ()) -> str:
        """`file:line` of the value, or of the nearest one above it that exists."""
        if self._is_one_line:
            return f"{self.path}:{self._first_line}"
        if self._is_json and len(self._text) > _LONGEST_WITH_LINES:
            return f"{self.path} at /{'/'.join(map(str, route))}"
        return f"{self.path}:{self._follow(route)[1] + self._first_line}"

    def spelling(self, route: Route) -> str | None:
        """A single value as it was typed, such as `1.10`."""
        node = self._follow(route)[0]
        return node.value if node and isinstance(node.value, str) else None

    def _parse(self) -> Any:
        if self._is_json:
            return self._parse_json()
        from gta_grader.suites import yaml_text

        self._root, data = yaml_text.load(self._text, self.path, self._first_line)
        return data

    def _parse_json(self) -> Any:
        try:
            return json.loads(_whole_characters(self._text), object_pairs_hook=self._without_repeats)
        except json.JSONDecodeError as error:
            line = error.lineno + self._first_line - 1
            raise InputError(f"{self.path}:{line}: not valid JSON: {error.msg} (column {error.colno})") from None
        except (RecursionError, ValueError):
            raise InputError(f"{self.path}: the JSON is nested too deeply, or a number in it is too long") from None

    def _without_repeats(self, pairs: Sequence[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) == len(pairs):
            return found
        from gta_grader.suites import yaml_text

        # The YAML reader knows the line.
        yaml_text.load(self._text, self.path, self._first_line)
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"{self.path}: the key {key!r} is given twice")

    @cached_property
    def _is_one_line(self) -> bool:
        return "\n" not in self._text

    @cached_property
    def _root(self) -> "Node | None":
        """JSON's parser keeps no lines, so YAML's reads the text again once one is needed."""
        from gta_grader.suites import yaml_text

        try:
            # Each stand-in keeps the lines as they are, for what JSON allows and YAML does not.
            text = re.sub(r"\\u[dD][89a-fA-F]..|[\t\x7f-\x9f\u2028\u2029]", " ", self._text)
            return yaml_text.load(text, self.path, self._first_line)[0]
        except InputError:
            return None

    def _follow(self, route: Route) -> tuple["Node | None", int]:
        node = self._root
        line = node.start_mark.line if node else 0
        for step in route:
            parts = node.value if node and isinstance(node.value, list) else []
            if parts and isinstance(parts[0], tuple):
                # The last wins, as it does over keys that `<<` merged in.
                key, node = next((pair for pair in reversed(parts) if pair[0].value == str(step)), (None, None))
            else:
                key = node = parts[step] if isinstance(step, int) and step < len(parts) else None
            line = key.start_mark.line if key else line
        return node, line


def _whole_characters(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file, path or request can hold."""
    return _ESCAPE.sub(lambda found: found[1] or r"\ufffd", text) if "\\ud" in text or "\\uD" in text else text


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that hold something, one at a time: JSONL files are large. Raises InputError."""
    for number, line in enumerate(re.finditer(r"(?m)^.*", read_text(path)), start=1):
        if line[0].strip():
            yield number, line[0]
