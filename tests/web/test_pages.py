"""The server, the tabs, observation and actions, in one real browser."""

import asyncio
import io

import pytest
from PIL import Image

from gta_grader.model import CannotGrade
from gta_grader.web import observation
from gta_grader.web.actions import ActionFailed, Actions, Fill
from gta_grader.web.form import FormSite
from gta_grader.web.server import PageServer
from gta_grader.web.tabs import Tabs
from tests.support.forms import TEMPLATE

pytestmark = pytest.mark.needs("chromium")
NAMES = ["mood", "reason", "topics", "stars", "sure", "summary", "clock", "q"]


@pytest.fixture(scope="module")
def visit():
    """Runs `work(form)` on a page."""

    async def opened(page, work, names):
        async with site.open(page, names) as form:
            return await work(form)

    with asyncio.Runner() as runner:
        site = runner.run(FormSite().__aenter__())
        yield lambda page, work, names=NAMES: runner.run(opened(page, work, names))
        runner.run(site.__aexit__())


def test_fills_set_the_exact_state_and_a_bad_one_changes_nothing(visit):
    fills = [
        (Fill("modify_text", "reason", "too early"), "it is hidden or disabled"),
        (Fill("modify_radio", "mood", "1.0"), None),
        (Fill("modify_radio", "mood", "2"), 'it has no option "2"'),
        (Fill("modify_text", "reason", "first"), None),
        (Fill("modify_text", "reason", "');alert(1)//<"), None),
        (Fill("modify_checkbox", "topics", "staff|price"), None),
        (Fill("modify_checkbox", "topics", "food|wine"), 'it has no option "wine"'),
        (Fill("modify_select", "stars", "4"), None),
        (Fill("modify_text", "stars", "2"), "it is a field of type select"),
        (Fill("modify_range", "sure", "7"), None),
        (Fill("modify_range", "sure", "high"), '"high" is not a number'),
        (Fill("modify_text", "clock", "0"), "it is hidden or disabled"),
        (Fill("modify_text", "absent", "0"), "there is no such field"),
    ]

    async def work(form):
        done = await form.fill([fill for fill, _ in fills])
        return [one.cause for one in done], form.state(form.now)

    causes, state = visit(TEMPLATE, work)
    assert causes == [cause for _, cause in fills]
    wanted = {"mood": "1", "reason": "');alert(1)//<", "topics": ["price", "staff"], "stars": "4", "sure": "7"}
    assert state.fields == wanted | {"summary": ""}
    assert (state.untouched["topics"].initial, state.untouched["reason"].shown) == (["food"], False)


def test_the_page_hears_typing_and_a_styled_button_is_pressed_by_its_label(visit):
    name = 'it\'s "q" ]'
    page = """<textarea name='it&#39;s "q" ]' maxlength=5 oninput="heard.push(event.isTrusted)"
    onchange="heard.push('change')"></textarea><script>heard = []</script>
    <label onmousedown="heard.push('label')"><input type=radio name=q value=a style="display: none">Agree</label>"""

    async def work(form):
        actions = Actions(form.page)
        await actions.modify_text(name, "abcdefg")
        await actions.modify_radio("q", "Agree")
        await actions.wait_for_element(name)
        with pytest.raises(ActionFailed, match="q: it has no option"):
            await actions.modify_radio("q", "b")
        return [one.value for one in (await form.read()).fields], await actions.execute_js_command("heard")

    values, heard = visit(page, work, [name, "q"])
    assert (sorted(values), heard) == (["a", "abcde"], [True, "change", "label"])


def test_the_views_of_a_page(visit):
    page = f"<p>Far above</p>{'<p>Filler text</p>' * 300}{TEMPLATE}<script>document.write('made' + ' later')</script>"

    page += "<style>h1::after { content: 'from\\A a style' }</style>"

    async def work(form):
        views = (observation.visible_html, observation.full_html, observation.accessibility_tree)
        return [await observation.relevant_html(form.page, "stars"), *[await view(form.page) for view in views]]

    relevant, visible, full, tree = visit(page, work)
    assert 'Stars?\n<select name="stars">' in relevant.replace("? <", "?\n<")
    assert ("Far above" in relevant, "Far above" in visible, "made later" in visible) == (False, True, True)
    assert [word in visible for word in ("Why?", "clock", "onclick")] == [False] * 3
    assert "Reviews from a style" in visible
    assert "Why?" in full
    assert 'radio "Good"' in tree


def test_pictures_mouse_and_keyboard(visit):
    page = """<input name=q style="position: absolute; left: 940px; top: 530px; width: 50px; height: 20px;
    box-sizing: border-box"><div style="height: 1500px"></div>"""

    async def work(form):
        actions = Actions(form.page)
        await actions.click_percentage(50, 50)
        await actions.keyboard_type("hi")
        pictures = [await actions.take_element_screenshot("q"), *await actions.take_page_screenshots()]
        return (await form.read()).fields[0].value, pictures, await actions.take_element_screenshot_with_border("q")

    typed, pictures, boxed = visit(page, work)
    element, first, last = (Image.open(io.BytesIO(picture)).size for picture in pictures)
    assert (typed, element, first, last[1] < 1080) == ("hi", (50, 20), (1920, 1080), True)
    assert (255, 0, 0) in {colour for _, colour in Image.open(io.BytesIO(boxed)).convert("RGB").getcolors(10**6)}


def test_a_reused_tab_remembers_nothing(visit):
    page = """<input name=q><script>document.forms[0].q.value = [localStorage.a, sessionStorage.a, document.cookie];
    localStorage.a = sessionStorage.a = 1; document.cookie = 'a=1'</script>"""

    async def work(form):
        return form.page, form.now.fields[0].value

    (first, _), (second, remembered) = visit(page, work), visit(page, work)
    assert (first is second, remembered) == (True, ",,")


def test_a_page_reaches_no_other_server_and_does_not_leave(visit):
    posted = []
    with PageServer() as other, other.serving("", lambda *post: posted.append(post)) as served:
        page = f"""<img src="{served.url}"><input type=radio name=q value=a
        onclick="fetch('{served.url}', {{method: 'POST', mode: 'no-cors'}});
        location = '{served.url}'; form.submit()">"""

        async def work(form):
            await form.fill([Fill("modify_radio", "q", "a")])
            return form.state(await form.read())

        state = visit(page, work)
        assert (state.fields, state.missing_pictures, posted) == ({"q": "a"}, [served.url], [])


def test_the_browser_itself_reaches_only_the_hosts_named():
    async def work():
        async with Tabs([ours.host]) as tabs, tabs.open() as page:
            await page.goto(allowed.url)
            with pytest.raises(Exception, match="ERR_NAME_NOT_RESOLVED"):
                await page.goto(refused.url)

    with PageServer() as ours, PageServer() as other, ours.serving("") as allowed, other.serving("") as refused:
        asyncio.run(work())


def test_a_page_that_hangs_is_our_failure(visit, monkeypatch):
    async def work(form):
        monkeypatch.setattr("gta_grader.web.form.PAGE_SECONDS", 0.5)
        await form.fill([Fill("modify_radio", "q", "a")])

    with pytest.raises(CannotGrade, match=r"limit of 0\.5 s"):
        visit("<input type=radio name=q value=a onclick='for (;;);'>", work)
