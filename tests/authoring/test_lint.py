import json

import pytest
import yaml

from gta_grader.api.linting import lint
from gta_grader.cli import main
from tests.conftest import write_files
from tests.suites import atomic_samples as atomic
from tests.support.chat_server import error

GOAL = "Report the total revenue from orders.csv."
REPORT = "# Sales\n\n## Results\n\nThe total is 412,900.\n\n## Advice\n\nStock more kettles.\n"
TOTAL = {"type": "number", "path": "report.md", "value": 412900}


@pytest.fixture
def rubric_of(tmp_path):
    """Each keyword is a checkpoint's id, with its check, its requirement or all its keys."""

    def keys(given):
        return {"requirement": given} if isinstance(given, str) else {"check": given} if "type" in given else given

    def write(**checkpoints):
        tree = [{"id": name, **keys(given)} for name, given in checkpoints.items()]
        task = {"id": "t", "goal": GOAL, "inputs": ["orders.csv"], "checkpoints": tree}
        files = {"orders.csv": "product,revenue\nKettles,112900\n", "r.yaml": yaml.safe_dump(task, sort_keys=False)}
        return write_files(tmp_path, files)["r.yaml"]

    return write


@pytest.fixture
def reference(tmp_path):
    write_files(tmp_path / "right", {"report.md": REPORT, "notes.txt": "Thanks."})
    return tmp_path / "right"


def rules(result, level="warning"):
    return {one.checkpoint: one.rule for one in result.findings if one.level == level}


def messages(result, rule):
    return [one.message for one in result.findings if one.rule == rule]


@pytest.mark.parametrize(
    ("tail", "status", "line", "rule"),
    [
        ("  - {id: b, requirement: It looks good.}", 0, 5, "vague"),
        ("  - {id: b, weight: 0, requirement: It is signed.}", 0, 5, "no-effect"),
        ("\ninputs:\n  - gone.csv", 1, 7, "missing-input"),
        (r"  - {id: b, check: {type: regex, pattern: '\w+'}}", 1, 5, "cannot-fail"),
        ("  - {id: b, needs: b, requirement: It is signed.}", 2, 5, "invalid"),
        ("  - {id: b, wieght: 2, requirement: It is signed.}", 2, 5, "invalid"),
    ],
)
def test_findings_have_a_line_and_set_the_exit_code(tmp_path, capsys, tail, status, line, rule):
    head = "id: t\ngoal: Work.\ncheckpoints:\n  - {id: a, check: {type: contains, text: kettles}}\n"
    path = write_files(tmp_path, {"r.yaml": head + tail})["r.yaml"]
    assert main(["lint", str(path), "--json", "--judge", "none"]) == status
    first = json.loads(capsys.readouterr().out)["findings"][0]
    assert (first["where"], first["rule"]) == (f"{path}:{line}", rule)
    assert main(["lint", str(path), "--judge", "none"]) == status
    assert capsys.readouterr().out.startswith(f"{path}:{line}: {first['level']}: ")


def test_checks_that_cannot_fail_are_told_from_those_that_can(rubric_of, tmp_path):
    write_files(
        tmp_path, {"idle.py": "def test_a():\n    assert (1 == 2, 'no')", "real.py": "def test_a():\n    assert 0"}
    )
    idle = ["true", "grep -q x a.md || true", "grep x a.md\necho done", "false; exit 0"]
    real = ["false && echo ok", "set -e; false; echo ok", "echo a | grep b", "false || exit 1; true", "sh -c 'a; true'"]
    checks = {f"idle{n}": {"type": "command", "run": run} for n, run in enumerate(idle)}
    checks |= {f"real{n}": {"type": "command", "run": run} for n, run in enumerate(real)}
    checks |= {name: {"type": "python", "file": f"{name}.py"} for name in ("idle", "real")}
    checks |= {"idle-band": TOTAL | {"tolerance": "100%"}, "real-band": TOTAL | {"tolerance": "10%"}}
    checks |= {
        "idle-text": {"type": "regex", "pattern": "(?i)[a-z]"},
        "real-text": {"type": "regex", "pattern": "^.{1,20}$"},
    }
    found = rules(lint(rubric_of(**checks), dry_run=True), "error")
    assert found == {name: "cannot-fail" for name in checks if name.startswith("idle")}


