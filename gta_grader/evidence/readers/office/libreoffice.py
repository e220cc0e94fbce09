"""Runs LibreOffice on a copy of a file, with macros and links switched off."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, is_zipfile

from lxml import etree

from gta_grader.evidence import limits
from gta_grader.evidence.document import Picture, spread
from gta_grader.evidence.readers.office.package import open_package
from gta_grader.model import CannotGrade
from gta_grader.runtime.extras import require_program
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


class Printout:
    def __init__(self, pdf: Path) -> None:
        from gta_grader.evidence.readers.pdf import open_pdf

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
    with TemporaryDirectory(prefix="gta-grader-") as name:
        folder = Path(name)
        copy, result = folder / f"document.{kind}", folder / "out" / f"document.{target}"
        if kind in _OOXML:
            _copy_without_links(path, copy, parts or {})
        else:
            if is_zipfile(path):
                with ZipFile(path) as archive:
                    limits.check_archive(archive)
            shutil.copyfile(path, copy)
        with _profile(folder) as profile:
            options = ["--headless", "--norestore", "--nolockcheck", f"-env:UserInstallation={profile.as_uri()}"]
            _run([program, *options, "--convert-to", target, "--outdir", str(result.parent), str(copy)], folder)
        if not result.is_file():
            raise CannotGrade(f"LibreOffice could not open this {kind.upper()} file")
        yield result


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

    try:
        root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gta-grader/libreoffice"
        root.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        root = scratch
    number = 0
    while True:
        lock = FileLock((root if os.access(root, os.W_OK) else scratch) / f"{number}.lock", blocking=False)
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


def _run(command: list[str], folder: Path) -> None:
    # The locale decides how dates and numbers are shown.
    environment = child_environment() | {"TMPDIR": str(folder), "LC_ALL": "C.UTF-8"}
    quiet = subprocess.DEVNULL
    # No time limit here: the one on the worker process ends its whole group, and soffice starts a child of its own.
    subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=folder, env=environment, check=False)
