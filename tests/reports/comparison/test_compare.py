import json
from dataclasses import replace
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

import gta_grader
from gta_grader import InputError, compare
from gta_grader.cli import main
from gta_grader.grading.out_folder import RESULT
from gta_grader.model import Vote, flags
from gta_grader.model.results import Flag, Share
from gta_grader.model.trace import CallCounts, Effort
from tests.conftest import write_files


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def grade(out, runs, *, words="abcd", open_on=(), requirement="Says {}.", **options):
    """`runs` has, for each name, a list of answers for each trial. A leaf passes if the answer holds its letter.

    None is a missing submission. The tasks in `open_on` have one more leaf, which no judge is there to grade.
    """
    work, given = Path(f"{out}-work"), []
    for number, (name, trials) in enumerate(runs.items()):
        for trial, answers in enumerate(trials):
            texts = {
                f"t{task:02}/final.txt": f"- {' '.join(text)}" for task, text in enumerate(answers) if text is not None
            }
            write_files(work / f"{number}-{trial}", texts)
            given.append(f"{name}={work / f'{number}-{trial}'}")
    checks = [
        {"id": one, "requirement": requirement.format(one), "check": {"type": "contains", "text": one}} for one in words
    ]
    judged = [{"id": "style", "requirement": "Reads well."}]
    tasks = [
        {"id": f"t{task:02}", "goal": "Say it.", "checkpoints": checks + judged * (task in open_on)}
        for task in range(len(answers))
    ]
    write_files(work, {"rubric.json": json.dumps(tasks)})
    return gta_grader.grade(work / "rubric.json", given, out=out, judge="none", **options)


def rewrite(out, change):
    results = [change(result) or result for result in gta_grader.Results(out)]
    Path(out, "results.jsonl").write_bytes(b"".join(RESULT.dump_json(result) + b"\n" for result in results))


OLD = ["abcd", "abcd", "abc", "ab", "a"]
NEW = ["abcd", "ab", "abd", "abc", None]


def test_differences_wins_and_regressions():
    (pair,) = compare(grade("out", {"old": [OLD], "new": [NEW]})).pairs
    score = pair.metrics["root_score"]
    assert (pair.baseline, pair.candidate, pair.tasks, pair.better) == ("old", "new", 5, None)
    assert (score.baseline.value, score.candidate.value, score.difference.value) == (7, 6, -1)
    assert (score.wins, score.ties, score.losses, score.open) == (1, 2, 2, 0)
    assert score.difference.interval[0] < -1 < 0 < score.difference.interval[1]
    assert pair.metrics["leaf_sr"].difference.value == -10
    assert (pair.leaves_improved, pair.leaves_regressed) == (2, 4)
    lost = [(one.task, one.checkpoint) for one in pair.regressions]
    assert lost == [("t01", "c"), ("t01", "d"), ("t04", "a"), ("t02", "c")]
    assert pair.regressions[0].requirement == "Says c."
    assert pair.regressions[0].reason == gta_grader.Results("out").task("t01", "new").checkpoints[2].reason != ""


def test_every_figure_is_the_summarys():
    results = grade("out", {"old": [OLD, NEW, OLD], "new": [NEW]}, open_on=[2])
    found = compare("out")
    for side, name in (("baseline", "old"), ("candidate", "new")):
        run = results.runs[name]
        expected = {one: (run.metrics[one], run.bounds[one], run.intervals[one]) for one in run.bounds}
        in_pair = {one: getattr(change, side) for one, change in found.pairs[0].metrics.items()}
        for figures in (found.runs[name].metrics, in_pair):
            assert {one: (it.value, it.bounds, it.interval) for one, it in figures.items()} == expected


def test_a_finding_must_survive_the_correction_for_many_pairs():
    runs = {"old": [["ab"] * 12], "new": [["abc"] * 5 + ["ab"] * 7]}
    (alone,) = compare(grade("two", runs)).pairs
    many = compare(grade("four", runs | {"x": runs["old"], "y": runs["old"]}))
    score = many.pairs[0].metrics["root_score"]
    assert (alone.better, many.pairs[0].better, len(many.pairs)) == ("new", None, 6)
    assert score.corrected_p == pytest.approx(6 * alone.metrics["root_score"].p)
    assert compare("two", baseline="new").pairs[0].better == "new"


