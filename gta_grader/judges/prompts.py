"""Writes a request. Only our own markup can form a tag: every other "<" is escaped."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from gta_grader.evidence import Passage
from gta_grader.judges.dossier import Dossier, Entry
from gta_grader.judges.pictures import Album
from gta_grader.model import Node
from gta_grader.runtime.completion import Json
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import key_of
from gta_grader.runtime.templates import Templates

_PICTURE = "<image/>"
_OUTLINE_ITEMS = 40


@dataclass(frozen=True, slots=True)
class Shown:
    """What one request shows of one file."""

    entry: Entry
    passages: Sequence[Passage]
    album: Album

    @property
    def is_whole(self) -> bool:
        whole = self.entry.passages
        return self.passages is whole or (len(self.passages) == len(whole) and tuple(self.passages) == whole)

    @property
    def outline(self) -> str:
        passages, headings = self.entry.passages, self.entry.document.headings
        last_of_place = {passage.place: passage.location for passage in passages if passage.unit}
        items = [f"{heading.text[:80]} ({heading.location})" for heading in headings] or list(last_of_place.values())
        every = -(-len(items) // _OUTLINE_ITEMS) or 1
        return "; ".join([f"from {passages[0].location} to {passages[-1].location}", *items[::every]])


class _Markup(str):
    """Text that we wrote, which `escape` leaves alone."""


def escape(value: object) -> str:
    return value if isinstance(value, _Markup) else str(value).replace("<", "&lt;")


def _attribute(value: str) -> str:
    return escape(value.replace("&", "&amp;")).replace('"', "&quot;").replace(">", "&gt;")


# HTML's autoescape would also mangle every quote mark and ampersand, which costs tokens and exact quotes.
_TEMPLATES = Templates(
    "gta_grader.judges",
    filters={"attribute": _attribute, "markup": _Markup},
    constants={"PICTURE": _PICTURE},
    finalize=escape,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.render(template, **values)


def instructions() -> str:
    return _TEMPLATES.sources["instructions.jinja"]


@cache
def prompt_version() -> str:
    return key_of(*(_TEMPLATES.sources[f"{name}.jinja"] for name in ("instructions", "request", "parts"))).hex()


def render_leaf(node: Node) -> str:
    """All that the judge is told of a leaf, which is therefore all of it that its stored verdict depends on."""
    leaf = node.checkpoint
    notes = {
        "part of": " > ".join(parent.requirement for parent in node.parents if parent.requirement),
        "fact": leaf.fact,
        "reference": leaf.reference,
        "look only at": leaf.path or ("the files, if there are any" if leaf.fact else None),
        "the page is shown after these steps": repr(list(leaf.steps)) if leaf.steps else None,
        "binary": "yes" if leaf.is_binary else None,
        "fault": "yes" if leaf.is_penalty else None,
        "it concerns the steps taken, so the trace counts as work": "yes" if leaf.trace else None,
        "judge it by the pictures": "yes" if leaf.visual else None,
    }
    note = "\n".join([f"{label}: {text}" for label, text in notes.items() if text])
    requirement = escape(leaf.requirement.strip() or "The work states the fact.")
    tag = f'<checkpoint id="{_attribute(leaf.id)}">{requirement}</checkpoint>'
    return f"<note>{escape(note)}</note>\n{tag}" if note else tag


def render_evidence(dossier: Dossier, shown: Sequence[Shown], most_listed: int) -> str:
    evidence = dossier.evidence
    shown = [one for one in shown if one.passages or one.album.pictures or one.album.missing]
    text = render(
        "request",
        parts=_TEMPLATES.macros("parts"),
        goal=evidence.task.goal,
        inputs=dossier.inputs,
        absent_inputs=evidence.absent_inputs,
        shown_inputs=[one for one in shown if one.entry.role == "input"],
        files=[entry for entry in dossier.work if entry.role == "deliverable"],
        copied_inputs=evidence.copied_inputs,
        shown_work=[one for one in shown if one.entry.role != "input"],
        most_listed=most_listed,
    )
    return redact(text)


def messages(evidence: str, shown: Sequence[Shown], question: str, *, mark_for_cache: bool) -> list[Json]:
    """`shown` gives the pictures for the places that `render_evidence` left."""
    texts = evidence.split(_PICTURE)
    pictures = [picture for one in shown for picture in one.album.pictures]
    content: str | list[Json] = f"{texts[0]}\n\n{question}"
    if pictures or mark_for_cache:
        content = [{"type": "text", "text": texts[0]}]
        for picture, text in zip(pictures, texts[1:], strict=True):
            url = f"data:{picture.media_type};base64,{b64encode(picture.data).decode()}"
            content += [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": text}]
        if mark_for_cache:
            content[-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        content.append({"type": "text", "text": question})
    return [{"role": "system", "content": instructions()}, {"role": "user", "content": content}]
