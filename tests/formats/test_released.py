"""Each folder here was written by a release, and is never changed. Every later release must open it whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pydantic_core import to_jsonable_python

import gta_grader
from gta_grader.cli import main
from gta_grader.grading.out_folder import RESULT
from gta_grader.runtime.store import Store
from gta_grader.runtime.verdicts import load_verdicts


@pytest.fixture(params=["1"], autouse=True)
def _in_a_copy(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / request.param, tmp_path / "project"))


def is_within(old, new):
    """Keys may have been added since."""
    if isinstance(old, dict):
        return all(key in new and is_within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def test_results_and_summary_lose_nothing():
    results = gta_grader.Results("graded")
    assert is_within(json.loads(Path("graded/summary.json").read_bytes()), to_jsonable_python(results.summary))
    lines = [*Path("graded/results.jsonl").read_bytes().splitlines()]
    assert len(lines) == len(list(results)) == 6
    for line in (*lines, *Path("graded/assisted.jsonl").read_bytes().splitlines()):
        assert is_within(json.loads(line), to_jsonable_python(RESULT.validate_json(line)))


def test_stored_verdicts_load():
    with closing(sqlite3.connect("graded/store.sqlite")) as database:
        rows = {key: json.loads(value) for key, value in database.execute("SELECT key, value FROM entries")}
    scores = {key: value["score"] for key, value in rows.items() if "score" in value}
    with closing(Store(Path("graded/store.sqlite"))) as store:
        verdicts = load_verdicts(store, {key: key for key in scores})
    assert scores
    assert {key: verdict.score for key, verdict in verdicts.items()} == scores


@pytest.mark.parametrize(
    "command",
    ["report graded", "compare graded", "export graded --format csv", "calibrate graded --labels labels.jsonl"],
)
def test_commands_read_it(command):
    assert main(command.split()) == 0


def test_its_rubrics_runs_and_labels_grade_as_they_did(chat_server):
    def outcomes(results):
        return [(one.run, one.trial, one.task, one.bounds, one.rubric, one.work) for one in results]

    before = outcomes(gta_grader.Results("graded"))
    options = {"out": "graded", "labels": "labels.jsonl", "judge": "scripted", "base_url": chat_server.url}
    again = gta_grader.grade("rubrics.yaml", ["graded/runs/clerk", "plain"], **options)
    assert outcomes(again) == before
    assert again.runs["clerk"].assisted
