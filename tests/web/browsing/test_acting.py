import asyncio
import json
import time

import pytest

from gta_grader.model import CannotGrade, InputError
from gta_grader.web.browsing.terms import Action, Sites

pytestmark = pytest.mark.needs("chromium")
LOG = """<script>log = []; for (const type of ["click", "input", "change", "keyup"])
    addEventListener(type, (event) => log.push([type, event.target.ariaLabel, event.isTrusted]))</script>"""


def test_input_is_trusted_and_exact(visit):
    visitor = visit(f"""{LOG}<input aria-label="Name" value="old"><textarea aria-label="Text">old</textarea>
        <div contenteditable aria-label="Editor">old</div><input type="number" aria-label="Count" value="1">
        <select aria-label="Size"><option>S<option disabled>M<optgroup label="Big"><option>L</select>
        <select aria-label="Kinds" multiple><option>Bean<option>Pea</select>
        <label><input type="checkbox" aria-label="Gift" style="position: absolute; left: -999px">Wrap</label>""")
    for name, text in [("Name", "Zoë 🌱"), ("Text", "a\nb\n"), ("Editor", "new"), ("Count", "-1.5"), ("Name", "")]:
        assert visitor.do("fill", name, text).error == ""
        assert visitor.element(name).value == text
    for name, label in [("Size", "L"), ("Size", "s"), ("Kinds", "Pea")]:
        assert visitor.do("select_option", name, label).error == ""
        assert "selected" in visitor.element(label.title()).properties
    visitor.do("click", "Gift")
    visitor.do("press", "Name", "shift+A")
    assert (visitor.element("Name").value, visitor.element("Gift").properties["checked"]) == ("A", "true")
    log = visitor.evaluate("log")
    assert all(is_trusted for *_, is_trusted in log)
    assert log.count(["change", "Size", True]) == 2
    assert ["keyup", "Editor", True] in log


def test_hover_dates_and_a_list_that_ignores_keys(visit):
    visitor = visit("""<style>a {display: none} button:hover + a {display: block}</style>
        <button>Menu</button><a href="/">Item</a><input type="date" aria-label="Day">
        <select aria-label="Size" onkeydown="return false" onchange="document.title = value"><option>S<option>M""")
    visitor.do("hover", "Menu")
    assert visitor.element("Item").role == "link"
    assert "no value for a field of type date" in visitor.do("fill", "Day", "3 May").error
    visitor.do("fill", "Day", "2024-05-03")
    assert visitor.element("Day").value == "2024-05-03"
    visitor.do("select_option", "Size", "M")
    assert visitor.sight.tabs[0].title == "M"


def test_the_agents_mistakes_are_errors_and_change_nothing(visit):
    visitor = visit(f"""{LOG}<button disabled>Off</button><input readonly aria-label="Fixed">
        <select aria-label="Size"><option>S<option disabled>M</select>
        <div style="position: relative"><button>Under</button><aside style="position: absolute; inset: 0"></aside>""")
    for parts, error in [
        (("click", 99), "no element 99"),
        (("click", "Off"), "disabled"),
        (("click", "Under"), "<aside> element covers it"),
        (("fill", "Fixed", "x"), "read-only"),
        (("fill", "Under", "x"), "not a text field"),
        (("select_option", "Size", "XL"), "no option 'XL'"),
        (("select_option", "Size", "M"), "disabled"),
        (("press", None, "Banana"), "is no key"),
        (("go_back",), "no earlier page"),
        (("tab_focus", 1), "no tab 1"),
        (("tab_close",), "only tab"),
        (("dance",), "no action"),
    ]:
        assert error in visitor.do(*parts).error
    assert visitor.evaluate("log") == []


def test_an_action_waits_for_what_it_started_and_no_more(visit):
    visitor = visit(
        """<button onclick="setTimeout(load, 200); setTimeout(() => out.append('Late'), 20000)">Load</button>
        <p id="out"></p><script>
        const load = () => fetch("/slow").then((reply) => reply.text()).then((text) => out.append(text));
        setInterval(() => document.title++, 10)</script>""",
        slow=lambda: time.sleep(0.3) or "Arrived",
    )
    visitor.do("click", "Load")
    assert "Arrived" in visitor.sight.text
    assert "Late" not in visitor.sight.text
    visitor.wait_for(f"document.title > {visitor.sight.tabs[0].title} + 3")


