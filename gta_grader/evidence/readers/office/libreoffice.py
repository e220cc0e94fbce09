"""Runs LibreOffice on a copy of a file, with macros and links switched off."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from lxml import etree

from gta_grader.evidence import limits
from gta_grader.evidence.document import Picture, spread
from gta_grader.evidence.mishaps import mishap, require_room, work_folder
from gta_grader.evidence.readers.office.package import open_package
from gta_grader.model import BrokenDeliverable
from gta_grader.runtime.extras import require_program
from gta_grader.runtime.scratch import cache_folder
from gta_grader.runtime.secrets import child_environment

_SETTINGS = {
    "Office.Common/Security/Scripting": {
        "DisableMacrosExecution": "true",
        "MacroSecurityLevel": "3",
        "BlockUntrustedRefererLinks": "true",
        "DisableActiveContent": "true",
    },
    "Office.Common/Misc": {"UseOpenCL": "false", "UseLocking": "false"},
    "Office.Calc/Content/Update": {"Link": "1"},  # Never.
    "Office.Calc/Formula/Load": {"OOXMLRecalcMode": "0", "ODFRecalcMode": "0"},  # Always.
    "Office.Writer/Content/Update": {"Link": "0"},  # Never.
}
_OOXML = ("docx", "xlsx", "pptx")
_BLANKS = {
    **dict.fromkeys((".xls", ".ods"), (".fods", "spreadsheet")),
    **dict.fromkeys((".ppt", ".odp"), (".fodp", "presentation")),
}


class Printout:
    def __init__(self, pdf: Path) -> None:
        from gta_grader.evidence.readers.pdf.pages import open_pdf

        self._pdf = pdf
        with open_pdf(pdf) as document:
            self.page_count = len(document)

    def pictures(self, limit: int, places: Sequence[str] = ()) -> list[Picture]:
        """`places` name the pages, if there is one for each."""
        from gta_grader.evidence.readers.pdf import render_pages

        pages = spread(self.page_count, limit)
        drawn = render_pages(self._pdf, pages)
        if len(places) != self.page_count:
            return drawn
        return [replace(picture, location=places[page]) for page, picture in zip(pages, drawn, strict=True)]


@contextmanager
def printed(path: Path, kind: str, parts: Mapping[str, bytes] | None = None) -> Iterator[Printout]:
    with converted(path, kind, "pdf", f"laying out {kind.upper()} pages", parts) as pdf:
        yield Printout(pdf)


@contextmanager
def converted(
    path: Path, kind: str, target: str, purpose: str, parts: Mapping[str, bytes] | None = None
) -> Iterator[Path]:
    """The file in the format `target`. `parts` take the place of those so named in an Open XML file."""
    program = require_program("soffice", "libreoffice", purpose)
    with work_folder() as folder:
        copy = folder / f"document.{kind}"
        if kind in _OOXML:
            _copy_without_links(path, copy, parts or {})
        else:
            _copy(path, copy)
        if result := _convert(program, copy, target):
            try:
                yield result
            except BrokenDeliverable as fault:
                raise mishap(f"LibreOffice's copy could not be read: {fault}") from fault
        # We have read an Open XML file ourselves. Another is to blame only if LibreOffice opens a sound one.
        elif kind not in _OOXML and _convert(program, _blank(copy), target):
            raise BrokenDeliverable(f"the {kind.upper()} file is damaged or locked: LibreOffice cannot open it")
        else:
            raise mishap(f"LibreOffice could not open this {kind.upper()} file, or lacks the part that does")


def _convert(program: str, path: Path, target: str) -> Path | None:
    folder = path.parent
    result = folder / "out" / f"{path.stem}.{target}"
    # The locale decides how dates and numbers are shown.
    environment = child_environment() | {"TMPDIR": str(folder), "LC_ALL": "C.UTF-8"}
    with _profile(folder) as profile:
        options = ["--headless", "--norestore", "--nolockcheck", f"-env:UserInstallation={profile.as_uri()}"]
        command = [program, *options, "--convert-to", target, "--outdir", str(result.parent), str(path)]
        # The worker's time limit serves here too: it ends the whole group, and soffice starts a child of its own.
        done = subprocess.run(command, input=b"", capture_output=True, cwd=folder, env=environment, check=False)
    # By now it has removed its own files, which take about three times the document's size.
    require_room(folder, 3 * path.stat().st_size)
    if result.is_file() and not done.returncode:
        return result
    if b"could not be loaded" in done.stdout + done.stderr:
        return None
    raise mishap(f"LibreOffice made no {target.upper()} of this file (exit {done.returncode})")


def _blank(like: Path) -> Path:
    """An empty document for the same application."""
    suffix, body = _BLANKS.get(like.suffix, (".fodt", "text"))
    blank = like.with_name("blank" + suffix)
    blank.write_text(
        '<?xml version="1.0"?><office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"'
        f' office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.{body}">'
        f"<office:body><office:{body}/></office:body></office:document>"
    )
    return blank


def _copy(path: Path, copy: Path) -> None:
    with suppress(BadZipFile), ZipFile(path) as archive:
        limits.check_archive(archive)
    shutil.copyfile(path, copy)


def _copy_without_links(path: Path, copy: Path, parts: Mapping[str, bytes]) -> None:
    with open_package(path) as package, ZipFile(copy, "w") as output:
        for name in dict.fromkeys(package.archive.namelist()):
            if name in parts:
                output.writestr(name, parts[name])
            elif name.lower().endswith(".rels"):
                links = package.xml(name)
                for link in links:
                    if link.get("TargetMode") == "External" and not link.get("Type", "").endswith("/hyperlink"):
                        link.set("Target", "about:blank")
                output.writestr(name, etree.tostring(links))
            else:
                with package.archive.open(name) as original, output.open(name, "w") as written:
                    shutil.copyfileobj(original, written)


@contextmanager
def _profile(scratch: Path) -> Iterator[Path]:
    """One that no other conversion is using, since two would share one process. It is kept, as making it is slow."""
    from filelock import FileLock, Timeout

    root, number = cache_folder("libreoffice") or scratch, 0
    while True:
        lock = FileLock(root / f"{number}.lock", blocking=False)
        with suppress(Timeout):
            lock.acquire()
            break
        number += 1
    try:
        profile = Path(lock.lock_file).with_suffix("")
        (profile / "user").mkdir(parents=True, exist_ok=True)
        _write_settings(profile / "user/registrymodifications.xcu")
        yield profile
    finally:
        lock.release()


def _write_settings(path: Path) -> None:
    """LibreOffice adds entries of its own to this file, without which it sets the profile up again."""
    kept = (
        re.findall(r'<item oor:path="/org.openoffice.Setup/.*</item>', path.read_text("utf-8")) if path.exists() else []
    )
    ours = (
        f'<item oor:path="/org.openoffice.{group}"><prop oor:name="{name}"><value>{value}</value></prop></item>'
        for group, values in _SETTINGS.items()
        for name, value in values.items()
    )
    items = "\n".join([*kept, *ours])
    path.write_text(f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">\n{items}\n</oor:items>', "utf-8")
