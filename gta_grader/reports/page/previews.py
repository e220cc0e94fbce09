"""A deliverable as the page shows it: its text, and small pictures of its first and its quoted pages.

Nothing of the file itself goes in, so nothing of it can run.
"""

import re
from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from io import BytesIO
from typing import Any

from pydantic_core import from_json, to_json

from gta_grader.evidence import Document, FileExhibit, Library, Picture, limits, open_files
from gta_grader.evidence.kinds import KINDS, kind_of, misnamed
from gta_grader.model import BrokenDeliverable, CannotGrade, Submission
from gta_grader.reports.page.rows import Result
from gta_grader.reports.page.timeline import clipped
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import key_of

# Raise this when a preview changes, so that stored ones are made again.
_VERSION = "1"
_MOST_FILES = 12
_FIRST_PAGES, _FIRST_SLIDES, _QUOTED_PAGES = 3, 6, 8
# Only a PDF's pages can be drawn one by one. Of other files all are drawn, up to this many, to find the quoted ones.
_MOST_DRAWN = 40
_LONGEST_SIDE = 1_100
_TEXT_LENGTH = 12_000
_DRAWN_WITH_NO_PROGRAM = ("image", "pdf", "notebook")
_PAGE = re.compile(r"page (\d+)")

Preview = dict[str, Any]


@cache
def may_have_pictures(suffix: str) -> bool:
    plain = (kind.name for kind in KINDS.values() if not kind.has_pictures and kind.name != "audio")
    return all(misnamed(f"file.{suffix}", kind) for kind in plain)


class Previews:
    """With `is_quick`, what takes LibreOffice, a browser or ffmpeg is shown only if it has been drawn before."""

    def __init__(self, library: Library, judged_pictures: int, *, is_quick: bool) -> None:
        self._library, self._judged_pictures, self._is_quick = library, judged_pictures, is_quick
        self._stored = Library(library.store, stored_only=True)

    def of_files(self, result: Result, fetch: Callable[[], Submission | None] | None) -> list[Preview]:
        """With no `fetch`, only stored previews. One that is not whole says why in `lacks`."""
        places = _quoted_places(result)
        order = {name: position for position, name in enumerate(places)}
        graded: dict[str, str] = {file["name"]: file["digest"] for file in result.get("files", ())}
        digests = ",".join(graded.values())

        @cache
        def opened(library: Library) -> dict[str, FileExhibit]:
            submission = fetch() if fetch else None
            return {one.name: one for one in open_files(submission.files, library)} if submission else {}

        def is_intact(name: str) -> bool:
            found = opened(self._library)
            needed = graded if name in found and _uses_neighbours(found[name]) else [name]
            return all(one in found and found[one].digest.startswith(graded[one]) for one in needed)

        def preview_of(name: str) -> Preview:
            key = key_of("preview", _VERSION, name, digests, *places.get(name, ()))
            if stored := self._library.store.get(key):
                return dict(from_json(stored))
            if not fetch:
                return {"lacks": "later"}
            if not is_intact(name):
                return {"lacks": "gone"}
            preview = self._preview(opened(self._library)[name], opened(self._stored)[name], places.get(name, ()))
            if preview.get("pictures") and "lacks" not in preview:
                self._library.store.put({key: to_json(preview)})
            return preview

        names = sorted(graded, key=lambda name: order.get(name, len(order)))
        return [{"name": name, **preview_of(name)} for name in names[:_MOST_FILES]]

    def _preview(self, file: FileExhibit, stored: FileExhibit, places: Sequence[str]) -> Preview:
        document = stored.document
        may_start = not self._is_quick or document.kind in _DRAWN_WITH_NO_PROGRAM
        if document.unread:
            if not may_start:
                return {"lacks": "later"}
            document = file.document
        if fault := document.broken or document.unread:
            return {"note": redact(f"It could not be read: {fault}")}
        text = document.text
        preview: Preview = {"text": clipped(text, _TEXT_LENGTH), **_length(document)}
        if not KINDS[document.kind].has_pictures:
            return preview
        if redact(text) != text:
            return preview | {"note": "It is not drawn, because it holds what looks like a key."}
        pictures = self._judged(stored)
        try:
            if may_start and not (pictures and all(_picture_at(place, pictures) for place in _numbered(places))):
                pictures = self._draw(file, document, places)
        except (BrokenDeliverable, CannotGrade) as error:
            return preview | {"note": redact(f"It could not be drawn: {error}")}
        if not (pictures or may_start):
            return preview | {"lacks": "later"}
        is_whole = may_start or all(_picture_at(place, pictures) for place in _numbered(places))
        return preview | {"pictures": _chosen(pictures, places)} | ({} if is_whole else {"lacks": "later"})

    def _judged(self, stored: FileExhibit) -> list[Picture]:
        """Those drawn for the judge, which are stored by how many it had room for."""
        for limit in range(min(self._judged_pictures, _MOST_DRAWN), 0, -1):
            with suppress(BrokenDeliverable, CannotGrade):
                return stored.pictures(limit)
        return []

    def _draw(self, file: FileExhibit, document: Document, places: Sequence[str]) -> list[Picture]:
        if document.kind != "pdf":
            return file.pictures(_MOST_DRAWN if _numbered(places) else _FIRST_SLIDES)
        quoted = list(dict.fromkeys(int(found[1]) - 1 for place in places if (found := _PAGE.match(place))))
        count = int(document.properties["pages"])
        pages = sorted(page for page in {*range(_FIRST_PAGES), *quoted[:_QUOTED_PAGES]} if 0 <= page < count)
        drawing = "gta_grader.evidence.readers.pdf.pages:render_pages"
        pictures = list(self._library.workers.call(drawing, file.source.path, pages, seconds=limits.READ_SECONDS))
        file.confirm()
        return pictures


