"""All that a chat judge may be shown of one task, with keys removed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gta_grader.evidence import Document, Evidence, Exhibit, FileExhibit, Passage, Picture
from gta_grader.evidence.exhibit import TextExhibit
from gta_grader.evidence.steps import Step
from gta_grader.judges.base import scope
from gta_grader.model import BrokenDeliverable, Checkpoint
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import key_of
from gta_grader.runtime.tokens import estimate_tokens
from gta_grader.traces import render, trace_of

Role = Literal["input", "deliverable", "final message", "trace"]
# What the line that says where a passage is adds to it.
LABEL_TOKENS = 10
_LONGEST_TRACE = 5_000_000


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    exhibit: Exhibit
    role: Role
    document: Document
    passages: tuple[Passage, ...]
    tokens: int
    fingerprint: str
    # A web page as it stood after a leaf's steps.
    screenshots: tuple[Picture, ...] | None = None

    @property
    def name(self) -> str:
        return self.exhibit.name

    @property
    def description(self) -> str:
        """What we measured, as against what the work says of itself."""
        document = self.document
        facts = [document.kind, f"{self.exhibit.size} bytes"]
        facts += [f"{name}: {value}" for name, value in document.properties.items()]
        if document.broken:
            facts.append(f"BROKEN, does not open: {document.broken}")
        if document.hidden:
            facts.append("holds hidden text, which is withheld")
        facts += [f"NOT READ by our tools: {cause}" for cause in (document.unread, *document.gaps) if cause]
        return redact("; ".join(facts))


class Dossier:
    """For leaves that ask for the same `steps` and `trace` as `leaf`. It reads every file.

    Raises BrokenDeliverable if no page takes the steps, and CannotGrade if there is no trace to show.
    """

    def __init__(self, evidence: Evidence, leaf: Checkpoint | None = None) -> None:
        self.evidence = evidence
        self.inputs = [_entry(exhibit, "input", exhibit.document) for exhibit in evidence.inputs]
        self.work = [_entry(exhibit, "deliverable", exhibit.document) for exhibit in evidence.files]
        if evidence.final:
            self.work.append(_entry(evidence.final, "final message", evidence.final.document))
        self._scopes: dict[tuple[str | None, bool], tuple[Entry, ...]] = {}
        if leaf and leaf.trace:
            timeline = TextExhibit("trace", render(trace_of(evidence), _LONGEST_TRACE))
            self.work.append(_entry(timeline, "trace", timeline.document))
        if leaf and leaf.steps:
            self._take_steps(leaf)

    def scope(self, leaf: Checkpoint) -> tuple[Entry, ...]:
        kind = (leaf.path, leaf.fact is None)
        if kind not in self._scopes:
            wanted = set(scope(self.evidence, leaf))
            self._scopes[kind] = tuple(entry for entry in self.work if entry.exhibit in wanted or entry.role == "trace")
        return self._scopes[kind]

    def fingerprint(self, entries: Sequence[Entry]) -> str:
        """Changes whenever anything changes that a leaf with this scope is asked about."""
        # A page's look depends on the style sheets and pictures beside it.
        shaped_by = self.work if any(entry.document.kind in ("html", "svg") for entry in entries) else ()
        task = self.evidence.task
        marks = [entry.fingerprint for entry in (*self.inputs, *entries, *shaped_by)]
        listed = "\n".join([entry.name for entry in self.work])
        return key_of(task.goal, *task.inputs, listed, *marks).hex()

    def _take_steps(self, leaf: Checkpoint) -> None:
        steps = [Step.model_validate(step) for step in leaf.steps]
        in_scope = self.scope(leaf)
        pages = [entry for entry in in_scope if entry.document.kind == "html"]
        done, faults = {}, []
        for entry in pages:
            assert isinstance(entry.exhibit, FileExhibit)
            try:
                page = entry.exhibit.render(steps, screenshots=True)
                done[entry] = replace(_entry(entry.exhibit, entry.role, page.document), screenshots=page.pictures)
            except BrokenDeliverable as fault:
                faults.append(f"{entry.name}: {fault}")
        if not done:
            raise BrokenDeliverable(faults[0] if faults else "no web page was delivered")
        self.work = [done.get(entry, entry) for entry in self.work if entry in done or entry not in pages]
        self._scopes.clear()


def _entry(exhibit: Exhibit, role: Role, document: Document) -> Entry:
    passages = document.passages
    text = "\n".join([part for passage in passages for part in (passage.text, passage.notes)])
    if redact(text) != text:
        passages = tuple(replace(one, text=redact(one.text), notes=redact(one.notes)) for one in passages)
    fingerprint = key_of(exhibit.name, exhibit.digest, text, document.unread or "", *document.gaps).hex()
    return Entry(exhibit, role, document, passages, estimate_tokens(text) + LABEL_TOKENS * len(passages), fingerprint)
