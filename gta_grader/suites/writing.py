"""Writes tasks as native YAML, laid out as a person would."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

from gta_grader.model import Checkpoint, Task
from gta_grader.suites.named_files import name_from, with_files_renamed

_WIDTH = 100
_TASK_ORDER = ("id", "goal", "inputs", "start_url", "require_login", "tags", "scoring")
_CHECKPOINT_ORDER = ("id", "requirement", "weight", "critical")
# Line breaks other than \n do not survive a block of text.
_ODD_BREAKS = re.compile("[\r\x85\u2028\u2029]")


def to_yaml(tasks: Sequence[Task], folder: Path) -> str:
    """The text of a rubric file that is to be saved in `folder`: one task, or a list."""
    data = [_data(_moved(task, folder), _TASK_ORDER) for task in tasks]
    return yaml.dump(
        data[0] if len(data) == 1 else data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH
    )


def _moved(task: Task, folder: Path) -> Task:
    if task.folder.resolve() == folder.resolve():
        return task
    return with_files_renamed(task, lambda name: name_from(folder, task, name))


def _data(part: Task | Checkpoint, first: Sequence[str]) -> dict[str, Any]:
    defaults = {field.name: field.default for field in fields(part) if field.name not in ("folder", "checkpoints")}
    data = {key: _value(key, getattr(part, key)) for key in (*first, *defaults) if getattr(part, key) != defaults[key]}
    if part.checkpoints:
        data["checkpoints"] = [_data(child, _CHECKPOINT_ORDER) for child in part.checkpoints]
    return data


def _value(key: str, value: Any) -> Any:
    if key == "weight" and value.is_integer():
        return int(value)
    if key == "start_url" and len(value) == 1:
        return value[0]
    if key == "check":
        value = {"type": value["type"], **value}
    return _Compact(value) if isinstance(value, tuple | dict) else value


class _Compact:
    """A list or mapping that goes on one line if it fits, and otherwise has an entry a line."""

    def __init__(self, value: Any) -> None:
        self.value = list(value) if isinstance(value, tuple) else value


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def expect_flow_mapping(self) -> None:
        self._unbroken(super().expect_flow_mapping)

    def expect_flow_sequence(self) -> None:
        self._unbroken(super().expect_flow_sequence)

    def expect_block_mapping_key(self, first: bool = False) -> None:
        self.best_width = _WIDTH
        super().expect_block_mapping_key(first)

    def _unbroken(self, begin: Callable[[], None]) -> None:
        self.best_width = 10 * _WIDTH
        begin()


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    style = '"' if _ODD_BREAKS.search(text) else "|" if "\n" in text else None
    if not style and len(text) > _WIDTH - 20 and " " in text and text == text.strip():
        style = ">"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _represent_compact(dumper: yaml.SafeDumper, compact: _Compact) -> yaml.Node:
    return _on_one_line_if_short(dumper.represent_data(compact.value))


def _on_one_line_if_short(node: yaml.Node) -> yaml.Node:
    if isinstance(node, yaml.CollectionNode):
        texts = list(_scalars(node))
        node.flow_style = sum(len(one.value) + 2 for one in texts) <= _WIDTH and not any(one.style for one in texts)
        for part in _parts(node):
            _on_one_line_if_short(part)
    return node


def _parts(node: yaml.Node) -> list[yaml.Node]:
    return [part for pair in node.value for part in pair] if isinstance(node, yaml.MappingNode) else list(node.value)


def _scalars(node: yaml.Node) -> Iterator[yaml.ScalarNode]:
    if isinstance(node, yaml.ScalarNode):
        yield node
    else:
        for part in _parts(node):
            yield from _scalars(part)


_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(_Compact, _represent_compact)
# Numbers to our reader, as to YAML 1.2, but not to this writer: as text, they need quotes.
_Dumper.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?([0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?|\.nan)\Z"), list("-+.0123456789")
)