def _uses_neighbours(file: FileExhibit) -> bool:
    """As a web page does, whose look changes with its style sheet."""
    try:
        return kind_of(file.source).uses_neighbours
    except (BrokenDeliverable, CannotGrade, OSError):
        return False


def _quoted_places(result: Result) -> dict[str, list[str]]:
    """By file, those of failed leaves first."""
    places: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for leaf in sorted(result["checkpoints"], key=lambda one: bool(one["passed"])):
        for quote in leaf.get("quotes", ()):
            if quote.get("file"):
                places[quote["file"]][quote.get("location") or ""] = None
        # A check gives the file and the place in it as one text.
        if leaf["passed"] is False and (where := leaf.get("location")):
            for name in (file["name"] for file in result.get("files", ()) if where.startswith(f"{file['name']}, ")):
                places[name][where.removeprefix(f"{name}, ")] = None
    return {name: list(found) for name, found in places.items()}


def _numbered(places: Sequence[str]) -> list[str]:
    return [place for place in places if place.startswith(("page ", "slide "))][:_QUOTED_PAGES]


def _picture_at(place: str, pictures: Sequence[Picture]) -> Picture | None:
    """`slide 3` shows `slide 3, notes`, and `Sales!A1:H40` stands for its sheet."""
    for picture in pictures:
        name = picture.location.rpartition("!")[0] or picture.location
        if place == name or place.startswith((f"{name},", f"{name}!")):
            return picture
    return None


def _chosen(pictures: Sequence[Picture], places: Sequence[str]) -> list[dict[str, Any]]:
    """Each with the quoted places that it shows."""
    shows: defaultdict[str, list[str]] = defaultdict(list)
    for place in places:
        if (picture := _picture_at(place, pictures)) and (picture.location in shows or len(shows) < _QUOTED_PAGES):
            shows[picture.location].append(place)
    return [
        {"location": redact(one.location), "places": shows.get(one.location, []), "webp": _small(one)}
        for position, one in enumerate(pictures)
        if position < (_FIRST_SLIDES if one.location.startswith("slide ") else _FIRST_PAGES) or one.location in shows
    ]


def _small(picture: Picture) -> str:
    from PIL import Image

    with Image.open(BytesIO(picture.data), formats=("PNG", "JPEG")) as image:
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.HAMMING)
        image.save(small := BytesIO(), "WEBP", quality=55, method=1)
    return b64encode(small.getvalue()).decode()


def _length(document: Document) -> Preview:
    counts = ((unit, document.properties.get(f"{unit}s")) for unit in ("slide", "sheet", "page"))
    return next(({"unit": unit, "count": count} for unit, count in counts if isinstance(count, int)), {})
