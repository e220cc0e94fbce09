"""The work on one task, as checks and judges see it."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from gta_grader.evidence.exhibit import Exhibit, TextExhibit, open_files, read_together
from gta_grader.evidence.inputs import input_files as input_files
from gta_grader.evidence.library import Library
from gta_grader.model import FINAL_MESSAGE, Submission, Task

_MEDIA = frozenset({"image", "audio", "video"})


class Evidence:
    def __init__(self, task: Task, submission: Submission, library: Library) -> None:
        self.task = task
        self.submission = submission
        self.library = library
        self.inputs = open_files(input_files(task, work=submission.files.values()), library)
        self.absent_inputs = [name for name in task.inputs if not (task.folder / name).exists()]
        given = {exhibit.digest for exhibit in self.inputs if exhibit.size}
        submitted = open_files(submission.files, library)
        self.files = [exhibit for exhibit in submitted if exhibit.digest not in given]
        self.copied_inputs = [exhibit.name for exhibit in submitted if exhibit.digest in given]
        self.final = TextExhibit(FINAL_MESSAGE, submission.final_message) if submission.final_message.strip() else None
        self._opened = (*self.inputs, *submitted)
        read_together(self.inputs)
        read_together(self.files)

    def confirm(self) -> None:
        """Raises FileChanged if a file has changed or vanished since it was hashed.

        What the exhibits return is safe without this. Call it before keeping what was found at a file's path.
        """
        for exhibit in self._opened:
            exhibit.confirm()

    @property
    def work(self) -> Sequence[Exhibit]:
        """The files, then the final message."""
        return [*self.files, self.final] if self.final else self.files

    def select(self, path: str | None) -> Sequence[Exhibit]:
        """What a `path` names. With none: the files, or the final message if there are none."""
        final = [self.final] if self.final else []
        if path is None:
            return self.files or final
        files = [exhibit for exhibit in self.files if matches(path, exhibit.name)]
        return (final or files) if path == FINAL_MESSAGE else files


def blind_spot(exhibits: Sequence[Exhibit]) -> str | None:
    """Why not finding some text in these proves nothing, if we failed to read part of them."""
    # Words in a picture or a recording beside a report are not where its text is expected.
    only_media = all(exhibit.document.kind in _MEDIA for exhibit in exhibits)
    for exhibit in exhibits:
        document = exhibit.document
        if (document.unread or document.gaps) and (only_media or document.kind not in _MEDIA):
            return f"{exhibit.name}: {document.unread or document.gaps[0]}"
    return None


def matches(pattern: str, name: str) -> bool:
    """A glob that ignores letter case. Without a slash it matches at any depth; `**` crosses folders."""
    return any(_matches_parts(parts, name.casefold().split("/")) for parts in _readings(pattern))


@lru_cache(maxsize=1024)
def _readings(pattern: str) -> list[list[str]]:
    """The glob's folder parts, once for each choice in its braces."""
    if braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern):
        before, after = pattern[: braces.start()], pattern[braces.end() :]
        return [parts for choice in braces[1].split(",") for parts in _readings(before + choice.strip() + after)]
    pattern = pattern.casefold().replace("\\", "/")
    if pattern.endswith("/"):
        pattern += "**"
    return [[part for part in pattern.split("/") if part not in ("", ".")] if "/" in pattern else ["**", pattern]]


def _matches_parts(pattern: list[str], name: list[str]) -> bool:
    if not pattern or not name:
        return not pattern and not name
    if pattern[0] == "**":
        return len(pattern) == 1 or any(_matches_parts(pattern[1:], name[skip:]) for skip in range(len(name)))
    # A name such as "report [final].docx" is meant as written.
    return (pattern[0] == name[0] or fnmatchcase(name[0], pattern[0])) and _matches_parts(pattern[1:], name[1:])
