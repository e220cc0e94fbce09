"""Fits the evidence for some leaves into one request."""

import asyncio
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from gta_grader.judges import pictures, prompts
from gta_grader.judges.dossier import Dossier, Entry
from gta_grader.judges.pictures import Album
from gta_grader.judges.prompts import Shown
from gta_grader.judges.reply import Lookup
from gta_grader.model import Node
from gta_grader.runtime.chat_errors import TooLong
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.tokens import PICTURE_TOKENS, PROMPT_SHARE, estimate_tokens

if TYPE_CHECKING:
    from gta_grader.judges.excerpts import Excerpts

TOKENS_A_VERDICT = 120
_LEAST_ROOM = 600
_TOKENS_A_LISTED_FILE = 50


class NoRoom(TooLong):
    """The instructions, goal and leaves alone fill the context."""


@dataclass(frozen=True, slots=True)
class Request:
    evidence: str
    question: str
    shown: dict[Entry, Shown]
    undrawn: Sequence[Entry] = ()

    @property
    def is_whole(self) -> bool:
        return all(one.is_whole for one in self.shown.values())

    @property
    def picture_count(self) -> int:
        return sum(len(one.album.pictures) for one in self.shown.values())

    @property
    def context_needed(self) -> int:
        text = estimate_tokens(prompts.instructions()) + estimate_tokens(self.evidence) + estimate_tokens(self.question)
        return int((text + self.picture_count * PICTURE_TOKENS) / PROMPT_SHARE)


class Composer:
    """Composes the requests of one dossier, which share its index."""

    def __init__(self, dossier: Dossier) -> None:
        self.dossier = dossier
        self._excerpts: Excerpts | None = None
        self._lock = threading.Lock()

    async def compose(
        self,
        leaves: Sequence[Node],
        context: int,
        picture_budget: int,
        lookups: Sequence[Lookup] = (),
        remark: str = "",
    ) -> Request:
        compose = partial(self._compose, leaves, context, picture_budget, lookups, remark)
        # Drawing pages and indexing text would hold up the event loop; for a little text, a thread costs more.
        return compose() if is_short_text(self.dossier, context) else await asyncio.to_thread(compose)

    def _compose(
        self, leaves: Sequence[Node], context: int, picture_budget: int, lookups: Sequence[Lookup], remark: str
    ) -> Request:
        dossier = self.dossier
        in_scope = {entry for node in leaves for entry in dossier.scope(node.checkpoint)}
        entries = [*dossier.inputs, *(entry for entry in dossier.work if entry in in_scope)]
        question = "\n".join(
            [*([f"<remark>{prompts.escape(remark)}</remark>"] if remark else []), *map(prompts.render_leaf, leaves)]
        )
        most_listed = max(context // 8 // _TOKENS_A_LISTED_FILE, 10)
        listed = min(len(dossier.inputs), most_listed) + min(len(dossier.work), most_listed)
        fixed = estimate_tokens(prompts.instructions() + dossier.evidence.task.goal + question)
        room = int(context * PROMPT_SHARE) - fixed - listed * _TOKENS_A_LISTED_FILE

        visual = {entry for node in leaves if node.checkpoint.visual for entry in dossier.scope(node.checkpoint)}
        albums = pictures.gather(entries, visual, min(picture_budget, max(room, 0) // 2 // PICTURE_TOKENS))
        if not picture_budget:
            albums = dict.fromkeys(albums, Album(missing="this judge is sent no pictures"))
        room -= PICTURE_TOKENS * sum(len(album.pictures) for album in albums.values())

        if sum(entry.tokens for entry in entries) <= room:
            shown = {entry: Shown(entry, entry.passages, albums.get(entry, Album())) for entry in entries}
        elif room < _LEAST_ROOM:
            raise NoRoom(f"the judge's context (about {context} tokens) has no room for the work beside the goal")
        else:
            chosen = self._indexed().choose(entries, [_query(node) for node in leaves], lookups, int(room * 0.9))
            shown = {entry: Shown(entry, chosen[entry], albums.get(entry, Album())) for entry in entries}
        evidence = prompts.render_evidence(dossier, list(shown.values()), most_listed)
        return Request(evidence, redact(question), shown, [entry for entry in albums if albums[entry].is_undrawn])

    def _indexed(self) -> "Excerpts":
        from gta_grader.judges.excerpts import Excerpts

        with self._lock:
            self._excerpts = self._excerpts or Excerpts([*self.dossier.inputs, *self.dossier.work])
            return self._excerpts


def is_short_text(dossier: Dossier, context: int) -> bool:
    """Then it is shown whole and with no pictures, whatever the limits on either."""
    entries = [*dossier.inputs, *dossier.work]
    return not any(map(pictures.has_a_look, entries)) and sum(entry.tokens for entry in entries) <= context // 4


def _query(node: Node) -> str:
    leaf = node.checkpoint
    return " ".join(text for text in (leaf.fact, leaf.requirement, leaf.reference) if text)