def test_trials_give_pass_at_k_and_regressions_by_share():
    found = compare(grade("out", {"old": [["abcd", "abcd"]], "new": [["abcd", "a"], ["abcd", "abcd"], ["abcd", "ab"]]}))
    new = found.runs["new"]
    assert [one.value for one in new.pass_at.values()] == pytest.approx([200 / 3, 250 / 3, 100])
    assert [one.value for one in new.pass_all.values()] == pytest.approx([200 / 3, 50, 50])
    assert found.runs["old"].pass_at == {}
    lost = [(one.checkpoint, one.baseline, one.candidate) for one in found.pairs[0].regressions]
    assert lost == [("b", (1, 1), (2, 3)), ("c", (1, 1), (1, 3)), ("d", (1, 1), (1, 3))]
    assert "new           66.7%   83.3%  100.0%   50.0%   50.0%" in str(found)


@pytest.mark.parametrize(
    ("open_on", "max_drop", "status"),
    [
        ([], "1", 0),
        ([], "0.99", 1),
        # Task 0 scores 8 to 10 in each run, so the drop is from 0.6 to 1.4.
        ([0], "1.4", 0),
        ([0], "1.39", 3),
        ([0], "0.6", 3),
        ([0], "0.59", 1),
    ],
)
def test_the_gate_is_undecided_only_through_ungraded_leaves(open_on, max_drop, status):
    grade("old", {"agent": [OLD]}, open_on=open_on)
    grade("new", {"agent": [NEW]}, open_on=open_on)
    assert main(["compare", "old", "new", "--baseline", "agent", "--max-drop", max_drop]) == status
    assert main(["compare", "old", "new", "--baseline", "agent"]) == 0


def test_the_worst_candidate_decides_the_gate():
    grade("out", {"old": [OLD], "same": [OLD], "new": [NEW]}, open_on=[0])
    found = compare("out", baseline="old", max_drop=0.3)
    assert ([pair.gate.outcome for pair in found.pairs], found.gate) == (["undecided", "regressed"], "regressed")
    assert compare("out", baseline="old", metric="Leaf SR", max_drop=15).gate == "passed"


def test_a_candidate_cannot_pass_by_lacking_tasks():
    found = compare(grade("old", {"a": [OLD]}), grade("new", {"a": [OLD[:2]]}), baseline="old", max_drop=2.9)
    (pair,) = found.pairs
    assert (pair.tasks, pair.metrics["root_score"].difference.value) == (2, 0)
    assert (found.gate, pair.gate.drop, pair.gate.lacking) == ("regressed", (3, 3), 3)
    assert found.warnings == ["different task sets: new/a lacks 3 tasks (t02, t03, t04) of old/a"]
    assert compare("old", "new", baseline="new", max_drop=0).gate == "passed"


def test_a_missing_submission_fails_the_gate_on_a_metric_of_its_trace():
    grade("out", {"old": [OLD], "new": [NEW]})
    traced = Effort(calls=CallCounts(ok=4))
    rewrite("out", lambda result: replace(result, effort=None if result.status == "missing" else traced))
    (pair,) = compare("out", baseline="old", metric="tool_sr", max_drop=19).pairs
    assert (pair.metrics["tool_sr"].difference.value, pair.gate.drop, pair.gate.outcome) == (0, (20, 20), "regressed")


def with_calls(**calls):
    """Gives each delivered task four good calls, but for those named as run_trial_task."""

    def change(one):
        counts = calls.get(f"{one.run}_{one.trial}_{one.task}", None if one.status == "missing" else CallCounts(ok=4))
        one.effort = Effort(calls=counts)

    rewrite("out", change)


def test_a_submission_missing_in_one_trial_counts_against_a_trace_metric_unless_the_baseline_missed_it_too():
    grade("out", {"old": [OLD], "new": [OLD, NEW], "same": [NEW, OLD]})
    with_calls()
    assert compare("out", baseline="old", metric="tool_sr", max_drop=9).pairs[0].gate.drop == (10, 10)
    assert compare("out", baseline="new", metric="tool_sr", max_drop=0).gate == "passed"


