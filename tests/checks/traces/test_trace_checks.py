import json
import re
from dataclasses import replace
from itertools import combinations, pairwise, product

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

import gta_grader
from gta_grader.checks import check_class, check_names, parse_check
from gta_grader.checks.traces import pairing
from gta_grader.model import BrokenDeliverable, CannotGrade
from gta_grader.traces import builder, reading
from tests.conftest import ROOT, write_files
from tests.traces import recordings as made

MANUAL = (ROOT / "docs/traces.md").read_text(encoding="utf-8")
UNGRADED = None


def trace_of(calls, gap=None, **figures):
    """Each call is `tool`, `tool!` (failed) or `tool?` (unknown), or a pair of that and its arguments."""
    trace = builder.Builder("gta")
    for entry in calls.split() if isinstance(calls, str) else calls:
        name, arguments = (entry, {}) if isinstance(entry, str) else entry
        if not name.startswith("&"):  # Otherwise in the same reply as the call before.
            trace.step()
        call = trace.call(None, name.strip("&!?"), arguments)
        trace.settle(call, "", "unknown" if "?" in name else "ok", "failed" if "!" in name else "")
    return replace(trace.finish(), gaps=[gap] if gap else [], **figures)


@pytest.fixture
def finding(evidence_of):
    def run(written, trace, final="Done.", **submitted):
        evidence = evidence_of({}, final=final)
        evidence.submission = replace(evidence.submission, trace=trace, **submitted)
        return parse_check(yaml.safe_load(f"{{type: {written}}}"), evidence.task.folder).run(evidence)

    return run


@pytest.fixture
def credit(finding):
    def run(written, calls, **keys):
        try:
            return finding(written, trace_of(calls, **keys)).credit
        except CannotGrade:
            return UNGRADED

    return run


@pytest.mark.parametrize(
    ("calls", "strict", "in_order", "in_any"),
    [("a b", 1, 1, 1), ("a x b", 0, 1, 1), ("a b b", 0, 1, 1), ("b a", 0, 0, 1), ("a a", 0, 0, 0), ("", 0, 0, 0)],
)
def test_order(credit, calls, strict, in_order, in_any):
    found = [
        credit(f"tool_calls, calls: [a, {{tool: b}}], order: {order}", calls) for order in ("strict", "in_order", "any")
    ]
    assert found == [strict, in_order, in_any]


@pytest.mark.parametrize(("times", "recall", "precision"), [(1, 0.5, 1), (2, 1, 1), (5, 1, 0.4)])
def test_each_call_matches_at_most_once(credit, times, recall, precision):
    written = "tool_calls, calls: [&roll {tool: roll, arguments: {sides: 6}}, *roll], credit: "
    calls = [("roll", {"sides": 6})] * times
    assert [credit(written + name, calls) for name in ("all", "recall", "precision")] == [times > 1, recall, precision]


def test_a_loose_pattern_does_not_take_the_call_that_a_tight_one_needs(credit):
    assert credit("tool_calls, calls: [a, {tool: a, arguments: {x: 1}}]", [("a", {"x": 1}), ("a", {"x": 2})])


@given(st.lists(st.sets(st.integers(0, 4)).map(sorted), max_size=5))
def test_pairing_finds_as_many_as_trying_everything(options):
    def can_pair(wanted, is_allowed):
        return any(is_allowed(calls) for calls in product(*(options[index] for index in wanted)))

    subsets = [subset for size in range(len(options) + 1) for subset in combinations(range(len(options)), size)]
    for pair, is_allowed in [
        (pairing.in_any_order, lambda calls: len(set(calls)) == len(calls)),
        (pairing.in_order, lambda calls: all(a < b for a, b in pairwise(calls))),
    ]:
        paired = sorted(pair(options))
        assert can_pair(paired, is_allowed)
        assert len(paired) == max(len(subset) for subset in subsets if can_pair(subset, is_allowed))


