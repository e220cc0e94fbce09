import json
import tempfile
from pathlib import Path

import pytest

import gta_grader
from gta_grader.model import CannotGrade
from tests.conftest import write_files
from tests.support.chat_server import verdict


def has(name, text, requirement=None, **more):
    requirement = f"Part {name} is right." if requirement is None else requirement
    return {"id": name, "requirement": requirement, "check": {"type": "contains", "text": text}, **more}


def points(message):
    return [line[2:] for line in message.splitlines() if line.startswith("- ")]


def rubric(checkpoints, goal="Report the revenue and the best product."):
    Path("rubric.json").write_text(json.dumps({"id": "t", "goal": goal, "checkpoints": checkpoints}))
    return "rubric.json"


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def told(tmp_path, chat_server):
    """The feedback on a draft. The judge fails every leaf, and gives away all that it was told."""

    def tell_all(request):
        reason = f"I was told: {request.text.partition('</evidence>')[2]}"
        return {"verdicts": [verdict(name, 0, reason=reason) for name in request.leaves]}

    def tell(checkpoints, draft="A draft.", **options):
        write_files(tmp_path / "work", {"report.txt": draft})
        options = {"judge": "scripted", "base_url": chat_server.url, "out": "out"} | options
        return gta_grader.feedback(rubric(checkpoints), "work", **options)

    chat_server.script = tell_all
    return tell


def test_failed_requirements_come_largest_loss_first(told):
    group = {"id": "g", "weight": 6, "checkpoints": [has("b", "zzz", weight=5), has("c", "zzz")]}
    penalty = has("p", "typo", "It has a slip.", weight=-4)
    leaves = [has("d", "zzz", weight=2), group, has("ok", "draft"), penalty, has("e", "zzz", weight=0, critical=True)]
    assert points(told([*leaves, has("idle", "zzz", weight=0)], "A draft, with a typo.")) == [
        "Part e is right.",
        "Part b is right.",
        "Remove this fault: It has a slip.",
        "Part d is right.",
        "Part c is right.",
    ]


def test_faults_within_a_penalty_group_and_spare_alternatives(told):
    faults = {"id": "f", "weight": -1, "checkpoints": [has("x", "draft", "It is unfinished."), has("y", "zzz")]}
    either = {"id": "g", "combine": "any", "checkpoints": [has("one", "draft"), has("other", "zzz")]}
    assert points(told([faults, either])) == ["Remove this fault: It is unfinished."]


def test_coarse_feedback_says_only_that_it_fell_short(told):
    assert told([has("b", "zzz")], mode="coarse") == told([has("c", "yyy"), has("d", "xxx")], mode="coarse")
    assert "falls short" in told([has("b", "zzz")], mode="coarse")


@pytest.mark.parametrize(
    ("leaf", "requirement", "expected"),
    [
        ({"check": {"type": "number", "value": 412900}}, "It is $412,900.00.", "It is $[withheld]."),
        ({"check": {"type": "number", "value": 412900}}, "It is about 0.41m.", "It is about [withheld]m."),
        ({"check": {"type": "number", "value": 42}}, "It finds forty-two rows.", "It finds [withheld] rows."),
        ({"check": {"type": "contains", "text": "412,900"}}, "It says 412900.", "It says [withheld]."),
        ({"check": {"type": "contains", "text": "Kettle"}}, "It names KETTLES.", "It names [withheld]."),
        ({"check": {"type": "contains", "text": "best product"}}, "Has Best Product.", "Has [withheld]."),
        ({"check": {"type": "contains", "text": "北京"}}, "答案是北京。", "答案是[withheld]。"),
        ({"check": {"type": "regex", "pattern": r"(?i)\b(lyon|4,?100)\b"}}, "Lyon or 4100", "[withheld] or [withheld]"),
        ({"check": {"type": "date", "value": "2027-03-05"}}, "Due 5 March 2027.", "Due [withheld]."),
        ({"fact": "Kettles earned the best revenue."}, "It names kettles.", "It names [withheld]."),
        ({"fact": "Sales fell in May as kettles ran out."}, "It says kettles ran out.", "It says [withheld]."),
        ({"fact": "Sales fell in August as kettles ran out."}, "It explains August.", "It explains August."),
        ({"reference": "Order from Acme. Do it soon."}, "It advises Acme.", "It advises [withheld]."),
        ({"fact": "Kettles sold best."}, "", "Something else that the task asks for is missing or wrong."),
        ({}, "It cites 5 sources.", "It cites 5 sources."),
    ],
)
def test_a_requirement_does_not_give_its_answer_away(told, leaf, requirement, expected):
    assert points(told([{"id": "x", "requirement": requirement, **leaf}])) == [expected]


