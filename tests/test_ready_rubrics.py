"""Grades the example runs against the ready rubrics. The verdicts below were worked out from the inputs."""

import json
import os
import subprocess
import sys

import pytest

import gta_grader
from tests.conftest import ROOT

RUBRICS, FIXTURES = ROOT / "rubrics", ROOT / "fixtures"
BLOCKED = "blocked"
RIGHT, WRONG, HALF_RIGHT, UNREACHED, PENALISED = (10, 10), (10, 0), (10, 5), (10, BLOCKED), (0, 10)
JUDGED = (None, None)

# Each leaf's score in the good run and in the flawed one, with no chat model.
EXPECTED = {
    "sales-review": {
        RIGHT: "report july september best-product sections chart length",
        WRONG: "total august advice",
        UNREACHED: "cause",
        PENALISED: "placeholder",
    },
    "data-analysis": {
        RIGHT: "shape open-tickets median worst-team",
        WRONG: "duplicates on-time late cleaning",
        JUDGED: "advice caution",
    },
    "research-report": {
        RIGHT: "report saving sections length",
        WRONG: "payback routes",
        PENALISED: "invented-source",
        JUDGED: "conflict risks citations",
    },
    "slide-deck": {
        RIGHT: "deck revenue cost length",
        WRONG: "churn",
        UNREACHED: "cause",
        PENALISED: "leak",
        JUDGED: "titles chart legible",
    },
    "financial-model": {
        RIGHT: "workbook revenue loss break-even",
        WRONG: "npv live no-errors",
        JUDGED: "linked formats",
    },
    "web-page": {RIGHT: "page add total", WRONG: "remove reload refusal", JUDGED: "layout labels"},
    "code-change": {
        RIGHT: "compound tests-pass",
        HALF_RIGHT: "leftovers",
        WRONG: "unchanged command-line tests-catch-the-bug",
        JUDGED: "focused honest",
    },
    "poster-image": {RIGHT: "image name place price", WRONG: "size date address", JUDGED: "hierarchy mood cut-off"},
    "how-to-video": {RIGHT: "video coffee water", WRONG: "length time", JUDGED: "sequence legible"},
    "phone-greeting": {RIGHT: "recording length name", WRONG: "days emergency", JUDGED: "invitation"},
}
PROGRAMS = {
    "web-page": ["chromium"],
    "code-change": ["bwrap"],
    "poster-image": ["tesseract"],
    "how-to-video": ["ffmpeg", "tesseract"],
    "phone-greeting": ["ffmpeg"],
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:  # The fixture that does this for each test runs after this one.
        patch.delenv("EVAL_OPENAI_MODEL", raising=False)
        graded = gta_grader.grade(RUBRICS, [FIXTURES / "good", FIXTURES / "flawed"], out=tmp_path_factory.mktemp("out"))
    return {(result.run, result.task): result for result in graded}


def test_every_rubric_has_expected_verdicts(results):
    assert {task for _, task in results} == set(EXPECTED)


@pytest.mark.parametrize(
    "task", [pytest.param(task, marks=pytest.mark.needs(*PROGRAMS.get(task, ()))) for task in EXPECTED]
)
@pytest.mark.parametrize(("column", "run"), list(enumerate(["good", "flawed"])))
def test_each_leaf_gets_its_verdict_and_only_judged_leaves_wait(results, task, column, run):
    leaves = [one for one in results[run, task].checkpoints if one.leaf]
    scores = {leaf.id: BLOCKED if leaf.status == BLOCKED else leaf.score for leaf in leaves}
    assert scores == {leaf: pair[column] for pair, names in EXPECTED[task].items() for leaf in names.split()}
    assert all("only a chat model" in leaf.reason for leaf in leaves if leaf.score is None)


def test_the_bundled_example_needs_no_key_and_no_other_program(tmp_path):
    runs = [FIXTURES / run for run in ("good", "flawed", "empty")]
    command = [sys.executable, "-m", "gta_grader", "grade", RUBRICS / "sales-review", *runs, "--json"]
    environment = os.environ | {"PATH": str(tmp_path)}
    done = subprocess.run([*command, "--out", tmp_path / "out"], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    scores = {name: run["metrics"]["root_score"] for name, run in json.loads(done.stdout)["runs"].items()}
    findings = (20 / 3 + 10) / 6  # Two months of three, and the best product.
    assert scores == pytest.approx({"good": 10, "flawed": (4 * findings + 10 - 0.5 * 10) / 6, "empty": 0})
