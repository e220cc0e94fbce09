import asyncio
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from gta_grader import InputError
from gta_grader.integrations import core, service
from gta_grader.integrations.core import Scorer, Work
from gta_grader.integrations.pytest import assert_graded
from gta_grader.model import CannotGrade
from tests.conftest import write_files
from tests.support.chat_server import error, find_quoted


def test_scorers_on_any_loop_share_rubrics_verdicts_and_the_cap(rubrics, judge, chat_server, monkeypatch):
    loads, in_flight, lock = [], [0], threading.Lock()
    load = core.load_rubrics
    monkeypatch.setattr(core, "load_rubrics", lambda paths: loads.append(paths) or load(paths))

    def slowly(request):
        with lock:
            in_flight.append(in_flight[-1] + 1)
        time.sleep(0.01)
        with lock:
            in_flight.append(in_flight[-1] - 1)
        return find_quoted(request)

    async def grade_all():
        works = [Work(final=f"{'apple' if number % 2 else 'pear'} {number}") for number in range(60)]
        return await asyncio.gather(
            *(Scorer(rubrics, judge=judge, concurrency=3).agrade(one, "judged") for one in works)
        )

    chat_server.script = slowly
    for _ in range(2):
        assert [result.score for result in asyncio.run(grade_all())] == [0, 10] * 30
    assert (len(loads), len(chat_server.requests)) == (1, 60)
    assert 1 < max(in_flight) <= 3


def test_a_cache_outlives_the_process_and_two_may_name_it_at_once(rubrics, judge, chat_server, tmp_path):
    call = (
        f"assert_graded({rubrics!r}, final='apple', task='judged', judge={judge!r}, cache={str(tmp_path / 'kept')!r})"
    )
    command = [sys.executable, "-c", f"from gta_grader.integrations.pytest import assert_graded; {call}"]
    assert subprocess.run(command, check=True, capture_output=True).stderr == b""
    assert_graded(rubrics, final="apple", task="judged", judge=judge, cache=tmp_path / "kept")
    assert len(chat_server.requests) == 1
    assert_graded(rubrics, final="apple", task="judged", judge=judge, cache=tmp_path / "kept", concurrency=2)


def test_a_judge_that_was_down_is_tried_again(rubrics, judge, chat_server, monkeypatch):
    monkeypatch.setattr(service, "_SECONDS_BETWEEN_TRIES", 0)
    scorer = Scorer(rubrics, judge=judge)
    chat_server.script = lambda _: error(503, "down")
    assert [scorer.grade(Work(final="apple"), "judged").score for _ in range(4)] == [None] * 4
    chat_server.script = find_quoted
    assert scorer.grade(Work(final="apple"), "judged").score == 10


def test_an_edited_rubric_is_read_again(rubrics):
    assert assert_graded(rubrics, final="done", task="file", at_least=2.5, judge="none").score == 2.5
    Path(rubrics).write_text(Path(rubrics).read_text().replace('"weight": 3', '"weight": 1'))
    assert assert_graded(rubrics, final="done", task="file", at_least=2.5, judge="none").score == 5


def test_a_workspace_cannot_forge_the_trace_or_hold_the_rubric(rubrics, tmp_path):
    write_files(tmp_path / "work", {"notes/report.md": "Total 4150", "trace.json": "{}"})
    scorer = Scorer(rubrics, judge="none")
    result = scorer.grade(Work(files=tmp_path / "work"), "file")
    assert (result.score, result.effort) == (7.5, None)
    with pytest.raises(InputError, match="holds the rubric"):
        scorer.grade(Work(files=tmp_path), "file")
    with pytest.raises(InputError, match="has no task 'other'"):
        scorer.grade(Work(), "other")


def test_a_final_message_in_an_unreadable_trace_is_not_a_zero(rubrics, tmp_path):
    trace = write_files(tmp_path, {"log.json": "{"})["log.json"]
    assert Scorer(rubrics, judge="none").grade(Work(trace=trace), "file").score is None


@pytest.mark.parametrize(
    ("at_least", "raised"),
    [(5, None), (5.1, CannotGrade), (10, CannotGrade), (70, InputError), (float("nan"), InputError)],
)
def test_the_assertion_decides_only_what_the_bounds_decide(at_least, raised, tmp_path):
    tree = "[{id: a, check: {type: contains, text: fig}}, {id: b, requirement: It reads well.}]"
    rubric = write_files(tmp_path, {"r.yaml": f"{{id: t, goal: Answer., checkpoints: {tree}}}"})["r.yaml"]
    if raised:
        with pytest.raises(raised):
            assert_graded(rubric, final="fig", at_least=at_least, judge="none")
    else:
        assert assert_graded(rubric, final="fig", at_least=at_least, judge="none").bounds == (5, 10)


def test_a_score_below_the_mark_fails_the_assertion(rubrics):
    with pytest.raises(AssertionError, match=r"wanted at least 2\.6; file: 2\.50"):
        assert_graded(rubrics, final="done", task="file", at_least=2.6, judge="none")


def test_pytest_prints_the_failing_tree(rubrics, tmp_path):
    call = f"assert_graded({rubrics!r}, 'absent', final='done', task='file', judge='none')"
    write_files(tmp_path, {"test_it.py": f"from gta_grader.integrations.pytest import *\ndef test_it():\n    {call}\n"})
    done = subprocess.run([sys.executable, "-m", "pytest", "test_it.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    for words in ("wanted a pass; file: 2.50 of 10, failed", "FAIL total (0.00, weight 3)", "absent: does not exist"):
        assert words in done.stdout
    assert "is_met" not in done.stdout
