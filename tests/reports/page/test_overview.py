import json

import pytest
from playwright.sync_api import expect

import gta_grader
from tests.reports.page.samples import has, judged
from tests.support.forms import write_task

pytestmark = pytest.mark.needs("chromium")


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


@pytest.fixture
def two_runs(grade_runs):
    """Twelve tasks of four leaves. No run says delta. `weak` leaves out the last task."""
    leaves = [has("alpha"), has("beta"), has("gamma"), has("delta")]
    tasks = [{"id": f"t{n}", "tags": ["odd" if n % 2 else "even"], "checkpoints": leaves} for n in range(12)]
    strong = {f"t{n}/a.md": "alpha beta gamma" if n % 2 else "alpha beta" for n in range(12)}
    weak = {f"t{n}/a.{'txt' if n else 'md'}": "alpha" for n in range(11)}
    strong |= {f"t{n}/run.json": json.dumps({"cost": 0.5}) for n in range(12)}
    weak |= {f"t{n}/run.json": json.dumps({"cost": 0.1}) for n in range(11)}
    return grade_runs(tasks, {"weak": weak, "strong": strong})


def test_the_overview_ranks_runs_and_breaks_their_scores_down(two_runs, visit):
    page = visit(two_runs)
    low, high = gta_grader.Results(two_runs).runs["strong"].intervals["root_score"]
    assert page.inner_text("h1") == "strong leads with 6.25 of 10"
    first, second = texts(page, "#runs tbody tr")
    assert first.startswith(f"1 strong 6.25 {low:.2f}–{high:.2f} 50.0%")
    assert second.startswith("2 weak 1 missing 2.29")
    assert "1 of 24 submissions is absent" in page.inner_text(".attention")
    assert texts(page, "#tags tbody tr") == ["even 6 5.00 2.50", "odd 6 7.50 2.08"]
    assert texts(page, "#types tbody tr") == [".md 13 6.25 n = 12 2.50 n = 1", ".txt 10 – 2.50 n = 10"]
    expect(page.locator(".chart title")).to_have_text(["weak: 2.29 for $0.10 a task", "strong: 6.25 for $0.50 a task"])
    page.click(".heatmap .missing")
    expect(page.locator("h1")).to_have_text("t11")
    assert "There is no submission." in page.inner_text(".result")


def test_only_a_checkpoint_that_every_run_fails_is_put_down_to_the_rubric(two_runs, visit):
    page = visit(two_runs, "checkpoints")
    expect(page.locator(".failing .rate")).to_have_text(["23 of 23", "17 of 23", "11 of 23"])
    assert ["the rubric may be at fault" in text for text in texts(page, ".failing")] == [True, False, False]
    page.select_option("select", "suspect")
    page.click(".failing")
    expect(page.locator(".target .requirement")).to_have_text("It says delta.")


def test_tasks_can_be_filtered_sorted_and_searched(two_runs, visit):
    page, names = visit(two_runs, "tasks?tag=odd&sort=hardest"), ".task-row b"
    assert texts(page, names) == ["t11", "t1", "t3", "t5", "t7", "t9"]
    page.get_by_label("Which results").select_option("missing")
    assert texts(page, names) == ["t11"]
    page.reload()
    expect(page.locator(names)).to_have_text(["t11"])
    assert texts(visit(two_runs, "tasks?run=weak&type=md"), names) == ["t0"]
    page = visit(two_runs, "tasks")
    for words, found in (("THERE IS NO submission", ["t11"]), ("requirement", []), ("t10", ["t10"])):
        page.fill("#search", words)
        expect(page.get_by_role("status")).to_have_text(f"{len(found)} of 12 tasks")
        assert texts(page, names) == found


def test_the_keyboard_keeps_its_place_in_the_list(two_runs, visit):
    page = visit(two_runs, "task?id=t7")
    page.keyboard.press("Escape")
    expect(page.locator(".task-row:focus b")).to_have_text("t7")
    page.keyboard.press("j")
    expect(page.locator(".task-row:focus b")).to_have_text("t8")
    page.set_viewport_size({"width": 900, "height": 300})
    page.locator("main").focus()
    page.evaluate("scrollBy(0, document.querySelector('[data-index=\"5\"]').getBoundingClientRect().top - 60)")
    page.keyboard.press("j")
    expect(page.locator(".task-row:focus b")).to_have_text("t5")


