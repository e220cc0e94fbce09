import pytest

from gta_grader.evidence import Source
from tests.conftest import write_files


@pytest.fixture
def exhibit_of(evidence_of):
    """The named file, with any others beside it."""

    def build(name, content, beside=None):
        return next(file for file in evidence_of({name: content, **(beside or {})}).files if file.name == name)

    return build


@pytest.fixture
def source_of(tmp_path):
    """For calling a reader in this process, where a test can change a limit or take a program away."""
    return lambda name, content: Source(write_files(tmp_path / "source", {name: content})[name], name)
