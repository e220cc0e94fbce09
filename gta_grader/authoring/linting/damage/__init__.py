"""Ways to make right work wrong while its files still open: drop one, empty a section, or change the numbers.

Each format's module has three functions of `(path, document)`: `sections` names the parts that hold something, by
index, while `renumbered`, and `emptied` with an index, give the bytes of a damaged file.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from gta_grader.authoring.linting.damage.numbers import with_other_numbers
from gta_grader.evidence import Document, Evidence, FileExhibit, Library, limits, open_files
from gta_grader.model import FINAL_MESSAGE, Submission, describe

_MODULES = {
    **dict.fromkeys(("text", "markdown", "json", "csv"), "text"),
    **dict.fromkeys(("docx", "xlsx", "pptx"), "office"),
    "html": "html",
    "pdf": "pdf",
}


class NotDamaged(Exception):
    """The damage could not be done, or would not have been the one that it claims to be."""


@dataclass(frozen=True, slots=True)
class Damage:
    description: str
    # None for the final message.
    exhibit: FileExhibit | None
    # The function that gives the new bytes, with its last arguments. None takes the file away.
    change: tuple[str, *tuple[int, ...]] | None = None

    def apply(self, work: Submission, folder: Path, library: Library) -> Submission:
        """Writes only in `folder`."""
        if not self.exhibit:
            return replace(work, final_message=with_other_numbers(work.final_message) if self.change else "")
        name, copy = self.exhibit.name, folder / self.exhibit.source.path.name
        if not self.change:
            return replace(work, files={other: path for other, path in work.files.items() if other != name})
        files = {**work.files, name: copy}
        copy.write_bytes(_call(library, self.exhibit, *self.change))
        _confirm(self.exhibit.document, next(one for one in open_files(files, library) if one.name == name).document)
        return replace(work, files=files)


def damages_of(evidence: Evidence) -> tuple[list[Damage], list[str]]:
    """All that can be done to the work, and what cannot."""
    damages, skipped = [], []
    for exhibit in evidence.files:
        damages.append(Damage(f"{exhibit.name} being dropped", exhibit))
        try:
            damages += _inside(exhibit, evidence.library)
        except NotDamaged as fault:
            skipped.append(f"could not damage what is in {exhibit.name}: {fault}")
    paths = {(one.check or {}).get("path", one.path) for one, _ in evidence.task.walk()}
    # Beside files, a final message is a cover note, unless the rubric asks about it.
    if evidence.final and (not evidence.files or FINAL_MESSAGE in paths):
        damages.append(Damage("the final message being dropped", None))
        if _has_numbers(evidence.final.document):
            damages.append(Damage("the numbers in the final message being changed", None, ("renumbered",)))
    return damages, skipped


def _inside(exhibit: FileExhibit, library: Library) -> Iterator[Damage]:
    document = exhibit.document
    if cause := document.broken or document.unread:
        raise NotDamaged(cause)
    if document.kind not in _MODULES:
        raise NotDamaged(f"files of the kind {document.kind} can only be dropped")
    if _has_numbers(document):
        yield Damage(f"the numbers in {exhibit.name} being changed", exhibit, ("renumbered",))
    for index, section in _call(library, exhibit, "sections").items():
        yield Damage(f"{section} of {exhibit.name} being emptied", exhibit, ("emptied", index))


def _has_numbers(document: Document) -> bool:
    return any(with_other_numbers(passage.text) != passage.text for passage in document.passages)


def _call(library: Library, exhibit: FileExhibit, function: str, *more: int) -> Any:
    module, arguments = f"{__name__}.{_MODULES[exhibit.document.kind]}", (exhibit.source.path, exhibit.document, *more)
    try:
        if exhibit.document.kind == "pdf":  # PDFium is not safe across threads.
            return library.workers.call(f"{module}:{function}", *arguments, seconds=limits.READ_SECONDS)
        return getattr(import_module(module), function)(*arguments)
    except Exception as fault:
        raise NotDamaged(describe(fault)) from fault


def _confirm(before: Document, after: Document) -> None:
    """Any leaf would notice a file that no longer opens, and none can notice a change that does not show."""
    if cause := after.broken or after.unread:
        raise NotDamaged(f"the file would no longer open ({cause})")
    if after.text.split() == before.text.split():
        raise NotDamaged("its text would stay the same")
