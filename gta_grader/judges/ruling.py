"""The rules by which a model's answer becomes a verdict."""

from collections.abc import Sequence

from gta_grader.judges.dossier import Dossier, Entry
from gta_grader.judges.pictures import has_a_look
from gta_grader.judges.quotes import QuoteFinder
from gta_grader.judges.reply import Answer
from gta_grader.judges.request import Request
from gta_grader.model import DEFAULT_THRESHOLD, FULL_MARKS, Checkpoint, Node, Quote, Verdict, flags, is_pass

_MOST_QUOTES = 8


class Unsupported(Exception):
    """A pass that rests only on quotes that are not in its part of the work."""

    def __init__(self, quotes: tuple[Quote, ...]) -> None:
        super().__init__("the judge passed it twice on quotes that are not in the work")
        self.quotes = quotes


class Rulings:
    def __init__(self, dossier: Dossier, threshold: float) -> None:
        self._dossier, self._threshold = dossier, threshold
        self._finders: dict[tuple[Entry, ...], QuoteFinder] = {}

    def without_asking(self, leaves: Sequence[Node], request: Request) -> dict[str, Verdict]:
        """Verdicts for the visual leaves that this request has no pictures for."""
        verdicts = {}
        for leaf in (node.checkpoint for node in leaves if node.checkpoint.visual):
            files = [entry for entry in self._dossier.scope(leaf) if entry.role == "deliverable"]
            albums = [request.shown[entry].album for entry in files]
            if all(entry.document.broken for entry in files):
                verdicts[leaf.id] = Verdict(score=0, by="rule", reason="No file that opens was delivered to look at.")
            elif not any(album.pictures and not album.missing for album in albums):
                cause = next((album.missing for album in albums if album.missing), "its files cannot be drawn")
                verdicts[leaf.id] = Verdict(score=None, reason=f"a visual checkpoint needs pictures: {cause}")
        return verdicts

    def rule(self, leaf: Checkpoint, answer: Answer, request: Request, model: str, concerns: Sequence[str]) -> Verdict:
        """Raises Unsupported."""
        score, reason = answer.score, answer.reason
        if score is None:
            return Verdict(score=None, by=model, reason=f"the judge abstained: {reason}")
        if leaf.is_binary:
            score = FULL_MARKS if is_pass(score, DEFAULT_THRESHOLD) else 0.0
        entries = self._dossier.scope(leaf)
        shown = [request.shown[entry] for entry in entries]
        quotes = tuple(self._finder(entries).find(quote) for quote in answer.quotes[:_MOST_QUOTES])
        passes, is_verified = is_pass(score, self._threshold), any(quote.verified for quote in quotes)
        if passes and not is_verified and not self._may_stand_unverified(quotes, entries, request):
            raise Unsupported(quotes)
        if not passes and (unseen := _unseen(entries, request)):
            return Verdict(score=None, by=model, reason=f"the judge could not see all the work ({unseen}): {reason}")
        marks = {
            flags.UNVERIFIED: passes and not is_verified,
            flags.EXCERPTS: not all(one.is_whole for one in shown),
            flags.TEXT_ONLY: any(one.album.missing for one in shown),
        }
        return Verdict(
            score=score,
            by=model,
            reason=reason,
            quotes=quotes,
            flags=tuple(flag for flag, applies in marks.items() if applies),
            concerns=tuple(concerns),
        )

    def still_stands(self, stored: Verdict) -> bool:
        """A lower threshold can turn a stored score into a pass, which was never held to the rule on quotes."""
        is_unchecked = flags.UNVERIFIED not in stored.flags and not any(quote.verified for quote in stored.quotes)
        return not (stored.quotes and is_unchecked and is_pass(stored.score or 0, self._threshold))

    def _may_stand_unverified(self, quotes: Sequence[Quote], entries: Sequence[Entry], request: Request) -> bool:
        """It may rest on an absence or a picture, but not on work that was shown only for another leaf."""
        others = tuple(entry for entry in request.shown if entry not in entries and entry.role != "input")
        if not quotes:
            return not others
        has_pictures = any(request.shown[entry].album.pictures for entry in entries)
        return has_pictures and not all(self._finder(others).find(quote.text).verified for quote in quotes)

    def _finder(self, entries: tuple[Entry, ...]) -> QuoteFinder:
        if entries not in self._finders:
            self._finders[entries] = QuoteFinder(entries)
        return self._finders[entries]


def _unseen(entries: Sequence[Entry], request: Request) -> str | None:
    """Why a low score may be our failure: a file that we could not read, or only files that we could not show."""
    files = [entry for entry in entries if entry.role == "deliverable" and not entry.document.broken]
    for entry in files:
        if entry.document.unread:
            return f"{entry.name}: {entry.document.unread}"
    for entry in files:
        album, document = request.shown[entry].album, entry.document
        is_pictorial = has_a_look(entry) and (document.kind in ("image", "video") or not entry.passages)
        if album.pictures or not (is_pictorial and album.missing):
            return None
    return f"{files[0].name}: {request.shown[files[0]].album.missing}" if files else None