@pytest.mark.parametrize(
    ("check", "requirement", "expected"),
    [
        ({"type": "word_count", "min": 60, "max": 400}, "It has 60 to 400 words.", "It has [withheld] to 400 words."),
        ({"type": "table", "path": "*.csv", "columns": ["team"]}, "It has a team column.", "It has a team column."),
        ({"type": "contains", "text": "team"}, "teams.csv has a team.", "teams.csv has a [withheld]."),
        ({"type": "contains", "text": "teams.csv"}, "It cites teams.csv.", "It cites [withheld]."),
        ({"type": "number", "value": 400}, "It finds 400.", "It finds [withheld]."),
        ({"type": "html", "steps": [{"click": "#add"}], "selector": "li"}, "Adding works.", "Adding works."),
    ],
)
def test_the_terms_and_files_of_the_goal_are_told_but_not_an_answer_in_it(tmp_path, check, requirement, expected):
    write_files(tmp_path / "work", {"report.txt": "A draft."})
    path = rubric([{"id": "x", "requirement": requirement, "check": check}], "Write teams.csv, in at most 400 words.")
    assert points(gta_grader.feedback(path, "work", judge="none")) == [expected]


def test_nor_does_it_give_away_another_leafs_or_a_reference_files(told, tmp_path):
    write_files(tmp_path, {"right.csv": "city\nLyon\n"})
    leaves = [
        {"id": "total", "holdout": True, "check": {"type": "number", "value": 412900}},
        {"id": "table", "holdout": True, "check": {"type": "table_equals", "path": "a.csv", "reference": "right.csv"}},
        {"id": "why", "requirement": "It explains the 413k of Lyon in 2 lines."},
    ]
    assert points(told(leaves)) == ["It explains the [withheld]k of [withheld] in 2 lines."]


@pytest.mark.parametrize("mode", ["coarse", "checkpoint", "diagnosis"])
def test_a_holdout_is_never_mentioned_and_never_the_cause_of_feedback(told, mode):
    hidden = {"id": "veil", "holdout": True, "critical": True, "checkpoints": [has("inner", "zzz")]}
    leaves = [hidden, has("behind", "yyy", needs=["inner"]), has("far", "xxx", needs=["behind"]), has("ok", "draft")]
    assert told(leaves, mode=mode) is None
    assert told([*leaves, has("open", "www")], mode=mode) == told([has("open", "www")], mode=mode)


def test_a_diagnosis_comes_from_requests_that_held_no_secret(told, chat_server):
    leaves = [
        {"id": "tone", "requirement": "The tone is calm."},
        {"id": "cause", "requirement": "The cause is given.", "fact": "A zeppelin strike stopped deliveries."},
        {"id": "plan", "requirement": "The plan is sound.", "reference": "Hire walruses instead."},
        {"id": "veil", "requirement": "No okapi appears.", "holdout": True},
    ]
    tree = [{"id": "all", "requirement": "Mind the okapi and the yak.", "checkpoints": leaves}]
    assert "reviewer" not in told(tree)  # These verdicts, from a request with every leaf, are now stored.
    message = told(tree, mode="diagnosis")
    assert [list(request.leaves) for request in chat_server.requests] == [["tone", "cause", "plan", "veil"], ["tone"]]
    assert ["The reviewer says: I was told" in point for point in points(message)] == [True, False, False]
    assert not any(word in message + chat_server.requests[1].text for word in ("zeppelin", "walrus", "okapi", "yak"))
    assert (told(tree, mode="diagnosis"), len(chat_server.requests)) == (message, 2)