def test_leaves_that_idle_work_passes_are_named(rubric_of):
    topic = {"type": "contains", "path": "*.pdf", "text": "total revenue"}
    path = rubric_of(
        input_exists={"type": "file_exists", "path": "orders.csv"},
        input_parses={"type": "table", "path": "*.csv", "columns": ["product"]},
        no_secret={"type": "absent", "text": "password"},
        gate={"type": "file_exists", "path": "*.pdf"},
        topic={"check": topic, "needs": ["gate"]},
        total=TOTAL,
        guarded={"check": topic | {"text": "revenue"}, "needs": ["total"]},
        rude={"check": {"type": "contains", "text": "idiot"}, "weight": -1},
    )
    assert rules(lint(path, judge="none")) == {
        "input_exists": "passes-inputs",
        "input_parses": "passes-inputs",
        "no_secret": "passes-empty",
        "topic": "passes-goal",
    }


def test_a_judged_leaf_is_untested_until_a_model_is_named_and_answers(rubric_of, chat_server):
    path = rubric_of(topic='It names the "total revenue".', cause='It names the "strike".')
    untested = {"topic": "self-test", "cause": "self-test"}
    assert rules(lint(path), "untested") == untested
    assert "--judge MODEL" in str(lint(path))

    judged = lint(path, judge="scripted", base_url=chat_server.url)
    assert (rules(judged), judged.counts["untested"]) == ({"topic": "passes-goal"}, 0)

    chat_server.script = lambda _: error(401, "Bad key.")
    assert rules(lint(path, judge="scripted", base_url=chat_server.url), "untested") == untested


def test_damage_that_no_leaf_notices_is_named(rubric_of, reference):
    path = rubric_of(advice={"type": "contains", "text": "more kettles"}, wrong=TOTAL | {"value": 7})
    result = lint(path, reference=reference, judge="none")
    assert rules(result)["wrong"] == "reference-fails"
    assert messages(result, "unnoticed-damage") == [
        "no leaf notices notes.txt being dropped",
        "no leaf notices the numbers in report.md being changed",
        'no leaf notices the section "Results" of report.md being emptied',
    ]
    assert (reference / "report.md").read_text() == REPORT


def test_a_rubric_that_notices_everything_has_no_findings(rubric_of, tmp_path):
    write_files(tmp_path / "run/t/files", {"report.md": REPORT})
    options = [{"id": word, "check": {"type": "contains", "text": f"more {word}"}} for word in ("mugs", "kettles")]
    faults = [{"id": "rude", "check": {"type": "contains", "text": "idiot"}}]
    path = rubric_of(
        total=TOTAL, advice={"combine": "any", "checkpoints": options}, faults={"weight": -1, "checkpoints": faults}
    )
    assert lint(path, reference=tmp_path / "run", judge="none").findings == []


def test_an_ungraded_leaf_neither_notices_nor_overlooks(rubric_of, reference):
    result = lint(rubric_of(total=TOTAL, advice="It gives advice."), reference=reference, judge="none")
    assert result.counts["warning"] == 0
    assert messages(result, "damage") == [
        "no graded leaf notices notes.txt being dropped; ungraded leaves that might: 1",
        'no graded leaf notices the section "Advice" of report.md being emptied; ungraded leaves that might: 1',
    ]


def test_damages_past_the_limit_are_declared(rubric_of, reference):
    write_files(reference, {f"{number}.txt": "Hello." for number in range(45)})
    assert messages(lint(rubric_of(total=TOTAL), reference=reference, judge="none"), "damage") == [
        "10 of 50 damages are past the limit of 40"
    ]


def test_trace_checks_are_tried_on_an_agent_that_made_no_call(rubric_of):
    rubric = rubric_of(calls={"type": "tool_calls", "calls": ["ls"]}, cheap={"type": "budget", "cost": 1, "tokens": 9})
    assert [(one.checkpoint, one.rule) for one in lint(rubric).findings] == [("cheap", "passes-empty")]


@pytest.mark.parametrize(("step_by_step", "leaf"), [(True, "step-3"), (False, "answer")])
def test_an_atomic_dataset_is_linted_in_the_mode_of_its_reference(tmp_path, step_by_step, leaf):
    dataset = atomic.write(tmp_path / "dataset.json", [atomic.BEER])
    assert lint(dataset).findings == []
    steps = [atomic.ocr("beer"), atomic.call("Calculator", expression="3*4"), atomic.answer("13")]
    run = atomic.write(tmp_path / "run.json", [atomic.record(atomic.BEER, steps, step_by_step=step_by_step)])
    assert [(one.checkpoint, one.rule) for one in lint(dataset, reference=run).findings] == [(leaf, "reference-fails")]