def test_what_is_ungraded_stands_at_the_top_as_a_range_and_never_as_zero(grade_runs, visit):
    tasks = [{"id": "a", "checkpoints": [has("alpha"), judged("logic")]}, {"id": "b", "checkpoints": [judged("logic")]}]
    page = visit(grade_runs(tasks, {"run": {"a/a.md": "alpha", "b/a.md": "alpha"}}))
    assert page.inner_text("h1") == "run scores 2.50–10.00 of 10"
    assert "2 leaves in 2 results" in page.inner_text(".attention")
    assert texts(page, ".heatmap .heat.open") == ["0–10", "5–10"]
    expect(page.get_by_text("No graded leaf failed.")).to_be_visible()
    page.click(".heatmap .heat")
    expect(page.locator(".checkpoint > .mark")).to_have_text("?ungraded")
    assert (page.locator(".loss").count(), texts(page, ".losses .legend")) == (0, ["10.00 ungraded"])


def test_rounds_of_feedback_show_their_gain_and_their_own_work(tmp_path, visit):
    rubric = {"id": "t", "goal": "Write it.", "checkpoints": [has("alpha"), has("beta")]}
    (tmp_path / "rubric.json").write_text(json.dumps(rubric))

    def agent(message, workspace):
        (workspace / "a.md").write_text("alpha" if message.startswith("Write it.") else "alpha beta, revised")
        return "Done."

    out = gta_grader.run(tmp_path / "rubric.json", {"mine": agent}, out=tmp_path / "out", judge="none", feedback=1).out
    out = out.rename(tmp_path / "moved")
    assert gta_grader.report(out).left_out == []
    page = visit(out)
    assert (page.inner_text("h1"), texts(page, ".pair .legend")) == (
        "mine scores 5.00 of 10",
        ["mine +5.00 by round 2"],
    )
    page = visit(out, "task?id=t&run=mine&vs-run=mine&vs-round=2&tab=work")
    assert texts(page, "pre") == ["alpha", "Done.", "alpha beta, revised", "Done."]


def test_a_forms_results_stand_beside_doing_nothing_and_one_with_nothing_to_score_is_left_out(tmp_path, visit):
    form = "${n}<input name=a value=x><input name=b>"
    task = write_task(tmp_path / "T", form, [["n", "Answer.a", "Answer.b"], [0, "x", "y"], [1, "", ""]])
    (tmp_path / "given.json").write_text('{"T-0": {"b": "y"}, "T-1": {}}')
    out = gta_grader.grade(task, tmp_path / "given.json", out=tmp_path / "out", judge="none").out
    page = visit(out)
    assert "Field Score Doing nothing" in texts(page, "#runs thead")[0]
    assert texts(page, "#runs tbody b")[-2:] == ["100.0%", "50.0%"]
    assert texts(page, "#tags .heat")[0] == "100.0% doing nothing: 50.0%"
    page = visit(out, "tasks")
    assert texts(page, ".task-row .heat") == ["10", "left out"]
    assert "doing nothing: 5" in texts(page, "a.about")[0]
    assert texts(visit(out, "task?id=T-1"), ".score") == ["Left out"]


@pytest.mark.parametrize("view", ["overview", "tasks", "checkpoints", "task?id=t1&run=weak&vs-run=strong", "review"])
def test_no_view_is_wider_than_a_phone(two_runs, visit, view):
    visit(two_runs).set_viewport_size({"width": 360, "height": 700})
    assert visit(two_runs, view).evaluate("document.documentElement.scrollWidth") == 360


def test_the_theme_follows_the_system_until_it_is_switched(two_runs, visit):
    page = visit(two_runs)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 23)")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")


def test_a_long_list_holds_few_rows_and_packed_results_open(grade_runs, visit, monkeypatch):
    monkeypatch.setattr("gta_grader.reports.page.blocks._PLAIN_BYTES", 0)
    monkeypatch.setattr("gta_grader.reports.page.rows._CHUNK_BYTES", 20_000)
    tasks = [{"id": f"t{n}", "checkpoints": [has(f"wörd{n}")]} for n in range(400)]
    out = grade_runs(tasks, {"run": {"t399/a.md": "wörd399"}})
    assert "It says" not in (out / "report.html").read_text(encoding="utf-8")
    page = visit(out, "tasks")
    assert page.locator(".task-row").count() < 100
    page.keyboard.press("End")
    page.click("a.about:has-text('t399')")
    expect(page.locator(".checkpoint")).to_contain_text("✓10It says wörd399.")
    assert visit(out).locator(".heatmap .heat").count() == 100
