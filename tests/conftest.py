import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

import gta_grader
from gta_grader.evidence import Evidence, Library
from gta_grader.model import Checkpoint, Submission, Task
from gta_grader.runtime.browser import has_browser
from tests.support.chat_server import ChatServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def pytest_runtest_setup(item):
    """Skips a test marked `needs("ffmpeg")` where that program is missing, except in CI, which must run them all."""
    for program in (name for mark in item.iter_markers("needs") for name in mark.args):
        if not (has_browser() if program == "chromium" else shutil.which(program)):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(autouse=True)
def _no_judge_from_the_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("EVAL_", "OPENAI_")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shared():
    """Real data that is kept beside the checkout, not in it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the real data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def library():
    library = Library()
    yield library
    library.close()


def write_files(folder, files):
    """Writes {name: text, bytes or a path to copy} and returns {name: path}."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content.read_bytes() if isinstance(content, Path) else content
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return {name: folder / name for name in files}


@pytest.fixture
def evidence_of(tmp_path, library):
    """Evidence for {name: content}. Inputs are written to `evidence.task.folder`."""
    numbers = count()

    def build(files, final="", inputs=None, goal="Do the work."):
        folder = tmp_path / f"case{next(numbers)}"
        given = write_files(folder / "rubric", inputs or {})
        leaf = Checkpoint(id="leaf", requirement="It is done.")
        task = Task(id="task", goal=goal, inputs=tuple(given), checkpoints=(leaf,), folder=folder / "rubric")
        return Evidence(task, Submission(final_message=final, files=write_files(folder / "files", files)), library)

    return build


@pytest.fixture
def chat_server(monkeypatch):
    monkeypatch.setattr("gta_grader.runtime.chat._FIRST_WAIT", 0.001)
    monkeypatch.setattr("gta_grader.runtime.chat._FIRST_WAIT_IF_LIMITED", 0.001)
    with ChatServer() as server:
        yield server
        server.shutdown()


@pytest.fixture
def grade_task(tmp_path):
    """Grades {name: content} against some checkpoints and returns the task's result. Calls share one OUT."""

    def grade(checkpoints, files, *, final=None, task=(), judge="none", **options):
        rubric = {"id": "t", "goal": "Write the report.", "checkpoints": checkpoints, **dict(task)}
        (tmp_path / "rubric.json").write_text(json.dumps(rubric))
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        write_files(tmp_path / "run/t/files", files)
        write_files(tmp_path / "run/t", {"final.txt": final} if final else {})
        if isinstance(judge, ChatServer):
            judge, options = "scripted", {"base_url": judge.url, **options}
        (result,) = gta_grader.grade(
            tmp_path / "rubric.json", tmp_path / "run", out=tmp_path / "out", judge=judge, **options
        )
        return result

    return grade