def test_a_second_verdict_changes_no_score(told, chat_server):
    leaves = [{"id": "tone", "requirement": "The tone is calm."}]
    chat_server.queue = [{"verdicts": [verdict("tone", 2)]}, {"verdicts": [verdict("tone", 9, ["A draft."])]}]
    assert points(told(leaves, mode="diagnosis")) == ["The tone is calm."]
    options = {"judge": "scripted", "base_url": chat_server.url, "out": "out", "submissions": True}
    assert [result.score for result in gta_grader.grade("rubric.json", "work", **options)] == [2]


def test_ungraded_work_is_not_taken_for_good_work(told):
    with pytest.raises(CannotGrade, match="no judge"):
        told([{"id": "tone", "requirement": "The tone is calm."}], judge="none", base_url=None)


@pytest.mark.parametrize("is_one_file_system", [True, False])
def test_rounds_go_on_in_the_workspace_resume_and_stand_beside_the_first(tmp_path, monkeypatch, is_one_file_system):
    if not is_one_file_system:
        rename = Path.rename

        def rename_within(source, target):
            if source.parent.parent == Path(tempfile.gettempdir()).resolve():
                raise OSError(18, "Invalid cross-device link")
            return rename(source, target)

        monkeypatch.setattr(Path, "rename", rename_within)
    leaves = [has("b", "apple"), has("c", "banana"), has("d", "cherry"), has("veil", "honest", holdout=True)]
    path, heard = rubric(leaves), []

    def agent(message, workspace):
        heard.append((points(message), [file.read_text() for file in workspace.iterdir()]))
        (workspace / "a.txt").write_text(["honest", "apple banana", "apple banana cherry"][len(heard) - 1])
        return gta_grader.Turn(cost=1)

    for rounds in (0, 1, 5, 5):
        results = gta_grader.run(path, agent, out="out", judge="none", feedback=rounds)
    assert heard == [
        ([], []),
        (["Part b is right.", "Part c is right.", "Part d is right."], ["honest"]),
        (["Part d is right."], ["apple banana"]),
    ]
    assert "agent: reused 2 rounds of feedback" in results.summary.warnings
    run = results.runs["agent"]
    assert (run.metrics["root_score"], run.effort.cost.total) == (2.5, 1)
    assert [(one.round, one.gain, one.leaves_gained, one.holdout_lost, one.cost) for one in run.assisted] == [
        (2, 2.5, 2, 1, 2),
        (3, 5.0, 3, 1, 3),
    ]
    row = next(line for line in str(results).splitlines() if "round 3" in line)
    assert " ".join(row.split()).startswith("agent, round 3 1 7.50 100.0% 75.0% +5.00 +1 -0 +3 -1 +0 -1")
    assert (tmp_path / "out/runs/agent/t/files/a.txt").read_text() == "honest"
    assert gta_grader.grade(path, "out/runs/agent", judge="none").runs == results.runs


def test_a_grading_that_fails_does_not_undo_finished_rounds(chat_server):
    path, heard = rubric([{"id": "tone", "requirement": "The tone is calm."}]), []
    chat_server.script = lambda _: {"verdicts": [verdict("tone", 0)]}

    def agent(message, workspace):
        heard.append(message)
        return "A draft."

    judged = {"judge": "scripted", "base_url": chat_server.url}
    for options in (judged, {"judge": "none"}, judged):
        gta_grader.run(path, agent, out="out", feedback=1, **options)
    assert len(heard) == 2


def test_a_task_that_stopped_early_counts_with_its_last_round_and_a_lost_round_is_open():
    tasks = [{"id": name, "goal": name, "checkpoints": [has("b", "apple")]} for name in ("easy", "hard")]
    Path("rubric.json").write_text(json.dumps(tasks))
    command = '[ $GTA_ROUND = 2 ] && exit 75; [ "$(cat)" = easy ] && echo apple || echo pear'
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gta_grader.harnesses.runner._WAITS", ())
        results = gta_grader.run("rubric.json", {"a": {"command": command}}, judge="none", feedback=2)
    (later,) = results.runs["a"].assisted
    assert (results.runs["a"].metrics["root_score"], results.is_complete) == (5, False)
    assert (later.continued, later.bounds["root_score"], later.gain, later.tasks_down) == (1, (5, 10), None, 0)
