"""YAML as rubric authors mean it: `no`, `007` and `2026-05-03` are text, and a repeated key is an error."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from gta_grader.model import InputError

_MAX_NESTING = 200
_MAX_VALUES_FROM_ALIASES = 5_000_000
_PLAIN_VALUES = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,999})",
    "float": r"[-+]?([0-9]*\.[0-9]+([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf|\.nan)",
    "merge": r"<<",
}


class _Loader(yaml.CSafeLoader):
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{name}", re.compile(f"(?:{form})\\Z")) for name, form in _PLAIN_VALUES.items()]
    }
    # Only what JSON can hold too.
    yaml_constructors = {  # noqa: RUF012
        tag: build
        for tag, build in yaml.CSafeLoader.yaml_constructors.items()
        if not str(tag).endswith(("binary", "omap", "pairs", "set", "timestamp"))
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if not isinstance(key, yaml.ScalarNode):
                raise _fault("a value that starts with {{ must be in quotes", key.start_mark)
            if key.value in seen:
                raise _fault(f"the key {key.value!r} is given twice", key.start_mark)
            seen.add(key.value)
            if key.value != "<<":  # A key is text, even `1` or `null`.
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


def load(text: str, path: Path, first_line: int) -> tuple[yaml.Node | None, Any]:
    """The root node and its data. Documents parted by `---` make a list."""
    try:
        _check_size(text)
        nodes = [node for node in yaml.compose_all(text, _Loader) if node.value != ""]
        if not nodes:
            return None, None
        root = nodes[0] if len(nodes) == 1 else yaml.SequenceNode("tag:yaml.org,2002:seq", nodes, nodes[0].start_mark)
        return root, _Loader("").construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + first_line if error.problem_mark else first_line
        raise InputError(f"{path}:{line}: not valid YAML: {error.problem}{_hint(error)}") from None
    except (yaml.YAMLError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None


def _check_size(text: str) -> None:
    """Before any tree is built, since libyaml's composer recurses and aliases can multiply without end."""
    open_parts: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    total = copied = 0
    for event in yaml.parse(text, _Loader):
        total += 1
        if isinstance(event, yaml.CollectionStartEvent):
            open_parts.append((event.anchor, total))
            sizes[event.anchor] = _MAX_VALUES_FROM_ALIASES + 1  # Until it is closed, an alias to it is endless.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_parts.pop()
            sizes[anchor] = total - start
        elif isinstance(event, yaml.AliasEvent):
            total, copied = total + sizes.get(event.anchor, 1), copied + sizes.get(event.anchor, 1)
        if len(open_parts) > _MAX_NESTING:
            raise _fault(f"nested past the limit of {_MAX_NESTING} levels", event.start_mark)
        if copied > _MAX_VALUES_FROM_ALIASES:
            raise _fault(f"aliases repeat more than {_MAX_VALUES_FROM_ALIASES:,} values", event.start_mark)


def _fault(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _hint(error: yaml.MarkedYAMLError) -> str:
    if re.search(r"alias\b", f"{error.context} {error.problem}"):
        return ' (a pattern that starts with * must be in quotes: "*.docx")'
    if "mapping values" in str(error.problem):
        return ' (text that holds ": " must be in quotes)'
    if "escape" in str(error.problem):
        return " (put text with backslashes in single quotes)"
    return " (indent with spaces, not tabs)" if "tab" in str(error.problem) or "any token" in str(error.problem) else ""