@pytest.mark.parametrize(
    ("pattern", "arguments", "matches"),
    [
        ("arguments: {x: 1}", {"x": 1.0, "y": 2}, True),
        ("arguments: {x: 1}, match: exact", {"x": 1, "y": 2}, False),
        ("arguments: {x: 1}", {"x": True}, False),
        ("arguments: {x: 1}", {"x": "1"}, False),
        ("arguments: {x: 1}", "{x: 1", False),
        ("arguments: {x: 1}", None, UNGRADED),
        ("arguments: {x: [{y: 1}]}", {"x": [{"y": 1, "z": 2}]}, True),
        ("arguments: {x: [1]}", {"x": [1, 2]}, False),
        ("arguments: {day: 2025-03-01}", {"day": "2025-03-01"}, True),
        ("arguments: {password: right}", {"password": "right"}, True),
        ("arguments: {password: right}", {"password": "wrong"}, False),
        ("schema: {required: [x]}", {"x": 1}, True),
        ("schema: {required: [x]}", {"y": 1}, False),
        ("schema: {required: [x]}", "{x: 1", False),
        ("schema: {required: [x]}", None, UNGRADED),
        ("schema: {required: [x], properties: {x: {pattern: '^rm '}}}", {"x": "rm -r a"}, True),
        ("outcome: error", {}, False),
    ],
)
def test_arguments_decide_called_and_not_called_alike(credit, pattern, arguments, matches):
    calls = [("a", arguments)]
    assert credit(f"tool_calls, calls: [{{tool: a, {pattern}}}]", calls) is matches
    assert credit(f"tool_not_called, tool: a, {pattern}", calls) is (UNGRADED if matches is UNGRADED else not matches)


def test_clipped_arguments_are_still_compared_in_full(credit, monkeypatch):
    monkeypatch.setattr(builder, "ARGUMENTS_KEPT", 0)
    texts = [f"{'x' * 500}{middle}{'x' * 500}" for middle in "abc"]
    calls = [("write", {"text": text}) for text in texts]
    assert trace_of(calls).calls[0].clipped
    written = f"tool_calls, calls: [{{tool: write, arguments: {{text: {texts[0]}}}}}]"
    assert (credit(written, calls), credit(written, calls[1:]), credit("no_loops", calls)) == (True, False, True)


@pytest.mark.parametrize(
    ("written", "calls", "wanted"),
    [
        ("tool_calls, calls: [OCR], names: {read_text: OCR}", "read_text", True),
        ("tool_calls, calls: [OCR]", "read_text", False),
        ("tool_calls, calls: [{tool: a, outcome: ok}]", "a!", False),
        ("tool_calls, calls: [{tool: a, outcome: ok}]", "a?", UNGRADED),
        ("tool_calls, calls: [{tool: a, outcome: ok}, b]", "a?", False),
        ("tool_not_called, tool: 'mcp__*'", "a mcp__x!", False),
        ("tool_not_called, tool: rm, names: {delete: rm}", "delete", False),
        ("no_loops", "a a b a a", True),
        ("no_loops", "x a a a", False),
        ("no_loops", "a b a b a", True),
        ("no_loops", "a b a b a b", False),
        ("no_loops, max_repeats: 3", "a a a", True),
        ("no_loops, ignore: wait", "wait wait wait", True),
        ("no_loops", [("a", {"x": 1, "y": 2}), ("a", {"y": 2, "x": 1}), ("a", {"x": 1, "y": 2})], False),
        ("no_loops", [("a", {"password": word}) for word in "xyz"], True),
        ("no_loops", [("a", None)] * 3, UNGRADED),
        ("recovers", "a b", True),
        ("recovers", "a! b", True),
        ("recovers", "b a!", False),
        ("recovers", "a! &b", False),
        ("recovers", "a! b?", UNGRADED),
        ("recovers, same_tool: true", "a! b", False),
        ("recovers, same_tool: true", "a! b a", True),
        ("recovers, ignore: [grep]", "a grep!", True),
        ("budget, steps: 2", "a &b c", True),
        ("budget, calls: 2", "a &b c", False),
        ("budget, calls: 9, cost: 1", "a", UNGRADED),
        ("budget, calls: 0, cost: 1", "a", False),
    ],
)
def test_verdicts(credit, written, calls, wanted):
    assert credit(written, calls) is wanted


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("tool_calls, calls: [a]", True),
        ("tool_calls, calls: [b]", UNGRADED),
        ("tool_calls, calls: [a], order: strict", UNGRADED),
        ("tool_not_called, tool: a", False),
        ("tool_not_called, tool: b", UNGRADED),
        ("budget, calls: 5", UNGRADED),
        ("no_loops", UNGRADED),
    ],
)
def test_a_trace_that_may_lack_calls_proves_only_what_it_holds(credit, written, wanted):
    assert credit(written, "a", gap="subagents") is wanted


def test_run_json_outranks_the_trace(finding, tmp_path):
    info = write_files(tmp_path, {"run.json": '{"seconds": 61}', "bad.json": '{"seconds": -1}'})
    trace = trace_of("a", seconds=50, cost=0.1 + 0.2)
    assert finding("budget, seconds: 60, cost: 0.3", trace).credit
    assert finding("budget, seconds: 60, cost: 0.3", trace, run_info=info["run.json"]).observed == "61 seconds"
    with pytest.raises(CannotGrade, match=r"bad\.json: `seconds` must be a number"):
        finding("budget, seconds: 60", trace, run_info=info["bad.json"])


