"""Which files were delivered."""

from typing import ClassVar

from gta_grader.checks.base import Check, Finding
from gta_grader.checks.each_file import FileCheck, Sighting, listing, nothing_matches
from gta_grader.checks.fields import Range, Text
from gta_grader.evidence import Evidence, Exhibit
from gta_grader.evidence.kinds import misnamed
from gta_grader.model import CannotGrade


class FileExists(FileCheck):
    """A file that opens, holds something and is what its name says."""

    reads_text: ClassVar[bool] = False

    path: Text

    @property
    def expected(self) -> str:
        return f"a valid file matching {self.path}"

    def inspect(self, exhibit: Exhibit, evidence: Evidence) -> Sighting:
        flaw = _flaw(exhibit)
        return Sighting(not flaw, flaw or f"{exhibit.document.kind}, {exhibit.size:,} bytes")


class FileCount(Range, Check):
    """The number of files that would each satisfy `file_exists`."""

    def run(self, evidence: Evidence) -> Finding:
        expected = f"{self.span} valid files" + (f" matching {self.path}" if self.path else "")
        if not evidence.select(None):
            return Finding(credit=False, expected=expected, observed=nothing_matches(self.path, evidence))
        matched = evidence.select(self.path) if self.path else evidence.files
        unread = [exhibit for exhibit in matched if exhibit.document.unread]
        flaws = {exhibit.name: _flaw(exhibit) for exhibit in matched if not exhibit.document.unread}
        valid = [name for name, flaw in flaws.items() if not flaw]
        outcomes = {self.admits(len(valid) + more) for more in range(len(unread) + 1)}
        if len(outcomes) > 1:
            raise CannotGrade(f"{unread[0].name}: {unread[0].document.unread}")
        met = outcomes.pop()
        observed = f"{len(valid)}: {listing(valid)}" if valid else "0"
        if left_out := [f"{name} ({flaw})" for name, flaw in flaws.items() if flaw]:
            observed += f"; not counted: {listing(left_out)}"
        if met and not valid and all(_flaw(exhibit) for exhibit in evidence.select(None)):
            met, observed = False, "nothing valid was delivered"
        return Finding(credit=met, expected=expected, observed=observed)


def _flaw(exhibit: Exhibit) -> str | None:
    document = exhibit.document
    if not document.broken and misnamed(exhibit.name, document.kind):
        return f"the file is {document.kind}, which is not what its name says"
    return document.broken
