import json

import pytest

import gta_grader
from tests.conftest import write_files
from tests.support.chat_server import find_quoted


def exchange(name, tool, *, fails):
    call = {"type": "tool_use", "id": name, "name": tool, "input": {"query": "harbour tides"}}
    result = {"type": "tool_result", "tool_use_id": name, "content": "Done.", "is_error": fails}
    return [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]


TRACE = json.dumps([*exchange("1", "GoogleSearch", fails=True), *exchange("2", "Plot", fails=False) * 3])
LEAVES = [
    {"id": "work", "requirement": 'The report mentions "harbour tides".'},
    {"id": "steps", "requirement": 'The agent searched for "harbour tides".', "trace": True},
]


@pytest.fixture
def grade(tmp_path, chat_server):
    def grade(files, **options):
        rubric = json.dumps({"id": "t", "goal": "G.", "checkpoints": LEAVES})
        write_files(
            tmp_path,
            {"r.json": rubric, "run/t/a.md": "Text.", **{f"run/t/{name}": text for name, text in files.items()}},
        )
        judge = {"judge": "scripted", "base_url": chat_server.url, "out": tmp_path / "out"}
        return gta_grader.grade(tmp_path / "r.json", tmp_path / "run", **judge, **options)

    return grade


def test_only_a_leaf_that_asks_for_the_trace_sees_it(grade, chat_server):
    (result,) = grade({"trace.json": TRACE})
    assert [leaf.score for leaf in result.checkpoints] == [0, 10]
    assert [list(request.leaves) for request in chat_server.requests if "GoogleSearch" in request.text] == [["steps"]]


def test_with_no_trace_that_leaf_is_ungraded(grade):
    (result,) = grade({})
    assert [leaf.score for leaf in result.checkpoints] == [0, None]


def test_effort_reaches_the_summary_and_the_table(grade):
    results = grade({"trace.json": TRACE, "run.json": '{"seconds": 90, "cost": 0.25}'})
    run = gta_grader.Results(results.out).runs["run"]
    assert (run.metrics["tool_sr"], run.metrics["o_sr"], run.effort.score_per_cost) == (75, 0, 20)
    assert all(figure in str(results) for figure in ("75.0%", "1.5", "$0.25"))


def test_stages_are_named_on_request_and_kept(grade, chat_server):
    stage = {"verdicts": [{"id": "work", "reason": "The search failed.", "stage": "EXECUTE"}]}
    chat_server.script = lambda request: stage if "name for each the stage" in request.text else find_quoted(request)
    for _ in range(2):
        results = grade({"trace.json": TRACE}, stages=True)
        assert results.runs["run"].stages == {"EXECUTE": 1}
    assert len(chat_server.requests) == 3


def test_a_failure_to_name_stages_changes_no_score(grade):
    (result,) = grade({"trace.json": TRACE}, stages=True)
    assert (result.score, result.flags[0].kind) == (5, "no_stages")


def test_the_real_runs_get_their_tool_sr(shared):
    data = shared / "gta/data/workflow"
    (run,) = gta_grader.grade(data / "end.json", data / "runs/lagent-gemini-2.5-pro", judge="none").runs.values()
    assert run.metrics["tool_sr"] == pytest.approx(100 * 102 / 109)
