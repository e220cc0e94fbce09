import pytest

from gta_grader.api.tracing import trace
from tests.conftest import write_files
from tests.traces.recordings import jsonl


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as they are, and anything else as a record a line."""

    def read(content, **options):
        data = content if isinstance(content, str | bytes) else jsonl(content)
        return trace(write_files(tmp_path, {"trace.log": data})["trace.log"], **options)

    return read
