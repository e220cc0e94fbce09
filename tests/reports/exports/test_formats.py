import io
import json
from dataclasses import replace

import cmarkgfm
import pytest
from junitparser import Error, Failure, JUnitXml, Skipped
from junitparser.cli import verify
from lxml import html

import gta_grader
from gta_grader.cli import main
from gta_grader.model import roll_up
from gta_grader.reports.exports.tree import failing_tree
from gta_grader.suites import load_rubrics
from tests.conftest import write_files
from tests.reports.exports.conftest import contains, rewrite
from tests.support.chat_server import verdict

HOSTILE = "@octocat #12 https://a.example <img src=x> [a](b) \\| ` ```` \n```\n</details></pre> ]]> \x00\x1b\uffff $x$"


def exported(results, format, **options):
    text = io.StringIO()
    gta_grader.export(results, text, format=format, **options)
    return text.getvalue()


@pytest.fixture
def hostile(grade_answers):
    results = grade_answers({"t": [contains("a", "apple")]}, {HOSTILE.replace("\x00", ""): {"t": "fig"}})
    (result,) = results
    result.task, leaf = HOSTILE, result.checkpoints[0]
    leaf.id = leaf.reason = leaf.observed = leaf.requirement = HOSTILE
    results.summary.ungraded = {HOSTILE: 1}
    rewrite(results, [result])
    return results


def test_the_tree_shows_what_lost_points_under_its_groups(grade_answers):
    faults = [contains("rude", "idiot"), contains("loud", "HURRAH")]
    tree = [
        {"id": "fruit", "checkpoints": [contains("a", "apple", weight=9), contains("b", "pear")]},
        {"id": "fine", "checkpoints": [contains("c", "fig")]},
        contains("d", "fig", needs=["b"]),
        {"id": "manners", "weight": -1, "checkpoints": faults},
    ]
    (result,) = grade_answers({"t": tree}, {"run": {"t": "apple, fig, idiot"}})
    assert [line.partition(" (")[0] for line in failing_tree(result).splitlines() if "weight" in line] == [
        "  pass fruit",
        "    FAIL b",
        "  BLOCKED d",
        "  PENALTY manners",
        "    PENALTY rude",
    ]
    assert failing_tree(result).startswith("t: 4.67 of 10, failed\n")


def test_the_parts_of_a_penalty_count_the_other_way(grade_answers):
    parts = [contains("rude", "fool"), contains("excused", "sorry", weight=-1)]
    tree = [contains("a", "apple"), {"id": "manners", "requirement": "It offends.", "weight": -1, "checkpoints": parts}]
    results = grade_answers({"t": tree}, {"clean": {"t": "apple, sorry"}, "rude": {"t": "apple, fool"}})
    comment = exported(results, "markdown")
    assert comment.count("<details>") == results._repr_html_().count("<details") == 1
    assert all(line in comment for line in ("PENALTY rude", "FAIL excused"))
    assert "checkpoint manners (penalty),checkpoint rude (penalty),checkpoint excused\r" in exported(results, "csv")
    assert list(results.to_frame("checkpoint").passed) == [True] * 5 + [False] * 3


def test_slight_faults_are_shown_under_the_penalty_that_they_add_up_to(grade_answers):
    parts = [contains("rude", "fool"), contains("loud", "!")]
    tree = [contains("a", "apple"), {"id": "manners", "requirement": "It offends.", "weight": -1, "checkpoints": parts}]
    (result,) = grade_answers({"t": tree}, {"run": {"t": "apple, fool"}})
    result.checkpoints[2] = replace(result.checkpoints[2], score=7, bounds=(7, 7), passed=False)
    assert [line.split()[1] for line in failing_tree(result).split("\n") if "PENALTY" in line] == ["manners", "rude"]


