import json
import random

import pytest
from playwright.sync_api import expect

import gta_grader
from tests.reports.page.samples import group, has, judged, pdf, web_trace
from tests.support.chat_server import verdict

pytestmark = pytest.mark.needs("chromium")

MARKUP = "</div></script>&lt;<img src=x onerror=document.title='run'> <!-- $STYLE \\u003c"
# For each task: what each leaf lost.
LOSSES = """async () => Object.fromEntries(await Promise.all(rows.map(async (row) => [row.task.id, Object.fromEntries(
    [...treeOf(await resultOf(row)).values()]
        .filter((node) => node.leaf && node.lost > 1e-9).map((node) => [node.id, node.lost])
)])))"""
# Where the last characters of an element's text stand.
LEFT_EDGES = """([selector, count]) => Array.from({ length: count }, (_, place) => {
    const [text, range] = [document.querySelector(selector).lastChild, new Range()];
    range.setStart(text, text.length - count + place);
    range.setEnd(text, text.length - count + place + 1);
    return range.getBoundingClientRect().left;
})"""


def test_points_lost_are_those_worked_out_on_paper(grade_runs, visit):
    # The work says "yes1 yes2", so those leaves hold and the others do not.
    half = group("half", has("yes2"), has("no2"))
    cases = {
        "weights": ([has("yes1"), has("no1", weight=2), half], {"no1": 5, "no2": 1.25}),
        "penalty": ([has("yes1", weight=3), has("no1"), has("yes2", weight=-1)], {"no1": 2.5, "yes2": 2.5}),
        "clipped": ([has("no1"), has("yes1"), has("yes2", weight=-3)], {"no1": 2.5, "yes2": 7.5}),
        "gate": ([has("no1", weight=0, critical=True), has("yes1", weight=3), has("no2")], {"no1": 7.5, "no2": 2.5}),
        "needs": ([has("no1", weight=0), has("yes1", needs=["no1"]), has("yes2")], {"yes1": 5}),
        "any": ([group("g", has("no1"), half, combine="any")], {"no2": 5}),
        "all": ([group("g", has("no1"), half, combine="all"), has("yes1")], {"no1": 5}),
        "faults": ([has("yes1", weight=2), {**half, "weight": -1}], {"yes2": 2.5}),
        "ungraded": ([judged("logic"), judged("slip", weight=-1), has("no1")], {"no1": 5}),
    }
    tasks = [{"id": name, "checkpoints": leaves} for name, (leaves, _) in cases.items()]
    out = grade_runs(tasks, {"run": {f"{name}/a.md": "yes1 yes2" for name in cases}})
    page = visit(out, "task?id=gate")
    assert page.evaluate(LOSSES) == {name: pytest.approx(lost) for name, (_, lost) in cases.items()}
    assert page.locator(".cause").all_text_contents() == ["−7.50It says no1.", "−2.50It says no2."]


def test_points_lost_add_up_to_the_roll_up_on_any_tree(grade_runs, visit):
    rng, names = random.Random(1), iter(range(10**6))

    def parts(depth):
        def one(weight):
            more = {"weight": weight, "critical": rng.random() < 0.1}
            if depth and weight > 0 and rng.random() < 0.4:
                return group(f"g{next(names)}", *parts(depth - 1), combine=rng.choice(["mean", "any", "all"]), **more)
            name, kind = f"n{next(names)}", rng.choice(["yes", "yes", "no", None])
            return {**has(kind), "id": name, **more} if kind else judged(name, **more)

        return [one(weight) for weight in [1, *rng.choices([-2, -0.5, 0, 1, 3], k=rng.randint(0, 3))]]

    tasks = [{"id": f"t{number}", "checkpoints": parts(3)} for number in range(60)]
    out = grade_runs(tasks, {"run": {f"{task['id']}/a.md": "yes" for task in tasks}})
    lost = visit(out).evaluate(LOSSES)
    for result in gta_grader.Results(out):
        assert sum(lost[result.task].values()) == pytest.approx(10 - result.bounds[1])
        assert lost[result.task].keys() <= {one.id for one in result.checkpoints if one.passed is False}
    assert sum(map(bool, lost.values())) > 30


def test_a_submissions_text_stays_text_wherever_it_is_shown(grade_runs, chat_server, visit):
    chat_server.script = lambda _: {"verdicts": [verdict(MARKUP, 9, [MARKUP], reason=MARKUP)]}
    task = {"id": "t", "goal": MARKUP, "tags": [MARKUP, "__proto__"], "checkpoints": [judged(MARKUP)]}
    search = {"branches": [{"id": 0}, {"id": 1, "parent": 0, "action": MARKUP}], "path": [0, 1]}
    files = {"t/a.txt": MARKUP, "t/final.txt": MARKUP, "t/trace.jsonl": web_trace([("click", MARKUP, "")], search)}
    out = grade_runs([task, {**task, "id": "u"}], {"run": files}, judge="scripted", base_url=chat_server.url)
    shown = {
        "overview": "#tags",
        "tasks": "a.about",
        "task?id=t": "blockquote",
        "task?id=t&tab=work": "pre",
        "task?id=t&tab=trace": ".call code",
        "task?id=t&tab=search": ".branch-details",
    }
    for view, selector in shown.items():
        page = visit(out, view)
        assert MARKUP in page.inner_text(selector)
        assert (page.locator("img").count(), page.title().endswith("Grading report")) == (0, True)


