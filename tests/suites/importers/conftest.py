import json

import pytest

from gta_grader.suites import load_rubrics
from tests.conftest import write_files


@pytest.fixture
def load(tmp_path):
    """Writes {name: text or JSON data} and loads the first file, or with `folder` all of them."""

    def load(files, *, folder=False):
        texts = {name: json.dumps(data) if isinstance(data, dict | list) else data for name, data in files.items()}
        first, *_ = write_files(tmp_path / "rubrics", texts).values()
        return load_rubrics([tmp_path / "rubrics" if folder else first], keep_places=True)

    return load
