import hashlib
import tarfile

import pytest

from gta_grader.model import CannotGrade
from gta_grader.web import libraries
from gta_grader.web.server import localised
from tests.conftest import write_files


@pytest.mark.parametrize(
    ("url", "file"),
    [
        ("https://cdn.example/jquery-3.2.1.slim.min.js", libraries.JQUERY),
        ("http://cdn.example/libs/jquery/1.4/jquery.min.js", "jquery@1.11.2/dist/jquery.min.js"),
        ("//cdn.example/jquery-1.9.1.js?v=2", "jquery@1.11.2/dist/jquery.min.js"),
        ("https://cdn.example/bs30/css/bootstrap.min.css", "bootstrap@3.3.7/dist/css/bootstrap.min.css"),
        ("https://cdn.example/bootstrap/4.3.1/js/bootstrap.js", "bootstrap@4.0.0/dist/js/bootstrap.min.js"),
        ("https://cdn.example/libs/jqueryui/1.8/jquery-ui.min.js", "jquery-ui-dist@1.12.1/jquery-ui.min.js"),
    ],
)
def test_a_known_library_is_loaded_from_us(url, file):
    page = f'<script src="{url}" integrity="sha384-a+/b="></script><script src="https://cdn.example/own.js">'
    assert localised(page) == (f'<script src="/lib/{file}"></script><script src="https://cdn.example/own.js">', {file})


@pytest.fixture
def npm(tmp_path, monkeypatch):
    """A stand-in that hands out one archive, and notes the settings that it was given."""
    write_files(tmp_path, {"package/dist/jquery.min.js": "the library"})
    with tarfile.open(tmp_path / "made.tgz", "w:gz") as archive:
        archive.add(tmp_path / "package", "package")
    script = f'#!/bin/sh\necho "$npm_config_registry$OTHER_API_KEY" >> {tmp_path}/calls\n'
    write_files(tmp_path, {"bin/npm": f"{script}cp {tmp_path}/made.tgz jquery-3.3.1.tgz"})["bin/npm"].chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("npm_config_registry", "own-registry")
    monkeypatch.setenv("OTHER_API_KEY", "secret")
    return hashlib.sha256((tmp_path / "made.tgz").read_bytes()).hexdigest()


def test_a_package_is_fetched_once_with_the_users_settings(npm, tmp_path, monkeypatch):
    monkeypatch.setitem(libraries.PACKAGES, "jquery@3.3.1", npm)
    write_files(libraries.cache_folder(), {"jquery-3.3.1.tgz": "damaged"})
    for _ in range(2):
        libraries._read.cache_clear()
        assert libraries.read(libraries.JQUERY) == b"the library"
    assert (tmp_path / "calls").read_text() == "own-registry\n"


def test_an_archive_with_another_checksum_is_not_kept(npm):
    with pytest.raises(CannotGrade, match="another checksum"):
        libraries.read(libraries.JQUERY)
    assert not list(libraries.cache_folder().glob("*.tgz"))