@pytest.mark.parametrize("unseen", [None, CallCounts(unknown=3)])
def test_a_gate_on_tool_calls_refuses_work_whose_calls_it_cannot_see(unseen, capsys):
    grade("out", {"old": [OLD], "new": [OLD, OLD]})
    gate = ["compare", "out", "--baseline", "old", "--max-drop", "50"]
    with_calls(new_2_t03=unseen)
    assert main([*gate, "--metric", "tool_sr"]) == 2
    assert "no trace shows how the calls of new went in 1 task (t03)" in capsys.readouterr().err
    assert main(gate) == 0
    assert "Warning: Tool SR covers different tasks" in capsys.readouterr().out
    with_calls(new_2_t03=unseen, old_1_t03=unseen, new_1_t01=CallCounts())
    assert main([*gate, "--metric", "tool_sr"]) == 0


def test_a_task_cannot_leave_its_category_by_calling_no_tool():
    grade("out", {"old": [["abcd"] * 4], "new": [["abcd", "a", "abcd", "a"]]})
    calls = CallCounts(ok=1)

    def placed(one):
        if one.success and one.task < "t02":
            one.effort = Effort(calls=calls, by_tool={"Calculator": calls})

    rewrite("out", placed)
    (pair,) = compare("out", baseline="old", metric="l_sr", max_drop=10).pairs
    assert (pair.gate.outcome, pair.gate.drop) == ("regressed", (50, 50))


def test_a_fault_within_a_penalty_regresses_when_it_appears():
    faults = [{"id": one, "requirement": one, "check": {"type": "contains", "text": one}} for one in ("ok", "x", "y")]
    tree = [faults[0], {"id": "faults", "requirement": "It errs.", "weight": -1, "checkpoints": faults[1:]}]
    rubric = json.dumps({"id": "t", "goal": "Say it.", "checkpoints": tree})
    write_files(Path(), {"rubric.json": rubric, "old/t/final.txt": "ok", "new/t/final.txt": "ok y"})
    (pair,) = compare(gta_grader.grade("rubric.json", ["old", "new"], out="out", judge="none")).pairs
    assert ([one.checkpoint for one in pair.regressions], pair.leaves_improved) == (["y"], 0)


def test_a_task_that_is_left_out_does_not_count_but_may_hide_a_drop():
    grade("out", {"old": [OLD], "new": [NEW]})
    nothing = (Flag(flags.NOTHING_TO_SCORE, None, ""),)
    rewrite("out", lambda one: (one.run, one.task) == ("new", "t01") and replace(one, flags=nothing))
    found = compare("out", baseline="old", max_drop=0)
    assert (found.pairs[0].tasks, found.gate, found.pairs[0].gate.drop) == (4, "undecided", (0, 2))
    assert compare("out", "out", baseline="out/new", max_drop=0).pairs[-1].gate.drop == (0, 0)
    assert found.warnings == ["different task sets: new had nothing to score in 1 task (t01) of old"]


def test_a_benchmarks_own_metric_keeps_its_groups():
    grade("out", {"old": [OLD], "new": [NEW]})

    def with_share(one):
        return replace(
            one, shares={"field_score": Share(one.score / 10, one.score / 10, 1, group=str(one.task == "t04"))}
        )

    rewrite("out", with_share)
    change = compare("out", metric="field_score").pairs[0].metrics["field_score"]
    assert (change.baseline.value, change.candidate.value) == ((81.25 + 25) / 2, 75 / 2)


def test_it_says_what_makes_runs_unlike():
    grade("old", {"a": [OLD]})
    grade("same", {"a": [NEW]})
    grade("new", {"a": [NEW]}, requirement="Never says {}.", threshold=5)
    summary = json.loads(Path("new/summary.json").read_text())
    summary["settings"]["judge"] = ["large@http://localhost:8000/v1"]
    Path("new/summary.json").write_text(json.dumps(summary))
    rewrite("new", lambda one: setattr(one.checkpoints[0], "overruled", Vote(by="large", score=0)))
    found = compare("old", "new")
    assert found.warnings == [
        "labels took the place of 5 verdicts in new/a",
        "old/a and new/a had different rubrics for 5 tasks (t00, t01, t02, ...)",
        "old/a and new/a were graded with different judges: none against large@http://localhost:8000/v1",
        "old/a and new/a were graded with different thresholds: 7.0 against 5.0",
    ]
    assert all(line in str(found) for line in found.warnings)
    assert found.pairs[0].leaves_regressed == 0
    assert compare("old", "same").warnings == []