def test_the_parts_of_a_penalty_fail_when_the_work_has_the_fault(grade_runs, visit):
    tasks = [{"id": "t", "checkpoints": [has("yes"), group("faults", has("present"), has("absent"), weight=-1)]}]
    out = grade_runs(tasks, {name: {"t/a.md": "yes present"} for name in ("one", "two")})
    page = visit(out, "task?id=t")
    assert page.locator(".checkpoint > .mark").all_text_contents() == ["✓10", "✕fault", "✕fault", "✓no fault"]
    assert page.locator(".cause").all_text_contents() == ["−5.00Penalty: It says present."]
    assert page.locator("[data-id=absent] dt").first.inner_text() == "A fault if"
    page.get_by_label("Which checkpoints").select_option("lost")
    assert page.locator(".leaf .requirement").all_inner_texts() == ["It says present."]
    expect(visit(out, "checkpoints").locator(".failing p")).to_have_text(["Penalty: It says present."])


@pytest.mark.parametrize("name", ["run\u202e", "وكيل"])
def test_a_name_cannot_turn_the_figures_beside_it_around(grade_runs, visit, name):
    tasks = [{"id": "t", "goal": "اكتب التقرير.", "checkpoints": [has("yes"), has("no1"), has("no2")]}]
    page = visit(grade_runs(tasks, {name: {"t/a.md": "yes"}, "other": {"t/a.md": "x"}}))
    lefts = page.evaluate(LEFT_EDGES, ["h1", len("3.33 of 10")])
    assert lefts == sorted(lefts)
    page.click("#runs a")
    expect(page.locator(".goal")).to_be_visible()
    letter, full_stop = page.evaluate(LEFT_EDGES, [".goal", 2])
    assert full_stop < letter


def test_a_quote_stands_in_its_context_beside_its_page(grade_runs, chat_server, visit):
    chat_server.script = lambda _: {"verdicts": [verdict("cause", 3, ["kettles ran out", "never written"])]}
    pages = [f"Nothing on page {number}." for number in range(1, 10)]
    pages[6] = "In August the kettles ran out again."
    tasks = [{"id": "t", "checkpoints": [judged("cause")]}]
    out = grade_runs(tasks, {"run": {"t/q3.pdf": pdf(*pages)}}, judge="scripted", base_url=chat_server.url, pictures=2)
    page = visit(out, "task?id=t")
    assert (page.inner_text("blockquote"), page.inner_text("mark")) == (pages[6], "kettles ran out")
    assert page.inner_text("figcaption") == "q3.pdf · page 7"
    assert "not found" in page.inner_text(".unfound")
    page.click(".quote .thumbnail")
    expect(page.locator("dialog h2")).to_have_text("q3.pdf · page 7")
    expect(page.locator("dialog img")).not_to_have_js_property("naturalWidth", 0)
    page.keyboard.press("ArrowLeft")
    expect(page.locator("dialog h2")).to_have_text("q3.pdf · page 3")


def test_two_runs_stand_side_by_side(grade_runs, visit):
    tasks = [{"id": "t", "checkpoints": [group("g", has("alpha"), has("beta")), has("gamma")]}]
    page = visit(grade_runs(tasks, {"old": {"t/a.md": "alpha"}, "new": {"t/a.md": "alpha beta"}}), "task?id=t")
    page.get_by_label("Compare with").select_option(label="against old (2.5)")
    expect(page.locator(".score")).to_contain_text(["5.00", "2.50"])
    page.get_by_label("Which checkpoints").select_option("differ")
    assert page.locator(".requirement").all_inner_texts() == ["Part g.", "It says beta."]
    assert page.locator(".leaf .mark").all_text_contents() == ["✓10", "✕0"]


