import json
import random

import pytest

import gta_grader
from gta_grader.reports.agreement import Counts, Sample, agreements, wilson
from tests.conftest import write_files
from tests.support.chat_server import verdict

# (judge's score, label): 40 true passes, 10 false passes, 5 false fails and 45 true fails.
CASES = [(10, 1)] * 40 + [(8, 0)] * 9 + [(10, 0)] + [(6, 1)] * 5 + [(0, 0)] * 45


@pytest.fixture
def calibrate(grade_task, chat_server, tmp_path):
    chat_server.script = lambda request: {"verdicts": [verdict(name, CASES[int(name)][0]) for name in request.leaves]}
    leaves = [{"id": str(n), "requirement": f"Leaf {n}."} for n in range(100)]
    grade_task(
        [*leaves, {"id": "code", "weight": 0, "check": {"type": "contains", "text": "x"}}],
        {"a.md": "x"},
        judge=chat_server,
    )
    return lambda labels: gta_grader.calibrate(tmp_path / "out", write_files(tmp_path, {"labels": labels})["labels"])


@pytest.mark.parametrize(
    "labels",
    [
        "\n".join(json.dumps({"task": "t", "checkpoint": n, "label": bool(met)}) for n, (_, met) in enumerate(CASES)),
        "My labels\n\nTask;Checkpoint;Label\n"
        + "".join(f"t;{n};{'Yes' if met else 'NO'}\n" for n, (_, met) in enumerate(CASES)),
    ],
    ids=["jsonl", "csv"],
)
def test_figures_worked_out_on_paper(calibrate, labels):
    found = calibrate(labels)
    figures = (
        found.accuracy,
        found.kappa,
        found.false_pass_rate,
        found.false_fail_rate,
        found.corrected_leaf_sr["run"],
    )
    assert [figure.value for figure in figures] == pytest.approx([85, 0.7, 100 * 10 / 55, 100 * 5 / 45, 45])
    assert all(figure.low < figure.value < figure.high for figure in figures)
    assert (found.leaf_sr["run"], found.disagreements[0].checkpoint) == (50, "49")
    assert "85.0%" in str(found)


def test_what_the_labels_cannot_give_is_not_stated(calibrate):
    found = calibrate("task,checkpoint,label\nt,0,1\nt,1,1\nt,2,\nt,code,1\n")
    assert (found.compared, found.left_out) == (2, {"decided by code": 1})
    assert (found.kappa, found.false_pass_rate, found.corrected_leaf_sr["run"]) == (None, None, None)
    assert found.accuracy.low < 50


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("task,checkpoint,label\nt,0,maybe\n", "row 2: the label 'maybe'"),
        ("task,checkpoint,label\nt,nine,1\n", "row 2: the results have no t / nine"),
        ("task,checkpoint,label\nt,0,1\nt,0,0\n", "row 3: contradicts"),
        ("task,checkpoint\nt,0\n", "no column 'label'"),
        ('{"task": "t", "checkpoint": 0, "label": 1}\n{"task"', "labels:2: each line"),
    ],
)
def test_bad_labels_are_named(calibrate, labels, cause):
    with pytest.raises(gta_grader.InputError, match=cause):
        calibrate(labels)


def test_wilsons_interval():
    assert wilson(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_errors_that_cluster_by_task_widen_the_interval():
    tasks = [Counts(true_pass=20)] * 16 + [Counts(false_pass=20)] * 4
    random.Random(0).shuffle(tasks)
    clustered, spread = Sample(tasks).rate(agreements), Sample([Counts(16, 4)] * 20).rate(agreements)
    assert clustered.value == spread.value == 80
    assert clustered.high - clustered.low > 3 * (spread.high - spread.low)