def test_junit_counts_ungraded_as_an_error(mixed, tmp_path):
    gta_grader.export(mixed, tmp_path / "junit.xml")
    parsed = JUnitXml.fromfile(str(tmp_path / "junit.xml"))
    (suite,) = parsed
    assert [[type(one) for one in case.result] for case in suite] == [[], [Failure], [Failure], [Error], [Skipped]]
    assert (parsed.tests, suite.tests, suite.failures, suite.errors, suite.skipped) == (5, 5, 2, 1, 1)
    assert "no judge was asked" in list(suite)[3].result[0].message
    assert "FAIL a" in list(suite)[1].result[0].text
    assert verify([str(tmp_path / "junit.xml")]) == 1


def test_junit_holds_any_text(hostile):
    ((case,),) = JUnitXml.fromstring(exported(hostile, "junit").encode())
    assert "<img src=x>" in case.name
    assert "]]> \ufffd\ufffd\ufffd" in case.result[0].text


def test_markdown_keeps_all_foreign_text_in_code(hostile):
    unsafe = cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE
    page = html.fromstring(cmarkgfm.github_flavored_markdown_to_html(exported(hostile, "markdown"), options=unsafe))
    assert page.text_content().count("@octocat") >= 6
    assert not page.xpath("//a | //img")
    assert len(page.xpath("//td")) == len(page.xpath("//th")) > 4
    assert page.xpath("//td")[1].text == "1"
    assert not set("@#$`<") & set("".join(page.xpath("//text()[not(ancestor::code)]")))


def test_markdown_fits_a_comment_and_shows_the_worst_first(mixed):
    result = mixed.task("2")
    result.checkpoints = [replace(result.checkpoints[0], id=f"c{n}", reason="评" * 500) for n in range(20)]
    scores = [5 - number / 100 for number in range(300)]
    rewrite(mixed, (replace(result, task=f"t{n}", score=one, bounds=(one, one)) for n, one in enumerate(scores)))
    text = exported(mixed, "markdown")
    assert 40_000 < len(text.encode()) < 65_536
    assert text.index("t299: 2.01") < text.index("t298: 2.02")
    assert f"lowest {text.count('</details>')} of 300 results" in text


def test_gtas_format_marks_an_incomplete_task_as_an_error(mixed):
    written = json.loads(exported(mixed, "gta"))
    assert [tuple(one.values()) for one in written["per_task"]] == [
        (1, "ok", 10),
        (2, "ok", 2.5),
        (3, "ok", 0),
        (4, "error", None),
    ]
    assert written["summary"] == {"n_total": 4, "n_done": 4, "n_ok": 3, "n_error": 1, "mean_ok_score": 12.5 / 3}
    assert [(node["id"], node["score"]) for node in written["task_results"]["2"]["detail"]["nodes"]] == [
        ("a", 0),
        ("b", 10),
    ]


def test_gtas_format_equals_what_its_scorer_wrote(shared, chat_server, tmp_path):
    data = shared / "gta/data/workflow"
    theirs, totals = (
        json.loads((data / f"results/eval_pack_gpt52_scores{end}.json").read_text()) for end in ("", "_summary")
    )
    details = {name: entry["detail"] for name, entry in theirs["task_results"].items()}
    write_files(tmp_path, {f"run/{name}/final.txt": name for name in details})

    def replay(request):
        nodes = details[request.evidence.split('role="final message">')[1].split()[0]]["nodes"]
        return {"verdicts": [verdict(one["id"], one["score"]) for one in nodes if one["id"] in request.leaves]}

    chat_server.script = replay
    results = gta_grader.grade(
        data / "end.json", tmp_path / "run", judge="scripted", base_url=chat_server.url, pictures=0
    )
    ours, tasks = json.loads(exported(results, "gta")), load_rubrics([data / "end.json"]).tasks
    assert ours["summary"] == pytest.approx(totals["summary"])
    assert ours["per_task"] == [pytest.approx(one) for one in totals["per_task"]]
    for name, entry in ours["task_results"].items():
        mine, original = ([(one["id"], one["score"]) for one in it["nodes"]] for it in (entry["detail"], details[name]))
        assert (mine, entry["detail"]["sample_index"]) == (original, details[name]["sample_index"])
        assert roll_up(tasks[name], dict(mine)).root.bounds.value == pytest.approx(details[name]["score"])


