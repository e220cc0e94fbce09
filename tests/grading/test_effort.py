from dataclasses import replace

import pytest
from pydantic import TypeAdapter

from gta_grader.evidence import Evidence
from gta_grader.grading.effort import EffortTally
from gta_grader.model import Checkpoint, Task
from gta_grader.model.trace import Amount, CallCounts, Effort, Usage
from gta_grader.suites.folders import read_folder
from gta_grader.traces import effort_of
from tests.conftest import write_files
from tests.traces import recordings as made

TASK = Task(id="t", goal="Do it.", checkpoints=(Checkpoint(id="c", requirement="Done."),))


@pytest.fixture
def effort_in(tmp_path, library):
    def measure(files):
        write_files(tmp_path, files)
        return effort_of(Evidence(TASK, read_folder(tmp_path), library))

    return measure


def effort(cost=None, **by_tool):
    return Effort(calls=sum(by_tool.values(), CallCounts()), by_tool=by_tool, cost=cost)


def summary(*added, trials=1, root_score=6):
    tally = EffortTally()
    for tags, success, one in added:
        tally.add(replace(TASK, tags=tags), success, one)
    return tally.summary(trials, root_score)


def test_a_tasks_effort_comes_from_its_trace_and_run_json(effort_in):
    assert effort_in({"final.txt": "Done."}) is None
    found = effort_in(
        {"trace.jsonl": made.written(made.claude_code_stream, made.RUN), "run.json": '{"seconds": 4, "exit": 1}'}
    )
    counts = CallCounts(ok=1, error=1)
    assert (found.calls, found.by_tool, found.steps) == (counts, {"bash": counts}, 3)
    assert (found.seconds, found.cost, found.tokens, found.failure) == (4, 0.25, Usage(100, 7, 90), "exit 1")
    adapter = TypeAdapter(Effort)
    assert adapter.validate_json(adapter.dump_json(found)) == found


def test_an_unreadable_trace_is_named_and_the_rest_is_kept(effort_in):
    found = effort_in({"trace.json": "{}", "run.json": '{"cost": 2}'})
    assert (found.calls, found.cost) == (None, 2)
    assert "trace.json: is not a trace" in summary(((), True, found)).warnings[0]


def test_a_cut_trace_is_counted_with_a_warning(effort_in):
    found = summary(((), True, effort_in({"trace.jsonl": made.written(made.codex_exec, made.RUN)[:-9]})))
    assert found.tool_sr.rate == 50
    assert found.warnings == ["1 of the traces are cut short or may not record every call"]


def test_tool_sr_pools_calls_and_keeps_the_unknown_apart():
    first, second = effort(OCR=CallCounts(ok=3)), effort(OCR=CallCounts(error=1), bash=CallCounts(unknown=4))
    found = summary(((), True, first), ((), True, second), ((), False, None))
    assert (found.tool_sr.rate, found.tool_sr.bounds, found.tool_sr.covers, found.attempts) == (75, (37.5, 87.5), 2, 3)
    assert (found.by_tool["bash"].rate, found.by_tool["bash"].bounds) == (None, (0, 100))
    assert {name: one.rate for name, one in found.by_category.items()} == {"perception": 75}
    assert len(found.warnings) == 2


def test_a_tag_places_a_task_before_its_trace_does():
    both = effort(OCR=CallCounts(ok=1), Plot=CallCounts(ok=1))
    found = summary(((), True, both), (("Logic",), None, both), (("perception",), False, None)).success_by_category
    assert {name: (one.rate, one.bounds, one.placed_by_trace) for name, one in found.items()} == {
        "p_sr": (50, (50, 50), 1),
        "l_sr": (None, (50, 100), 1),
    }


def test_a_partial_sum_is_no_total():
    paid = [((), True, effort(cost)) for cost in (1, 2, 2, 3)]
    whole, partial = summary(*paid, trials=2), summary(*paid, ((), False, None))
    assert (whole.cost, whole.score_per_cost) == (Amount(total=4, mean=2, covers=4), 1.5)
    assert (partial.cost, partial.score_per_cost) == (Amount(total=None, mean=2, covers=4), None)
    assert summary(*paid, root_score=None).score_per_cost is None
    assert summary(((), True, effort(0))).score_per_cost is None


def test_the_real_workflow_runs(shared, library):
    folders = sorted((shared / "gta/data/workflow/runs/lagent-gemini-2.5-pro").iterdir())
    found = summary(*(((), False, effort_of(Evidence(TASK, read_folder(one), library))) for one in folders))
    assert (found.tool_sr.calls, found.tool_sr.covers) == (CallCounts(ok=102, error=7, dummy=26), 20)
    assert found.tool_sr.rate == pytest.approx(100 * 102 / 109)
    assert found.warnings[0].startswith('26 of 109 tool calls got "Dummy Result"')