@pytest.mark.parametrize(
    ("baseline", "pairs"),
    [
        ("old", "old/a>new/a old/b>new/b"),
        ("./new/", "new/b>old/b new/a>old/a"),
        ("b", "old/b>old/a old/b>new/b old/b>new/a"),
        ("new/a", "new/a>old/a new/a>old/b new/a>new/b"),
    ],
)
def test_the_baseline_is_a_run_or_a_folder(baseline, pairs):
    grade("old", {"a": [OLD], "b": [OLD]})
    grade("new", {"b": [NEW], "a": [NEW]})
    assert [
        f"{one.baseline}>{one.candidate}" for one in compare(["old", "new"], baseline=baseline).pairs
    ] == pairs.split()


def test_a_gate_refuses_to_pass_a_run_that_is_absent():
    grade("old", {"a": [OLD], "b": [OLD]})
    grade("new", {"a": [OLD]})
    assert compare("old", "new", baseline="old").warnings == ["new has no run named b"]
    with pytest.raises(InputError, match="new has no run named b"):
        compare("old", "new", baseline="old", max_drop=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("one", "there is only one run"),
        ("out nowhere", "nowhere/summary.json: No such file"),
        ("out --baseline olde", "the runs are old, new"),
        ("out --baseline out", "is the only OUT"),
        ("out --metric tool_sr", "they have root_score, root_sr, leaf_sr"),
        ("out --max-drop 1", "--max-drop needs --baseline"),
        ("out --baseline old --max-drop nan", "from 0 up"),
        ("out --baseline old --max-drop -1", "from 0 up"),
    ],
)
def test_bad_input_is_named(arguments, message, capsys):
    grade("out", {"old": [OLD], "new": [NEW]})
    grade("one", {"a": [OLD]})
    assert main(["compare", *arguments.split()]) == 2
    assert message in capsys.readouterr().err


def test_results_that_were_cut_short_or_share_no_task_are_refused():
    grade("old", {"a": [OLD]})
    grade("new", {"a": [NEW]})
    rewrite("new", lambda one: replace(one, task=f"other-{one.task}"))
    with pytest.raises(InputError, match="old/a and new/a have no scored task in common"):
        compare("old", "new")
    Path("new/results.jsonl").write_text("")
    with pytest.raises(InputError, match=r"results\.jsonl: has 5 fewer results of a than summary\.json counts"):
        compare("old", "new")


def test_one_task_is_compared_without_a_test(capsys):
    grade("out", {"old": [["ab"]], "new": [["a"]]})
    assert main(["compare", "out", "--json", "--baseline", "old", "--max-drop", "2"]) == 1
    found = json.loads(capsys.readouterr().out)
    change = found["pairs"][0]["metrics"]["root_score"]
    assert (found["gate"], change["p"]) == ("regressed", None)
    assert change["difference"] == {"value": -2.5, "bounds": [-2.5, -2.5], "interval": None}
    assert "one task is too few" in str(compare("out"))


def test_names_and_reasons_stay_text_in_markdown_and_html(capsys):
    hostile = "a|b `x` <img src> [l](u) *e* @me\n# h"
    grade("out", {"old": [OLD], "`|<b>*new*": [NEW]}, requirement=hostile)
    rewrite("out", lambda one: setattr(one.checkpoints[2], "reason", f"</div>{hostile}\x1b[2J"))
    assert main(["compare", "out", "--markdown", "--baseline", "old", "--max-drop", "0.3"]) == 1
    rendered = MarkdownIt("commonmark").enable("table").render(capsys.readouterr().out)
    for markup in (rendered, compare("out")._repr_html_()):
        page = LexborHTMLParser(markup)
        assert not page.css("img, a, b, em, h1")
        assert f"</div>{' '.join(hostile.split())}\ufffd[2J" in page.text()
        assert [[len(row.css("td, th")) for row in table.css("tbody tr")] for table in page.css("table")] == [
            [7] * 2,
            [7] * 3,
        ]
        assert page.css("tbody")[0].css("td, th")[8].text() == "5"


def test_many_runs_share_one_table_that_fits_in_a_comment():
    found = compare(grade("out", {f"{'long-' * 14}{number}": [["ab", "a"]] for number in range(30)}))
    assert len(found.pairs) == 435
    assert str(found).count("0/2/0") == 435
    assert len(found.to_markdown().encode()) <= 60_000
    assert found.to_markdown().endswith("|\n\nThe rest is too long for a comment.")
