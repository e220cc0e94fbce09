import json
import re
import shutil
import zlib
from base64 import b64decode
from unittest.mock import Mock

import pytest

import gta_grader
from gta_grader.cli import main
from gta_grader.model import InputError
from gta_grader.traces import reading
from tests.conftest import write_files
from tests.reports.page.samples import has, judged, pdf, png, web_trace

KEY = "sk-" + "Abc123" * 6


def blocks(out):
    found = re.findall(r'<div hidden id="(.*?)" class="(\w+)">(.*?)</div>', page_of(out), re.DOTALL)
    return {name: text if kind == "json" else zlib.decompress(b64decode(text)).decode() for name, kind, text in found}


def page_of(out):
    return (out / "report.html").read_text(encoding="utf-8")


def works(out):
    """By the number of the result's line."""
    return {int(name[5:]): json.loads(text) for name, text in blocks(out).items() if name.startswith("work-")}


def pictured(out):
    return sorted(file["name"] for work in works(out).values() for file in work["files"] if file.get("pictures"))


def left_out(out):
    return " ".join(json.loads(blocks(out)["grading"])["leftOut"])


@pytest.mark.needs("chromium")
def test_grading_starts_no_program_for_a_preview_and_keeps_those_that_report_drew(grade_runs, capsys):
    tasks = [{"id": "t", "checkpoints": [has("alpha")]}]
    files = {"t/a.png": png("red"), "t/b.pdf": pdf("alpha"), "t/c.html": "<p>Menu<script>window.ran = 1</script>"}
    out = grade_runs(tasks, {"run": files})
    assert pictured(out) == ["a.png", "b.pdf"]
    assert "left out for 1 of the submissions. `gta-grader report OUT` adds them" in left_out(out)
    assert main(["report", str(out), "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"report": str(out / "report.html"), "left_out": []}
    assert pictured(out) == ["a.png", "b.pdf", "c.html"]
    assert "window.ran" not in "".join(blocks(out).values())
    assert (pictured(grade_runs(tasks, {"run": {}})), left_out(out)) == (["a.png", "b.pdf", "c.html"], "")


def test_grading_opens_few_submissions_that_have_no_trace(grade_runs, monkeypatch):
    monkeypatch.setattr("gta_grader.reports.page.attachments._OPENED_IN_GRADING", 2)
    tasks = [{"id": f"t{n}", "checkpoints": [has("alpha")]} for n in range(8)]
    out = grade_runs(tasks, {"run": {f"t{n}/final.txt": "beta" for n in range(8)} | {"t7/trace.jsonl": web_trace([])}})
    assert list(works(out)) == [0, 1, 7]
    assert "left out for 5 of" in left_out(out)
    gta_grader.report(out)
    assert list(works(out)) == list(range(8))


def test_a_grading_shows_the_traces_of_its_first_tasks_and_parses_none_again(grade_runs, monkeypatch):
    monkeypatch.setattr("gta_grader.reports.page.attachments._OPENED_IN_GRADING", 1)
    monkeypatch.setattr("gta_grader.traces.submitted._HELD_SIZE", 100_000)
    readings, read_trace = [], reading.read_trace
    monkeypatch.setattr(reading, "read_trace", lambda *given: readings.append(given) or read_trace(*given))
    tasks = [{"id": f"t{n}", "checkpoints": [has("alpha")]} for n in range(6)]
    runs = {run: {f"t{n}/trace.jsonl": web_trace([("a", f"{run} {n}", "")]) for n in range(6)} for run in ("x", "y")}
    for _ in range(2):
        readings.clear()
        out = grade_runs(tasks, runs)
        shown = {line: work["trace"]["calls"][0]["arguments"] for line, work in works(out).items() if "trace" in work}
        assert (len(readings), len(shown), "Traces are left out for 8 of" in left_out(out)) == (12, 4, True)
        # Both runs have the same tasks, so that they can stand side by side.
        assert all(f"x {line}" in shown[line] and f"y {line}" in shown[line + 6] for line in shown if line < 6)
    assert gta_grader.report(out).left_out == []
    assert sum("trace" in work for work in works(out).values()) == 12


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), InputError("store"), KeyError("bug")])
def test_a_fault_in_the_page_costs_neither_the_results_nor_the_exit_status(tmp_path, monkeypatch, capsys, fault):
    monkeypatch.setattr("gta_grader.reports.page.rows.Rows.finish", Mock(side_effect=fault))
    rubric = json.dumps({"id": "t", "goal": "Write it.", "checkpoints": [has("alpha")]})
    write_files(tmp_path, {"rubric.json": rubric, "good/t/a.md": "alpha", "bad/t/a.md": "beta"})
    monkeypatch.chdir(tmp_path)
    for run, status, score in (("good", 0, 10), ("bad", 1, 0)):
        assert main(["grade", "rubric.json", run, "--out", "out", "--judge", "none", "--fail-under", "5"]) == status
        assert "report.html: could not be written" in capsys.readouterr().err
        assert [result.score for result in gta_grader.Results("out")] == [score]
        assert list((tmp_path / "out").glob("*report*")) == []