def test_a_miss_shows_the_nearest_call(finding):
    found = finding("tool_calls, calls: [{tool: add, arguments: {x: 1}}]", trace_of(["look", ("add", {"x": 2})]))
    assert found.expected == 'a call to add {"x": 1}'
    assert found.observed == '0 of the 1 expected, among 2 made; no add {"x": 1}, but add {"x": 2} -> ok'


@pytest.mark.parametrize("name", [name for name in check_names() if ".traces." in check_class(name).__module__])
def test_each_documented_example_is_ungraded_without_a_trace_and_gives_an_idle_agent_nothing(name, finding):
    (example,) = re.findall(rf"^### {name}\n\n```yaml\n(.*?)```", MANUAL, re.DOTALL | re.MULTILINE)
    keys = yaml.safe_load(example)["check"]
    written = ", ".join([keys.pop("type"), *(f"{key}: {json.dumps(value)}" for key, value in keys.items())])
    with pytest.raises(CannotGrade, match="has no trace"):
        finding(written, None)
    with pytest.raises(BrokenDeliverable, match="made no call"):
        finding(written, trace_of(""), final="")


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("tool_calls, calls: []", "at least 1"),
        ("tool_calls, calls: [' ']", "is blank"),
        ("tool_calls, calls: [{tool: a, match: exact}]", "needs `arguments`"),
        ("tool_calls, calls: [{tool: a, schema: {type: thing}}]", "not a valid schema"),
        ("tool_not_called, tool: a, path: a.txt", "reads the trace"),
        ("budget", "give a limit"),
        ("no_loops, max_repeats: 0", "greater than or equal to 1"),
    ],
)
def test_a_mistaken_check_is_refused(finding, written, cause):
    with pytest.raises(ValidationError, match=cause):
        finding(written, None)


def test_the_documented_task_is_graded_with_one_reading_of_each_trace(tmp_path, monkeypatch):
    (rubric,) = re.findall(r"```yaml\n(id: .*?)```", MANUAL, re.DOTALL)
    messages = json.dumps(list(made.anthropic_messages([("wc -l orders.csv", "42", 0)])))
    files = {"good": messages, "wrong": messages.replace("orders", "other"), "cut": messages[:-9]}
    write_files(
        tmp_path, {"task.yaml": rubric} | {f"{run}/count-orders/trace.json": text for run, text in files.items()}
    )
    write_files(tmp_path, {f"{run}/count-orders/final.txt": "There are 41 orders." for run in files})
    readings, read_trace = [], reading.read_trace
    monkeypatch.setattr(reading, "read_trace", lambda *given: readings.append(given) or read_trace(*given))
    runs = [tmp_path / run for run in files]
    good, wrong, cut = gta_grader.grade(tmp_path / "task.yaml", runs, out=tmp_path / "out", judge="none")
    assert (good.score, wrong.score, cut.score, len(readings)) == (10, 7.5, None, 3)
    assert "trace.json:1: is not valid JSON" in cut.checkpoints[0].reason


@pytest.mark.parametrize(
    ("cell", "argument", "expected"),
    [("6", 6, 10), ("6", "6", 10), ("6.0", 6, 10), ("TRUE", True, 10), ("[1]", [1], 10), ("6", 7, 0), ("1", True, 0)],
)
def test_a_cell_of_cases_matches_the_value_that_it_spells(tmp_path, cell, argument, expected):
    check = {"type": "tool_calls", "calls": [{"tool": "add", "arguments": {"a": "{{a}}"}}]}
    task = {"id": "t", "goal": "Add.", "cases": "rows.csv", "checkpoints": [{"id": "call", "check": check}]}
    call = {"id": "c", "function": {"name": "add", "arguments": json.dumps({"a": argument})}}
    log = json.dumps([{"role": "assistant", "tool_calls": [call]}])
    write_files(tmp_path, {"r.json": json.dumps(task), "rows.csv": f"a,b\n{cell},x\n", "run/t-1/trace.json": log})
    results = gta_grader.grade(tmp_path / "r.json", tmp_path / "run", out=tmp_path / "out")
    assert results.runs["run"].metrics["root_score"] == expected


@pytest.mark.parametrize("written", ["no_loops", "budget, calls: 3", "tool_not_called, tool: rm"])
def test_an_empty_log_is_the_agents_failure_only_if_it_left_nothing(finding, tmp_path, written):
    log = write_files(tmp_path, {"trace.jsonl": ""})["trace.jsonl"]
    with pytest.raises(BrokenDeliverable):
        finding(written, log, final="")
    with pytest.raises(CannotGrade, match="is empty"):
        finding(written, log)
