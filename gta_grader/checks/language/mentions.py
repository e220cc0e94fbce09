"""A number or a date where it stands in a text."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, Protocol, TypeVar

Span = tuple[int, int]
Value = TypeVar("Value", covariant=True)


class Mention(NamedTuple, Generic[Value]):
    start: int
    end: int
    # All that it may fairly be taken for: 12% is 12 and 0.12.
    values: tuple[Value, ...]
    # If set, the spelling is ambiguous, and this says how the rubric's author can settle it.
    doubt: str | None = None


class Spelling(Protocol[Value]):
    """How one document writes its numbers or its dates."""

    def mentions(self, text: str, start: int = 0, end: int | None = None) -> Iterator[Mention[Value]]: ...