def test_the_script_comes_before_the_bulk_and_the_verdicts_take_no_room_from_the_work(grade_runs):
    leaf = has("alpha") | {"requirement": "It says alpha. " * 500}
    out = grade_runs([{"id": "t", "checkpoints": [leaf]}], {"run": {"t/a.md": "alpha"}})
    assert gta_grader.report(out, megabytes=0.001).left_out == []
    places = [page_of(out).index(part) for part in ('id="index-0"', "<script>", 'id="results-0"', 'id="work-0"')]
    assert places == sorted(places)


def test_the_size_budget_goes_to_failures_first_and_to_each_run_in_turn(grade_runs):
    tasks = [{"id": name, "checkpoints": [has("alpha")]} for name in ("passes", "fails", "fails-too")]
    files = {"passes/a.txt": "alpha " * 1_900, "fails/a.txt": "gamma " * 1_900, "fails-too/a.txt": "gamma " * 1_900}
    out = grade_runs(tasks, {"one": files, "two": files})
    assert list(works(out)) == [1, 4, 2, 5, 0, 3]
    (note,) = gta_grader.report(out, megabytes=0.025).left_out
    assert note.startswith("The work is left out for 4 of the submissions, to keep the page small")
    assert list(works(out)) == [1, 4]
    gta_grader.report(out, megabytes=0)
    assert (works(out), blocks(out)["results-0"].count("It says alpha.")) == ({}, 6)


def test_work_that_changed_since_grading_is_not_shown_as_if_it_had_been_graded(grade_runs, tmp_path):
    tasks = [{"id": name, "checkpoints": [has("alpha")]} for name in "abcd"]
    files = {"a/a.md": "old", "b/final.txt": "old", "c/trace.jsonl": web_trace([]), "d/a.md": "same"}
    out = grade_runs(tasks, {"run": files})
    write_files(tmp_path / "run", {"a/a.md": "NEWER", "b/final.txt": "NEWER"})
    write_files(tmp_path / "run", {"c/trace.jsonl": web_trace([("click", "NEWER", "")])})
    rubric = json.loads((tmp_path / "rubric.json").read_text())
    rubric[0]["goal"] = "NEWER"
    write_files(tmp_path, {"rubric.json": json.dumps(rubric)})
    goals, submissions = gta_grader.report(out).left_out
    assert (goals.startswith("Goals are left out for 1 of"), "left out for 3 of" in submissions) == (True, True)
    assert "NEWER" not in page_of(out)
    assert works(out)[3]["files"][0]["text"] == "same"