def test_a_worker_is_not_waited_for_and_cannot_write_unseen(visit, site, monkeypatch):
    monkeypatch.setattr("gta_grader.web.browsing.live_tab._READ_SECONDS", 60)
    monkeypatch.setattr("gta_grader.web.browsing.live_tab._LOAD_SECONDS", 60)
    visitor = visit("""<script>const code = `fetch("${origin}/save", {method: "POST"}).catch(() => postMessage(1))`;
        if (window.SharedWorker) new SharedWorker("/shared");
        new Worker(URL.createObjectURL(new Blob([code]))).onmessage = () => window.stopped = true</script>""")
    visitor.wait_for("window.stopped")
    assert site.posts == []


def test_tabs_and_history(visit, site):
    visitor = visit('<a href="/a" target="_blank">Open</a>', a='<button onclick="window.close()">Close</button>', b="B")

    def tabs():
        return [tab.url.removeprefix(site.url) for tab in visitor.sight.tabs], visitor.sight.active

    visitor.do("click", "Open")
    assert (tabs(), visitor.sight.can_go_back) == ((["/", "/a"], 1), False)
    visitor.do("new_tab", None, f"{site.url}/b")
    assert (tabs(), visitor.sight.can_go_back) == ((["/", "/a", "/b"], 2), False)
    visitor.do("goto", None, f"{site.url}/")
    visitor.do("go_back")
    assert tabs() == (["/", "/a", "/b"], 2)
    visitor.do("go_forward")
    assert tabs() == (["/", "/a", "/"], 2)
    visitor.do("tab_close")
    assert visitor.do("click", "Close").error == ""
    assert tabs() == (["/"], 0)
    visitor.run(visitor.session.context.new_page())
    assert len(visitor.look().tabs) == 1


def test_a_session_starts_with_its_tabs_and_login(open_session, site, tmp_path):
    site.pages = {"/a": "<script>document.write(document.cookie)</script>", "/b": "B"}
    sites, state = Sites(addresses=(site.url,)), tmp_path / "state.json"
    state.write_text(json.dumps({"cookies": [{"name": "user", "value": "wren", "url": site.url}]}))
    visitor = open_session(sites, [f"{site.url}/a", f"{site.url}/b"], state)
    assert "user=wren" in visitor.sight.text
    visitor.do("tab_focus", 1)
    assert visitor.session.page.url == f"{site.url}/b"
    state.write_text("user=wren")
    with pytest.raises(InputError, match=r"state\.json"):
        open_session(sites, [site.url], state)


def test_a_site_that_is_down_is_not_the_agents_failure(visit, site):
    visitor = visit('<a href="/next">Next</a>')
    site.__exit__()
    with pytest.raises(CannotGrade, match="is down"):
        visitor.do("click", "Next")
    with pytest.raises(CannotGrade, match="is down"):
        visit("")


def test_a_page_that_hangs_is_stopped(visit, monkeypatch):
    visitor = visit('<button onclick="for (;;);">Spin</button>')
    monkeypatch.setattr("gta_grader.web.browsing.window.ACTION_SECONDS", 1)
    assert "still busy" in visitor.do("click", "Spin").error
    assert visitor.element("Spin")


def test_a_tab_that_crashes_is_not_the_agents_failure(visit):
    async def crash():
        tab = await session.context.new_cdp_session(session.page)
        await asyncio.gather(tab.send("Page.crash"), return_exceptions=True)

    visitor = visit("<button>Go</button>")
    session = visitor.session
    visitor.run(crash())
    with pytest.raises(CannotGrade, match="crashed"):
        visitor.do("click", "Go")


def test_after_a_crash_the_next_session_has_a_new_browser(visit):
    visitor = visit("<button>Go</button>")
    visitor.run(visitor.session.context.browser.close())
    with pytest.raises(CannotGrade):
        visitor.run(visitor.session.act(Action("click", 1), "hold"))
    assert visit("<form method=post><button>Go</button>").do("click", "Go").held
