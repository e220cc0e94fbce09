"""Every limit on what is read. Each is well above real use, and passing one is our failure, never the agent's."""

from typing import TYPE_CHECKING

from gta_grader.model import CannotGrade

if TYPE_CHECKING:
    from zipfile import ZipFile

MEGABYTE = 1_000_000

FILE_BYTES = 2_000 * MEGABYTE
TEXT_BYTES = 200 * MEGABYTE
ARCHIVE_BYTES = 2_000 * MEGABYTE
ARCHIVE_MEMBERS = 20_000
ARCHIVE_DEPTH = 5
# What must be free on the temporary disk for another program to be trusted.
SPARE_BYTES = 16 * MEGABYTE
PAGES = 5_000
CELLS = 20_000_000
# Columns that one merged cell is taken to span.
CELL_SPAN = 100
PIXELS = 150_000_000
# OCR takes a second or two for each page or picture, so a file's later ones are declared as gaps.
OCR_PICTURES = 60
SPEECH_SECONDS = 1_200
READ_SECONDS = 300
# One XML part of an Office file, other than its sheets, which are streamed.
OFFICE_PART_BYTES = 100 * MEGABYTE
PAGE_LOAD_SECONDS = 30
# How many times over a page may have that time, when other programs keep it from the processor.
PAGE_TURNS = 6
STEP_SECONDS = 5
PATTERN_SECONDS = 5


def check(count: float, limit: int, what: str) -> None:
    """Refuses a count past its limit. `what` is the unit, such as "pages"."""
    if count > limit:
        raise CannotGrade(f"{count:,.0f} {what} is past the limit of {limit:,}")


def check_archive(archive: "ZipFile") -> None:
    """zipfile never yields more of a member than its stated size, so the directory can be trusted."""
    members = archive.infolist()
    check(len(members), ARCHIVE_MEMBERS, "archive members")
    check(sum(member.file_size for member in members), ARCHIVE_BYTES, "unpacked bytes")
