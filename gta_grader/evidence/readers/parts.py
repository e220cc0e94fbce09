"""Joins the readings of a container's parts, such as an archive's members or a notebook's cells."""

from collections.abc import Iterable
from dataclasses import replace

from gta_grader.evidence.document import Document


def within(part: str, place: str) -> str:
    return f"{part}, {place}" if place else part


def joined(kind: str, parts: Iterable[tuple[str, Document]], properties: dict[str, int | float | str]) -> Document:
    """One document, in which each place starts with its part's name."""
    named = list(parts)
    return Document(
        kind=kind,
        passages=tuple(replace(one, place=within(name, one.place)) for name, part in named for one in part.passages),
        hidden=tuple(replace(one, place=within(name, one.place)) for name, part in named for one in part.hidden),
        headings=tuple(
            replace(one, location=within(name, one.location)) for name, part in named for one in part.headings
        ),
        properties=properties,
        gaps=tuple(f"{name}: {gap}" for name, part in named for gap in (part.unread, *part.gaps) if gap),
    )