def test_a_trace_is_a_timeline_and_a_search_a_tree(grade_runs, visit):
    branches = [
        {"id": 0, "fate": "taken"},
        {"id": 1, "parent": 0, "action": "click('wrong')", "fate": "taken", "order": 1, "reason": "It looked right."},
        {"id": 2, "parent": 0, "action": "click('right')", "fate": "taken", "order": 2, "after_backtrack": True},
        {"id": 3, "parent": 1, "action": "scroll()", "fate": "pruned"},
        {"id": 4, "parent": 2, "action": "stop()", "fate": "taken", "order": 3},
    ]
    trace = web_trace([("click", "one", ""), ("fill", "two", "timed out")], {"branches": branches, "path": [0, 2, 4]})
    out = grade_runs([{"id": "t", "checkpoints": [has("alpha")]}], {"run": {"t/trace.jsonl": trace}})
    page = visit(out, "task?id=t&tab=trace")
    assert page.locator(".call summary").all_text_contents() == ["clicktext: one", "filltext: twotimed out"]
    assert page.locator(".call.error .step").all_inner_texts() == ["2"]
    page.click("text=Search tree")
    expect(page.locator(".branch.chosen .action")).to_have_text(["Start page", "click('right')", "stop()"])
    boxes = [box.bounding_box() for box in page.locator(".branch rect").all()]
    assert len({(round(box["x"], -1), round(box["y"], -1)) for box in boxes}) == 5
    page.get_by_role("button", name="click('wrong')").click()
    assert "It looked right." in page.inner_text(".branch-details")
    page.get_by_label("Which actions").select_option("taken")
    assert page.locator(".branch").count() == 4


def test_a_link_reaches_the_last_of_thousands_of_leaves(grade_runs, visit):
    out = grade_runs([{"id": "t", "checkpoints": [judged(f"n{n}") for n in range(2_000)]}], {"run": {"t/a.md": "x"}})
    page = visit(out, "task?id=t&at=n1999")
    expect(page.locator(".target")).to_be_in_viewport()
    assert page.locator(".checkpoint").count() < 200
    page.click("[data-id=n1998] .id")
    expect(page.locator(".target .requirement")).to_have_text("The n1998 is sound.")


def test_a_review_by_keyboard_survives_a_reload_and_goes_on_to_calibrate_and_grade(
    grade_runs, chat_server, visit, tmp_path
):
    scores = {"logic": 9, "tone": 2, "slip": 5}
    chat_server.script = lambda request: {"verdicts": [verdict(name, scores[name]) for name in request.leaves]}
    tasks = [{"id": name, "checkpoints": [judged("logic"), judged("tone"), judged("slip", weight=-1)]} for name in "ab"]
    work, judge = {"a/a.md": "One.", "b/a.md": "Two."}, {"judge": "scripted", "base_url": chat_server.url}
    page = visit(out := grade_runs(tasks, {"run": work}, **judge))
    for keys, lands_on in ((["2"], ".task-row"), (["j", "j", "k", "Enter"], ".checkpoint"), (["n"], "h1:text-is('b')")):
        for key in keys:
            page.keyboard.press(key)
        page.wait_for_selector(lands_on)
    for key in "jajxjx":
        page.keyboard.press(key)
    page.locator("[data-id=tone]").get_by_label("Note").press_sequentially("tax 1")
    page.reload()
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Agree", "Overrule", "Overrule"])
    page.keyboard.press("4")
    expect(page.locator(".label-row .chip")).to_have_text(["agrees", "overrules", "overrules"])
    with page.expect_download() as download:
        page.click("text=Export 3 labels")
    download.value.save_as(labels := tmp_path / "labels.jsonl")

    place = {"run": "run", "trial": 1, "task": "b", "work": list(gta_grader.Results(out))[1].work}
    assert list(map(json.loads, labels.read_text().splitlines())) == [
        {**place, "checkpoint": "logic", "label": 1},
        {**place, "checkpoint": "tone", "label": 1, "note": "tax 1"},
        {**place, "checkpoint": "slip", "label": 0},
    ]
    assert gta_grader.calibrate(out, labels).accuracy.value == pytest.approx(100 / 3)
    page = visit(grade_runs(tasks, {"run": work}, labels=labels, **judge), "task?id=b")
    assert page.inner_text(".score").startswith("9.50")
    assert "gave 2" in page.inner_text("[data-id=tone]")
    expect(page.locator("[aria-pressed=true]")).to_have_text(["Agree", "Overrule", "Overrule"])

    page = visit(grade_runs(tasks, {"run": work | {"b/a.md": "Rewritten."}}, **judge), "task?id=b")
    assert (page.locator("[aria-pressed=true]").count(), page.get_by_text("for other work").count()) == (0, 3)


def test_labels_are_imported_whole_or_not_at_all(grade_runs, visit):
    page = visit(grade_runs([{"id": "7", "checkpoints": [judged("logic")]}], {"run": {"7/a.md": "x"}}), "review")
    good = '\ufeff{"task": 7, "checkpoint": "logic", "label": 1}\r\n{"task": "8", "checkpoint": "a", "label": 0}\r\n'
    files = {
        good + '{"task": "7", "checkpoint": "logic", "label": 5}': ("Line 3: the label must be 1 or 0.", 0),
        good: ("Imported 1 label from labels.jsonl.Left out 1", 1),
    }
    for text, (message, count) in files.items():
        page.set_input_files("[type=file]", {"name": "labels.jsonl", "mimeType": "text/plain", "buffer": text.encode()})
        expect(page.get_by_role("status")).to_contain_text(message)
        assert page.locator(".label-row").count() == count
    page.click(".label-row a")
    expect(page.locator("[aria-pressed=true]")).to_have_text("Met")
