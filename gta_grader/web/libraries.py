"""Local copies of the scripts and styles that pages load from CDNs, each taken once from its npm package."""

import hashlib
import os
import re
import subprocess
import tarfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from gta_grader.model import CannotGrade
from gta_grader.runtime.extras import require_program
from gta_grader.runtime.secrets import child_environment, redact

# The SHA-256 of each package's archive.
PACKAGES = {
    "bootstrap@3.3.7": "a9de9f9d74b46743821bda60e5f81233c7a2dc83ad4db60d0c0e396dc255fc2a",
    "bootstrap@4.0.0": "4e83bcab5bd031dc0b761381fe928bc6310f4bf060873eab688f20355926f73c",
    "bootstrap-slider@10.6.1": "b7f95567cf8b13d53bc36e9b1bc9ec77b71fb0e6e88304df0e6b7136065bead5",
    "chroma-js@1.3.7": "fca34f40f3baa968f8973f3f292d04930c1f9ab799c9fb1a5388083725d8c987",
    "jquery@1.11.2": "afd014975372db2d80077fd0d43d4b79390a4282698f5f120485ce97e44a93fe",
    "jquery@3.3.1": "2c7c70a1e796c1568ff05d45a8cb2da2a0fc6e37426c65e4eef6ee55e217933e",
    "jquery-ui-dist@1.12.1": "2e25c212ff912419285f791d6c837a51e1668a6f6becfda5f632b984fecaedf5",
    "jquery.cookie@1.4.1": "e5d50c9350bfa17e275e478c5173c6203807bd9a9c186146ba27bb8ba3ee7536",
    "lightbox2@2.11.1": "cf0647467b311023dc1e8f6f621863120f64d2ed1c1e020e7f67085893d053db",
    "popper.js@1.12.9": "4233fad2da34a2a6bc982e7e02c85c14180af075853d97d7e3bfa7124c853cbf",
    "svg.js@2.6.5": "86097e86080db90b0add6b0bec42c1c1902d13add791f2585b4899c6222f8e1f",
    "tachyons@4.10.0": "838c23b19098f046a92e827572ff20960c11c4ad9f977d0c40e2937de70c012f",
}
JQUERY = "jquery@3.3.1/dist/jquery.min.js"
# How an address ends, without any `.min`, and the file that stands in. The first match decides.
_STAND_INS = {
    r"jquery[/@-]([12][\d.]*|latest)(/dist)?(/jquery)?\.js": "jquery@1.11.2/dist/jquery.min.js",
    r"/jquery(-[\d.]+)?(\.slim)?\.js": JQUERY,
    r"/jquery-ui\.js": "jquery-ui-dist@1.12.1/jquery-ui.min.js",
    r"/jquery-ui\.css": "jquery-ui-dist@1.12.1/jquery-ui.min.css",
    r"/jquery\.cookie\.js": "jquery.cookie@1.4.1/jquery.cookie.js",
    r"(bs30|[/@]3\.\d).*/bootstrap\.css": "bootstrap@3.3.7/dist/css/bootstrap.min.css",
    r"(bs30|[/@]3\.\d).*/bootstrap\.js": "bootstrap@3.3.7/dist/js/bootstrap.min.js",
    r"/bootstrap-theme\.css": "bootstrap@3.3.7/dist/css/bootstrap-theme.min.css",
    r"[/@]4\.\d.*/bootstrap\.css": "bootstrap@4.0.0/dist/css/bootstrap.min.css",
    r"[/@]4\.\d.*/bootstrap\.js": "bootstrap@4.0.0/dist/js/bootstrap.min.js",
    r"[/@]4\.\d.*/bootstrap\.bundle\.js": "bootstrap@4.0.0/dist/js/bootstrap.bundle.min.js",
    r"/bootstrap-slider\.js": "bootstrap-slider@10.6.1/dist/bootstrap-slider.min.js",
    r"/bootstrap-slider\.css": "bootstrap-slider@10.6.1/dist/css/bootstrap-slider.min.css",
    r"/popper\.js": "popper.js@1.12.9/dist/umd/popper.min.js",
    r"/tachyons\.css": "tachyons@4.10.0/css/tachyons.min.css",
    r"/lightbox-plus-jquery\.js": "lightbox2@2.11.1/dist/js/lightbox-plus-jquery.min.js",
    r"/lightbox\.js": "lightbox2@2.11.1/dist/js/lightbox.min.js",
    r"/lightbox\.css": "lightbox2@2.11.1/dist/css/lightbox.min.css",
    r"/svg\.js": "svg.js@2.6.5/dist/svg.min.js",
    r"/chroma\.js": "chroma-js@1.3.7/chroma.min.js",
}
FILES = frozenset(_STAND_INS.values())
_NPM_SETTINGS = re.compile(r"npm_config_.*|node_extra_ca_certs|(https?|no)_proxy", re.IGNORECASE)
_NPM_SECONDS = 120


def stand_in(url: str) -> str | None:
    """The file, as `package@version/path`, that serves for an address."""
    plain = url.partition("?")[0].lower().replace(".min.", ".")
    return next((file for ending, file in _STAND_INS.items() if re.search(f"(?:{ending})$", plain)), None)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gta-grader" / "npm"


def read(file: str) -> bytes:
    """Raises CannotGrade if its package is not in the cache and cannot be fetched."""
    return _read(cache_folder(), file)


@cache
def _read(folder: Path, file: str) -> bytes:
    package, _, inner = file.partition("/")
    archive = folder / f"{package.replace('@', '-')}.tgz"
    try:
        if not _is_genuine(archive, package):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                if not _is_genuine(archive, package):
                    _fetch(package, archive)
        with tarfile.open(archive) as files:
            member = files.extractfile(f"package/{inner}")
            assert member
            return member.read()
    except (OSError, subprocess.TimeoutExpired) as fault:
        raise CannotGrade(f"the page needs {package}, which could not be put in {folder}: {fault}") from None


def _is_genuine(archive: Path, package: str) -> bool:
    return archive.is_file() and hashlib.sha256(archive.read_bytes()).hexdigest() == PACKAGES[package]


def _fetch(package: str, archive: Path) -> None:
    """npm itself knows the user's registry, proxy and login. Nothing is installed, and none of its scripts runs."""
    npm = require_program("npm", "npm", f"Fetching {package} for the page")
    settings = {name: value for name, value in os.environ.items() if _NPM_SETTINGS.fullmatch(name)}
    with TemporaryDirectory(dir=archive.parent) as scratch:
        done = subprocess.run(
            [npm, "pack", "--ignore-scripts", "--fetch-retries=0", "--loglevel=error", package],
            cwd=scratch,
            env=child_environment() | settings,
            capture_output=True,
            text=True,
            timeout=_NPM_SECONDS,
            check=False,
        )
        if done.returncode:
            cause = redact(done.stderr.strip().partition("\n")[0])
            raise CannotGrade(f"the page needs {package}, and `npm pack {package}` failed: {cause}")
        if not _is_genuine(fetched := Path(scratch, archive.name), package):
            raise CannotGrade(f"the page needs {package}, but npm gave an archive with another checksum")
        fetched.replace(archive)