@pytest.mark.parametrize("name", ["step_perturbed1.json", "e2e_perturbed1.json"])
def test_gtas_format_equals_what_its_atomic_evaluator_gave(name, shared, monkeypatch):
    folder = shared / "gta/oracle/atomic"
    lines = map(json.loads, (folder / "similarity.jsonl").read_text().splitlines())
    known = {frozenset((line["a"], line["b"])): line["sim"] for line in lines}
    monkeypatch.setattr(
        "gta_grader.runtime.similarity.Similarity.__call__", lambda _, pairs: [known[frozenset(one)] for one in pairs]
    )
    results = gta_grader.grade(shared / "gta/data/atomic/dataset.json", folder / name)
    expected = json.loads((folder / "expected.json").read_text())[name]["upstream"]
    assert json.loads(exported(results, "gta")) == pytest.approx(expected, abs=1e-3)


def test_one_run_and_trial_can_be_chosen(grade_answers):
    results = grade_answers({"t": [contains("a", "apple")]}, {"x": [{"t": "fig"}, {"t": "apple"}], "y": {"t": "fig"}})
    assert json.loads(exported(results, "gta", run="x", trial=2))["per_task"] == [
        {"task_id": "t", "status": "ok", "score": 10}
    ]
    assert [suite.name for suite in JUnitXml.fromstring(exported(results, "junit").encode())] == [
        "x, trial 1",
        "x, trial 2",
        "y",
    ]
    for options, remedy in [
        ({}, "--run: x, y"),
        ({"run": "x"}, "--trial, from 1 to 2"),
        ({"run": "z"}, "no run is named"),
    ]:
        with pytest.raises(gta_grader.InputError, match=remedy):
            exported(results, "gta", **options)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sheet.xlsx"], "give --format"),
        (["out/summary.json"], "is part of the grading"),
        (["out", "--format", "csv"], "Is a directory"),
        (["a.xml", "--rows", "task"], "are for --format csv"),
        (["--format", "csv", "--json"], "needs a FILE"),
    ],
)
def test_the_command_refuses_with_the_cause(mixed, arguments, cause, capsys, monkeypatch):
    monkeypatch.chdir(mixed.out.parent)
    assert main(["export", "out", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_a_damaged_grading_leaves_the_old_export(mixed, tmp_path):
    target = write_files(tmp_path, {"tasks.csv": "old"})["tasks.csv"]
    with (mixed.out / "results.jsonl").open("a") as file:
        file.write("{")
    with pytest.raises(gta_grader.InputError, match=r"results\.jsonl:6"):
        gta_grader.export(mixed.out, target, rows="task")
    assert target.read_text() == "old"


def test_frames_hold_na_where_nothing_is_known(mixed):
    tasks, checkpoints = mixed.to_frame().set_index("task"), mixed.to_frame("checkpoint")
    assert tasks.score.fillna(-1).to_dict() == {"1": 10, "2": 2.5, "3": 0, "4": -1, "5": -1}
    assert (tasks.low.mean(), tasks.high.mean()) == (5, 5.625)
    assert checkpoints[checkpoints.passed.isna()].status.tolist() == ["ungraded", "left_out", "left_out"]
    assert checkpoints.groupby("checkpoint").score.sum().to_dict() == {"a": 20, "b": 20, "style": 0}


def test_a_task_is_looked_up_by_id(mixed):
    assert (mixed.task("2").score, mixed.task(1, "run").score) == (2.5, 10)
    for arguments in (["9"], ["1", "other"], ["1", "run", 2]):
        with pytest.raises(KeyError):
            mixed.task(*arguments)


def test_a_notebook_shows_tables_and_trees_as_text(hostile):
    from IPython.core.formatters import DisplayFormatter

    for shown, tables in ((hostile, 1), (hostile.task(HOSTILE), 0)):
        forms, _ = DisplayFormatter().format(shown)
        page = html.fromstring(forms["text/html"].replace("\x00", ""))
        assert (len(page.xpath("//table")), page.xpath("//img")) == (tables, [])
        assert "<img src=x>" in page.xpath("//details/pre")[0].text
        assert "0.00" in forms["text/plain"]