def test_a_page_is_whole_without_its_rubrics_and_runs(grade_runs, tmp_path, capsys):
    out = grade_runs([{"id": "t", "checkpoints": [judged("logic")]}], {"run": {"t/a.png": png("red"), "t/b.md": "Hi."}})
    (tmp_path / "rubric.json").unlink()
    gta_grader.report(out)
    assert works(out)[0]["files"][1]["text"] == "Hi."
    shutil.rmtree(tmp_path / "run")
    assert main(["report", str(out)]) == 0
    for said in (capsys.readouterr().err, left_out(out)):
        assert all(words in said for words in ("A rubric could not be reopened", "The run run could not be reopened"))
    assert ("The logic is sound." in blocks(out)["results-0"], pictured(out)) == (True, ["a.png"])


def test_trials_and_relative_paths_are_found_again_from_another_folder(tmp_path, monkeypatch):
    rubric = json.dumps({"id": "t", "goal": "Write it.", "checkpoints": [has("alpha")]})
    write_files(tmp_path / "home", {"rubric.json": rubric, "x/t/final.txt": "first", "y/t/final.txt": "second"})
    monkeypatch.chdir(tmp_path / "home")
    gta_grader.grade("rubric.json", {"run": ["x", "y", "x"]}, out="out", judge="none")
    monkeypatch.chdir(tmp_path)
    assert gta_grader.report("home/out").left_out == []
    assert [work["final"] for work in works(tmp_path / "home/out").values()] == ["first", "second", "first"]


def test_no_key_reaches_the_page_as_text_or_as_a_picture(grade_runs):
    search = {"branches": [{"id": 0, "url": f"http://site/ {KEY}"}]}
    files = {
        "t/a.md": KEY,
        "t/b.pdf": pdf(KEY),
        "t/final.txt": KEY,
        "t/trace.jsonl": web_trace([("a", KEY, "")], search),
    }
    out = grade_runs([{"id": "t", "goal": f"Use {KEY}.", "checkpoints": [has("alpha")]}], {"run": files})
    for _ in range(2):
        everything = "".join(blocks(out).values())
        assert (KEY in everything, pictured(out), "looks like a key" in everything) == (False, [], True)
        gta_grader.report(out)


def test_a_fault_in_drawing_costs_only_that_preview(grade_runs, monkeypatch):
    monkeypatch.setattr("gta_grader.reports.page.previews._small", lambda _: 1 / 0)
    tasks = [{"id": name, "checkpoints": [has("alpha")]} for name in "ab"]
    out = grade_runs(tasks, {"run": {"a/a.png": png("red"), "b/b.md": "alpha"}}, timeout=float("inf"))
    assert (list(works(out)), "could not be made for 1 of" in left_out(out)) == ([1], True)
    assert "Infinity" not in blocks(out)["grading"]


def test_a_very_long_trace_keeps_its_start_and_its_end(grade_runs):
    trace = web_trace([("click", "word " * 200, "")] * 2_100)
    out = grade_runs([{"id": "t", "checkpoints": [has("alpha")]}], {"run": {"t/trace.jsonl": trace}})
    calls = works(out)[0]["trace"]["calls"]
    assert [call["number"] for call in calls] == [*range(1, 1_001), *range(1_101, 2_101)]
    assert "characters left out" in calls[0]["arguments"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"results.jsonl": "{cut"}, r"results.jsonl:1: .*Invalid JSON"),
        ({"assisted.jsonl": "{}"}, r"assisted.jsonl:1: run: Field required"),
        ({"summary.json": '{"runs": {}}'}, r"results.jsonl: has the run 'run', which the summary lacks"),
    ],
)
def test_damaged_results_are_named_and_the_old_page_stays(grade_runs, capsys, damage, message):
    out = grade_runs([{"id": "t", "checkpoints": [has("alpha")]}], {"run": {"t/a.md": "x"}})
    before = page_of(out)
    write_files(out, damage)
    assert main(["report", str(out)]) == 2
    assert (bool(re.search(message, capsys.readouterr().err)), page_of(out) == before) == (True, True)
