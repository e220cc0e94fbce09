from itertools import count

import pytest

pytestmark = pytest.mark.needs("chromium")
HOME = '<a href="/form">Form</a>'
FORM = """<a href="/">Home</a><form method="post" action="/save"><input name="who" aria-label="Who" value="{who}">
    <details><summary>More</summary><input name="note" aria-label="Note"></details><button>Save</button></form>"""


def at_a_filled_form(visit):
    visitor = visit(HOME, form=FORM.format(who="wren"), save="Saved")
    visitor.do("click", "Form")
    visitor.do("click", "More")
    visitor.do("fill", "Note", "hi")
    plan = visitor.plan("click", "Save")
    visitor.do("click", "Home")
    return visitor, plan


def test_a_page_comes_back_from_its_checkpoint_though_ids_have_shifted(visit, site):
    visitor, plan = at_a_filled_form(visit)
    site.pages["/form"] = '<a href="/sale">Sale</a><p>It is 10:31</p>' + site.pages["/form"]
    restoration = visitor.restore(plan)
    assert (restoration.start, restoration.replayed, restoration.action.target) == (1, 2, plan[2].target + 1)
    whole = visitor.restore(plan, checkpoints=False)
    assert (whole.start, whole.replayed, whole.action) == (0, 3, restoration.action)
    visitor.do("click", whole.action.target, gating="send")
    assert site.posts == [("/save", "who=wren&note=hi")]


def test_a_mismatch_changes_nothing(visit, site):
    visitor, plan = at_a_filled_form(visit)
    spoil = "<script>document.cookie = 'a=spoilt'; localStorage.a = 'spoilt'</script>"
    site.pages["/form"] = spoil + FORM.format(who="felix")
    page = visitor.session.page
    restoration = visitor.restore(plan)
    assert (restoration.sight, visitor.session.page) == (None, page)
    assert "a field of its form" in restoration.cause
    assert visitor.evaluate("[document.cookie, localStorage.length]") == ["", 0]
    assert visitor.do("goto", None, "/").error == ""
    assert visitor.restore(([], plan[0][0].sight, plan[0][0].action)).sight
    assert visitor.evaluate("[document.cookie, localStorage.length]") == ["", 0]
    assert visitor.restore(plan, compare=False).sight.elements[2].value == "felix"


def test_a_restore_has_the_present_cookies_and_storage(visit):
    visitor = visit(HOME)
    plan = visitor.plan("stop")
    for value, stored in [("1", "x"), ("2", "x"), ("3", "x"), ("4", "y")]:
        visitor.evaluate(f"document.cookie = 'a={value}'; localStorage.a = '{stored}'; sessionStorage.a = 1")
        assert visitor.restore(plan).sight
        state = visitor.evaluate("[document.cookie, localStorage.a, sessionStorage.length, history.length]")
        assert state == [f"a={value}", stored, 0, 1]


def test_a_url_that_does_not_bring_its_state_back_is_passed_over(visit):
    page = """<details><summary>More</summary><input aria-label="Note"></details><a href="/">Home</a>
        <button onclick="history.pushState(0, '', '/step'); document.querySelector('details').open = false">Next"""
    visitor = visit(page, step=page)
    visitor.do("click", "More")
    visitor.do("fill", "Note", "folded away")
    visitor.do("click", "Next")
    restoration = visitor.restore(visitor.plan("click", "Home"))
    assert (restoration.start, restoration.replayed) == (0, 3)


def test_a_button_is_known_by_its_row(visit, site):
    def table(*names):
        return "<table><tr><th>Name<th>Do" + "".join(f"<tr><td>{name}<td><button>Delete</button>" for name in names)

    visitor = visit(table("Beans", "Peas"))
    plan = visitor.plan("click", "Delete", nth=1)
    site.pages["/"] = table("Kale", "Leeks", "Beans", "Peas")
    assert visitor.restore(plan).action.target == 4
    site.pages["/"] = table("Beans", "Kale")
    assert visitor.restore(plan).sight is None


def test_a_stop_is_verified_but_a_clock_may_run(visit, site):
    minutes = count(10)
    visitor = visit(lambda: f"<h1>Orders</h1><p>Total: 3</p><p>At 10:{next(minutes)}</p>")
    plan = visitor.plan("stop", None, "3")
    assert visitor.restore(plan).action == plan[2]
    site.pages["/"] = "<h1>Orders</h1><p>Total: 4</p><p>At 10:30</p>"
    assert "Total: 3" in visitor.restore(plan).cause


def test_history_tabs_and_scrolling_come_back(visit, site):
    rows = "".join(f'<p style="height: 99px"><a href="/{"x" * 400}">Row {n}</a></p>' for n in range(200))
    visitor = visit(HOME, form=FORM, long=rows)
    visitor.do("click", "Form")
    at_form, leaving = visitor.plan("go_back"), visitor.plan("goto", None, "/long")
    visitor.do("new_tab", None, "/long")
    visitor.do("scroll", None, "down")
    scrolled = visitor.plan("click", "Row 9")
    restoration = visitor.restore(scrolled)
    assert (restoration.sight, restoration.start) == (scrolled[1], 1)
    assert visitor.restore(([], *scrolled[1:])).sight == scrolled[1]
    assert visitor.restore(leaving).sight.tabs == leaving[1].tabs
    assert visitor.restore(at_form).sight.can_go_back
    visitor.do("go_back")
    assert (visitor.sight.url, visitor.sight.can_go_back) == (f"{site.url}/", False)
