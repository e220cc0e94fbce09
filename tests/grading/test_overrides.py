import json

import pytest

import gta_grader
from gta_grader.model import InputError, Vote
from tests.support.chat_server import verdict

CHECKPOINTS = [
    {"id": "gate", "check": {"type": "contains", "text": "gamma"}},
    {"id": "after", "requirement": 'It says "alpha".', "needs": ["gate"]},
    {"id": "other", "requirement": 'It says "beta".'},
]


@pytest.fixture
def labelled(tmp_path, grade_task, chat_server):
    def grade(*labels, checkpoints=CHECKPOINTS, text="alpha", judge=chat_server):
        (tmp_path / "labels.jsonl").write_text("\n".join(json.dumps({"task": "t", **one}) for one in labels))
        result = grade_task(checkpoints, {"a.md": text}, judge=judge, labels=tmp_path / "labels.jsonl")
        return result, {one.id: one for one in result.checkpoints}

    return grade


def test_a_label_overrules_a_verdict_and_both_are_recorded(labelled, grade_task, chat_server):
    result, leaves = labelled({"checkpoint": "other", "label": 1, "note": "It is in the chart."})
    assert (leaves["other"].score, leaves["other"].by) == (10, "label")
    assert leaves["other"].overruled == Vote("scripted-2027", 0)
    assert "It is in the chart." in leaves["other"].reason
    assert result.score == pytest.approx(10 / 3)
    # The store keeps the judge's own verdict.
    assert grade_task(CHECKPOINTS, {"a.md": "alpha"}, judge=chat_server).score == 0
    assert len(chat_server.requests) == 1


def test_overruling_a_check_lets_what_it_blocked_be_judged(labelled):
    _, leaves = labelled({"checkpoint": "gate", "label": "yes"})
    assert (leaves["after"].status, leaves["after"].score) == ("graded", 10)


def test_a_label_that_agrees_keeps_the_finer_score(labelled, chat_server):
    chat_server.script = lambda _: {"verdicts": [verdict("other", 4)]}
    _, leaves = labelled({"checkpoint": "other", "label": 0})
    assert (leaves["other"].score, leaves["other"].overruled, leaves["other"].flags) == (4, None, ("confirmed",))


def test_a_label_decides_an_ungraded_leaf(labelled):
    result, leaves = labelled({"checkpoint": "other", "label": 0}, judge="none")
    assert (result.status, leaves["other"].overruled.score) == ("graded", None)


def test_a_label_on_a_penalty_says_whether_the_work_has_the_fault(labelled):
    tree = [{"id": "good", "requirement": '"alpha"'}, {"id": "bad", "requirement": '"alpha"', "weight": -0.5}]
    assert labelled({"checkpoint": "bad", "label": 1}, checkpoints=tree)[0].score == 5
    assert labelled({"checkpoint": "bad", "label": 0}, checkpoints=tree)[0].score == 10


def test_a_label_given_to_other_work_is_flagged_and_not_applied(labelled, grade_task, chat_server):
    label = {"checkpoint": "other", "label": 1, "work": grade_task(CHECKPOINTS, {"a.md": "alpha"}).work}
    assert labelled(label)[1]["other"].score == 10
    changed = labelled(label, text="alpha, and more")[1]["other"]
    assert (changed.score, changed.flags) == (0, ("stale_label",))


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        ({"checkpoint": "nothing"}, "no leaf t / nothing"),
        ({"checkpoint": "other", "run": "x"}, "give the label's run, one of run, and not 'x'"),
        ({"checkpoint": "other", "trial": 0}, "not a whole number from 1"),
        ({"checkpoint": "other", "trial": 2}, "has no trial 2"),
    ],
)
def test_a_label_that_matches_nothing_is_refused_before_any_request(labelled, chat_server, label, cause):
    with pytest.raises(InputError, match=f"labels.jsonl:1: .*{cause}"):
        labelled({**label, "label": 1})
    assert not chat_server.requests


def test_labels_as_a_data_frame_writes_them(grade_task, tmp_path):
    rows = [{"task": "t", "trial": 1.0, "checkpoint": "gate", "label": 1.0, "note": None}]
    (path := tmp_path / "labels.json").write_text(json.dumps(rows, indent=1))
    assert grade_task(CHECKPOINTS[:1], {"a.md": "alpha"}, labels=path).score == 10


def test_calibration_holds_labels_against_the_judge_and_not_against_themselves(labelled, tmp_path):
    labelled({"checkpoint": "other", "label": 1})
    calibration = gta_grader.calibrate(tmp_path / "out", tmp_path / "labels.jsonl")
    assert (calibration.compared, calibration.accuracy.value) == (1, 0)
