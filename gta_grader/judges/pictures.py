"""Shares a request's picture budget among the files."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from gta_grader.evidence import FileChanged, Picture
from gta_grader.evidence.kinds import KINDS
from gta_grader.evidence.mishaps import NoRoom
from gta_grader.judges.dossier import Entry
from gta_grader.model import BrokenDeliverable, CannotGrade
from gta_grader.runtime.workers import usable_cores

_MOST_BYTES = 14_000_000  # 20 MB a request, once in base64.
_INPUT_SHARE = 0.25


class Album(NamedTuple):
    pictures: Sequence[Picture] = ()
    # Why the file's own look is not shown, though it has one.
    missing: str | None = None
    # Whether our tools failed to draw it, which another try may mend.
    is_undrawn: bool = False


def has_a_look(entry: Entry) -> bool:
    document = entry.document
    return not document.broken and document.kind in KINDS and KINDS[document.kind].has_pictures


def needs_pictures(entry: Entry) -> bool:
    """Whether its text alone could mislead. A sheet of plain cells cannot, and an input is there for its content."""
    properties = entry.document.properties
    if entry.role == "input":
        return has_a_look(entry) and (entry.document.kind in ("image", "video") or bool(entry.document.gaps))
    return has_a_look(entry) and (
        "sheets" not in properties or bool(properties.get("charts") or properties.get("pictures"))
    )


def gather(entries: Sequence[Entry], visual: Collection[Entry], budget: int) -> dict[Entry, Album]:
    """Pictures of each entry that needs them or that a `visual` leaf looks at."""
    pictured = [entry for entry in entries if needs_pictures(entry) or (entry in visual and has_a_look(entry))]
    # With more files than pictures, those that a visual leaf looks at come first, then documents before loose images.
    pictured.sort(key=lambda entry: (entry not in visual, entry.document.kind == "image"))
    inputs = [entry for entry in pictured if entry.role == "input"]
    work = [entry for entry in pictured if entry.role != "input"]
    albums = _share(inputs, min(int(budget * _INPUT_SHARE), budget - len(work[: budget // 2 + 1])))
    albums |= _share(work, budget - sum(len(album.pictures) for album in albums.values()))
    while sum(len(picture.data) for album in albums.values() for picture in album.pictures) > _MOST_BYTES:
        entry = max(albums, key=lambda entry: sum(len(picture.data) for picture in albums[entry].pictures))
        kept = albums[entry].pictures[:-1]
        albums[entry] = albums[entry]._replace(
            pictures=kept, missing=albums[entry].missing if kept else "the request has no room for its pictures"
        )
    return albums


def _share(entries: Sequence[Entry], budget: int) -> dict[Entry, Album]:
    budget = max(budget, 0)
    albums = {entry: Album(missing="the picture budget is used up") for entry in entries[budget:]}
    # Short files first, so that what they leave goes to the long ones.
    waiting = sorted(entries[:budget], key=_length)
    if len(waiting) < 2:
        return albums | {entry: _album(entry, budget) for entry in waiting}
    guesses = _likely_limits(waiting, budget)
    with ThreadPoolExecutor(usable_cores()) as threads:
        drawn = list(threads.map(_album, waiting, guesses))
    for done, (entry, guess, album) in enumerate(zip(waiting, guesses, drawn, strict=True)):
        limit = budget // (len(waiting) - done)
        is_whole = len(album.pictures) < guess <= limit
        albums[entry] = album if limit == guess or is_whole else _album(entry, limit)
        budget -= len(albums[entry].pictures)
    return albums


def _likely_limits(entries: Sequence[Entry], budget: int) -> list[int]:
    """A file's share depends on what those before it take. With a guess at that, all can be drawn at once."""
    limits = []
    for done, entry in enumerate(entries):
        limits.append(budget // (len(entries) - done))
        budget -= min(limits[-1], int(_length(entry)))
    return limits


def _length(entry: Entry) -> float:
    properties = entry.document.properties
    return 1 if entry.document.kind in ("image", "svg") else float(properties.get("pages", properties.get("slides", 8)))


def _album(entry: Entry, limit: int) -> Album:
    if entry.screenshots is not None:
        return Album(entry.screenshots[:limit])
    try:
        return Album(entry.exhibit.pictures(limit))
    except (FileChanged, NoRoom):  # A verdict on what is left would be stored, and outlast the cause.
        raise
    except (BrokenDeliverable, CannotGrade) as fault:
        album = Album((), str(fault), is_undrawn=isinstance(fault, CannotGrade))
        with suppress(BrokenDeliverable, CannotGrade):
            return album._replace(pictures=entry.exhibit.embedded_pictures(limit))
        return album
