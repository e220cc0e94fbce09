"""A tree while it is being planned. Every reply is an edit to it, in one fixed format."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from gta_grader.judges.reply import closed, json_objects, json_schema_format, without_thinking
from gta_grader.runtime.chat_errors import BadReply

TOP = ""


def _tidy(value: object) -> object:
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | int | float) else value
    if not isinstance(text, str):
        return value
    # The prompt escapes "<", and JSON can carry half of a surrogate pair, which no file can.
    return " ".join(text.replace("&lt;", "<").encode(errors="replace").decode().split())


_Line = Annotated[str, BeforeValidator(_tidy)]


class Item(BaseModel, frozen=True):
    """One checkpoint as the model gives it. `check` is JSON text, since providers' schemas cannot hold a union."""

    id: Annotated[_Line, Field(min_length=1, max_length=200)]
    parent: _Line = TOP
    basis: _Line = ""
    requirement: _Line = ""
    weight: Annotated[int, Field(ge=1, le=3)] = 1
    split: bool = False
    check: _Line = ""
    source: _Line = ""
    fact: _Line = ""
    visual: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: object) -> object:
        if isinstance(data, dict) and data.get("checkpoints"):
            raise ValueError("checkpoints form one flat list; name each one's `parent` instead of nesting them")
        return (
            {key: value for key, value in data.items() if value not in (None, {})} if isinstance(data, dict) else data
        )


class Edit(BaseModel):
    checkpoints: list[Item]
    remove: list[_Line] = Field(default_factory=list)

    @classmethod
    def of(cls, reply: str) -> Self:
        found = [value for value, _, _ in json_objects(without_thinking(reply)) if "checkpoints" in value]
        if len(found) != 1:
            raise BadReply("the reply was not the one JSON object that was asked for")
        try:
            return cls.model_validate(found[0])
        except ValidationError as error:
            first = error.errors()[0]
            raise BadReply(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def response_format() -> dict[str, Any]:
    """Only what every provider takes: no recursion, bounds or unions."""
    types: dict[object, object] = {
        str: {"type": "string"},
        bool: {"type": "boolean"},
        int: {"type": "integer", "enum": [1, 2, 3]},
    }
    item = closed(**{name: types[one.annotation] for name, one in Item.model_fields.items()})
    schema = closed(checkpoints={"type": "array", "items": item}, remove={"type": "array", "items": types[str]})
    return json_schema_format("checkpoints", schema)


@dataclass(frozen=True)
class Draft:
    """New checkpoints under `roots`: the top of the tree, or leaves of a rubric whose own ids are `taken`."""

    roots: Collection[str]
    max_depth: int
    max_leaves: int
    taken: Collection[str] = ()
    items: Mapping[str, Item] = field(default_factory=dict)

    def children(self, parent: str) -> list[Item]:
        return self._by_parent.get(parent, [])

    @cached_property
    def _by_parent(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for item in self.items.values():
            found.setdefault(item.parent, []).append(item)
        return found

    def walk(self) -> Iterator[tuple[Item, int]]:
        """Each item that hangs from a root, in tree order, with its level from 1."""
        stack = [(item, 1) for root in self.roots for item in self.children(root)][::-1]
        while stack:
            item, level = stack.pop()
            yield item, level
            stack += [(child, level + 1) for child in reversed(self.children(item.id))]

    @property
    def leaves(self) -> list[Item]:
        return [item for item in self.items.values() if not self.children(item.id)]

    def to_split(self) -> list[str]:
        """Leaves that are not yet one statement, while there is room for their parts."""
        shallow = (item for item, level in self.walk() if level < self.max_depth)
        found = [item.id for item in shallow if item.split and not self.children(item.id)]
        return found if len(self.leaves) < self.max_leaves else []

    def edited(self, edit: Edit, *, may_move: bool) -> "Draft":
        """Raises BadReply, worded for the model, if the result would be no tree or would pass a limit."""
        given: dict[str, Item] = {}
        for item in edit.checkpoints:
            is_moved = item.id in self.items and self.items[item.id].parent != item.parent
            if item.id in given or item.id in self.taken or (is_moved and not may_move):
                raise BadReply(f"the id {item.id!r} is already in use")
            if not item.requirement:
                raise BadReply(f"{item.id!r} has no requirement")
            given[item.id] = item
        if len(given) > self.max_leaves * self.max_depth:
            raise BadReply(f"the tree would pass the limit of {self.max_leaves} leaves")
        removed = set(edit.remove)
        for item, _ in self.walk():
            if item.parent in removed and item.parent not in given:
                removed.add(item.id)
        # What was given again stays, and a group goes with its last part.
        items = {name: item for name, item in {**self.items, **given}.items() if name in given or name not in removed}
        sizes = Counter(item.parent for item in items.values())
        for group, _ in reversed(list(self.walk())):
            if self.children(group.id) and not sizes[group.id] and group.id in items and group.id not in given:
                del items[group.id]
                sizes[group.parent] -= 1
        draft = replace(self, items=items)
        draft._check_shape()
        return draft

    def _check_shape(self) -> None:
        levels = {item.id: level for item, level in self.walk()}
        if stray := [item for item in self.items.values() if item.id not in levels]:
            raise BadReply(f"{stray[0].id!r} has the parent {stray[0].parent!r}, which cannot take checkpoints")
        if not levels and TOP in self.roots:
            raise BadReply("the tree would have no checkpoints")
        if max(levels.values(), default=0) > self.max_depth:
            raise BadReply(f"the tree would pass the limit of {self.max_depth} levels")
        if len(self.leaves) > self.max_leaves:
            raise BadReply(f"the tree would have {len(self.leaves)} leaves, past the limit of {self.max_leaves}")
