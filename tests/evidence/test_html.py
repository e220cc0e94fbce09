import re
import socket

import pytest
from pydantic import ValidationError

from gta_grader.evidence import Step, limits
from gta_grader.evidence.readers import html, svg
from gta_grader.model import BrokenDeliverable, CannotGrade
from tests.evidence.samples import notes_of, words_of

HIDDEN = {
    "comment": "<!-- @ -->",
    "attribute": "<p hidden>@</p>",
    "class": "<style>.draft { display: none }</style><p class=draft><b>@</b></p>",
    "white": "<p style='color:#fefefe'>@</p>",
    "same colour": "<p style='color:navy;background:navy'>@</p>",
    "clear": "<p style='color:transparent'>@</p>",
    "faded": "<div style='opacity:0'><p>@</p></div>",
    "tiny": "<p style='font-size:1px'>@</p>",
    "off left": "<p style='position:absolute;left:-9999px'>@</p>",
    "collapsed": "<p style='height:0;overflow:hidden'>@</p>",
    "shrunk": "<p style='transform:scale(0)'>@</p>",
    "variable": "<style>:root { --ink: #fff } .pale { color: var(--ink) }</style><p class=pale>@</p>",
    "invisible": "<div style='visibility:hidden'><p>@</p></div>",
    "moved off": "<svg viewBox='0 0 300 40' width=300><text transform='translate(900, 20)'>@</text></svg>",
    "input": "<input type=hidden value='@'>",
}
HIDDEN_IN_A_BROWSER = {
    "off right": "<p style='position:absolute;left:9999px'>@</p>",
    "scaled": "<p style='transform:scale(0.05)'>@</p>",
    "covered": "<div style='position:relative'>@<i style='position:absolute;inset:0;background:#fff'></i></div>",
    "replaced": "<p id=old>@</p><script>old.textContent = 'New'</script>",
    "script comment": "<p style='color:#fff'>@</p><script>let a = 'x' // @\n/* @ */</script>",
}
VISIBLE = {
    "white on dark": "<div style='background:#123'><p style='color:#fff'>@</p></div>",
    "gradient": "<div style='background:linear-gradient(red,blue);color:#fff'>@</div>",
    "layered": "<div style='position:relative'><i style='position:absolute;inset:0;background:#000'></i>"
    "<p style='position:relative;color:#fff'>@</p></div>",
    "size restored": "<div style='font-size:0'><span style='font-size:14px'>@</span></div>",
    "shown again": "<div style='visibility:hidden'><p style='visibility:visible'>@</p></div>",
    "moved in": "<svg viewBox='0 0 300 40' width=300><text x=900 y=20 transform='translate(-890)'>@</text></svg>",
    "used": "<svg width=300 height=40><defs><text id=once y=20>@</text></defs><use href='#once'/></svg>",
    "symbol": "<svg width=300 height=40><symbol id=sign><text y=20>@</text></symbol><use xlink:href='#sign'/></svg>",
    "details": "<details><summary>More</summary>@</details>",
    "hover": "<style>.tip {display:none} .menu:hover .tip {display:block}</style><p class=menu>?<b class=tip>@</b></p>",
    "field": "<input value='@'>",
    "below the fold": "<p style='margin-top:2000px'>@</p>",
}
VISIBLE_IN_A_BROWSER = {
    "tab": "<button onclick='panel.hidden = false'>Two</button><p id=panel hidden>@</p>",
    "late": "<p id=late></p><script>setTimeout(() => late.textContent = '@', 300)</script>",
    "fades in": "<style>@keyframes in {to {opacity:1}}</style><p style='opacity:0;animation:in 2s 1s forwards'>@</p>",
    "on scroll": "<p id=far style='opacity:0'>@</p><script>new IntersectionObserver("
    "([e]) => e.isIntersecting && (far.style.opacity = 1)).observe(far)</script>",
    "shadow": "<p id=host></p><script>host.attachShadow({mode: 'open'}).innerHTML = '<b>@</b>'</script>",
    "frame": "<iframe srcdoc='@'></iframe>",
    "after a dialog": "<script>alert('Hello'); confirm('Sure?') && document.write('@')</script>",
}
TODO = """<input id=name><select id=size><option>Small<option>Large</select><button id=add>Add</button><ul id=list></ul>
<li hidden>Spare</li><script>
const items = JSON.parse(localStorage.items ?? "[]"), field = document.querySelector("#name");
const show = () => list.innerHTML = items.map((item) => `<li>${item}</li>`).join("");
add.onclick = () => { items.push(`${field.value} ${size.value}`); localStorage.items = JSON.stringify(items); show() };
field.onkeydown = (event) => event.key === "Enter" && add.click();
show()</script>"""


def page_of(*cases):
    parts = {name: markup for group in cases for name, markup in group.items()}
    return "<!doctype html>" + "".join(re.sub("@(?!key)", f"The {name} probe", part) for name, part in parts.items())


def probes_in(text, *cases):
    return {name for group in cases for name in group if f"The {name} probe" in text}


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setenv("GTA_GRADER_CHROMIUM", "absent-browser")


@pytest.mark.needs("chromium")
def test_a_browser_tells_visible_from_hidden(exhibit_of):
    hidden, visible = HIDDEN | HIDDEN_IN_A_BROWSER, VISIBLE | VISIBLE_IN_A_BROWSER
    document = exhibit_of("a.html", page_of(hidden, visible)).document
    assert probes_in(document.text, hidden, visible) == set(visible)
    assert probes_in(words_of(document.hidden), hidden, visible) == set(hidden)
    assert not probes_in(notes_of(document), hidden)
    assert "new IntersectionObserver" in notes_of(document)


def test_so_does_the_markup_alone(source_of, no_browser):
    document = html.read(source_of("a.html", page_of(HIDDEN, VISIBLE)))
    assert probes_in(document.text, HIDDEN, VISIBLE) == set(VISIBLE)
    assert probes_in(words_of(document.hidden), HIDDEN, VISIBLE) == set(HIDDEN)
    assert document.gaps == ()


def test_scripts_that_were_not_run_are_a_gap(source_of, no_browser):
    source = source_of("a.html", TODO)
    assert "apt-get install chromium" in html.read(source).gaps[0]
    with pytest.raises(CannotGrade, match="apt-get install chromium"):
        html.pictures(source, 1)


@pytest.mark.parametrize("style", ["", "<style></style>"], ids=["markup", "browser"])
def test_headings_and_merged_cells(exhibit_of, style):
    body = "<h2>Q<i>3</i> costs</h2><table><tr><th rowspan=2>A<th colspan=2>B<tr><td>1<td><p>2<p>3</table>"
    body += "<pre>x\n  y</pre>"
    exhibit = exhibit_of("a.html", style + body)
    assert exhibit.document.text == "Q3 costs\nA\tB\n\t1\t2 3\nx\n  y"
    assert [(heading.text, heading.level) for heading in exhibit.document.headings] == [("Q3 costs", 2)]
    assert exhibit.tables()[0].rows == [["A", "B", ""], ["", "1", "2 3"]]


@pytest.mark.needs("chromium")
def test_a_page_loads_its_neighbours_and_nothing_else(exhibit_of, tmp_path):
    (outside := tmp_path / "outside.js").write_text("document.write('Leaked')")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"127.0.0.1:{server.getsockname()[1]}"
        page = f"""<script src=/app.js></script><script src="{outside.as_uri()}"></script>
            <script src=../../../outside.js></script><link rel=preconnect href=http://{address}>
            <script src=https://{address}/chart.js></script><script>new WebSocket("wss://{address}");
            new Worker(URL.createObjectURL(new Blob(['new WebSocket("wss://{address}")'])));
            document.write(typeof RTCPeerConnection); onload = () => location = "https://{address}/away"</script>"""
        document = exhibit_of("site/a.html", page, {"site/app.js": "document.write('Café ')"}).document
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert document.text == "Café undefined"
    assert any("no fault" in name and "chart.js" in value for name, value in document.properties.items())


@pytest.mark.needs("chromium")
def test_steps_then_a_selector(exhibit_of):
    steps = [{"fill": "#name", "text": "Ann"}, {"click": "#add"}, {"select": "#size", "text": "Large"}]
    steps += [{"fill": "#name", "text": 42}, {"press": "Enter"}, {"reload": True}]
    page = exhibit_of("a.html", TODO)
    rendering = page.render([Step(**step) for step in steps], "li", screenshots=True)
    assert rendering.matches == ("Ann Small", "42 Large")
    assert "42 Large" in rendering.document.text
    assert [picture.location for picture in rendering.pictures] == ["screenshot"]
    assert page.render(selector="li").matches == ()


@pytest.mark.needs("chromium")
@pytest.mark.parametrize(
    ("steps", "selector", "fault"),
    [
        ([Step(click="#absent")], None, BrokenDeliverable),
        ([Step(fill="#add", text="x")], None, BrokenDeliverable),
        ([Step(click="li[")], None, CannotGrade),
        ([Step(press="NoSuchKey")], None, CannotGrade),
        ([], "li[", CannotGrade),
    ],
)
def test_a_step_that_cannot_be_done_is_the_agents_failure_and_a_bad_selector_ours(exhibit_of, steps, selector, fault):
    with pytest.raises(fault):
        exhibit_of("a.html", TODO).render(steps, selector)


@pytest.mark.parametrize("step", [{}, {"click": " "}, {"fill": "#a"}, {"click": "#a", "reload": True}, {"tap": "#a"}])
def test_a_step_is_one_whole_action(step):
    with pytest.raises(ValidationError):
        Step(**step)


@pytest.mark.needs("chromium")
def test_an_endless_script_costs_only_its_page(source_of, monkeypatch):
    with monkeypatch.context() as hurried:
        hurried.setattr(limits, "PAGE_LOAD_SECONDS", 2)
        hurried.setattr(limits, "PAGE_TURNS", 60)
        with pytest.raises(BrokenDeliverable, match="does not end"):
            html.read(source_of("a.html", "<p>Wait<script>for (;;);</script>"))
    assert html.read(source_of("b.html", "<script>document.write(6 * 7)</script>")).text == "42"


@pytest.mark.parametrize("browser", [pytest.param(True, marks=pytest.mark.needs("chromium")), False])
def test_a_drawing_shows_only_what_is_on_its_canvas(exhibit_of, source_of, monkeypatch, browser):
    drawing = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 200"><defs><text y="20">Spare</text></defs>
        <rect width="200" height="40" fill="navy"/><text x="9" y="30" fill="#fff">Kiln <tspan>412</tspan></text>
        <g display="none"><text y="90">Draft</text></g><text x="900" y="90">Away</text><!-- Remark --></svg>"""
    if browser:
        document = exhibit_of("a.svg", drawing).document
    else:
        monkeypatch.setenv("GTA_GRADER_CHROMIUM", "absent-browser")
        document = svg.read(source_of("a.svg", drawing))
    assert (document.text, words_of(document.hidden)) == ("Kiln 412", "Spare Draft Away Remark")


OBSTACLES = """<style>@keyframes pulse {to {scale: 1.3}}</style><button id=off disabled>A</button>
<select><option>Small<option>Large</select><p style="position: relative"><button id=under>B</button>
<span id=veil style="position: absolute; inset: 0"></span></p>
<button id=go style="margin-top: 2000px; animation: pulse .3s infinite" onclick="this.append('!')">C</button>"""


@pytest.mark.needs("chromium")
@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Step(click="#off"), "it is disabled$"),
        (Step(click="#under"), "it is covered by span#veil$"),
        (Step(select="select", text="Huge"), 'no such option; its options: "Small", "Large"$'),
    ],
)
def test_a_step_names_its_obstacle_which_may_be_ours_if_we_blocked_a_script(source_of, monkeypatch, step, cause):
    monkeypatch.setattr(limits, "STEP_SECONDS", 0.2)
    with pytest.raises(BrokenDeliverable, match=cause):
        html.render(source_of("a.html", OBSTACLES), [step], None, False)
    with pytest.raises(CannotGrade, match=r"cdn\.invalid/a\.js"):
        html.render(source_of("b.html", f"{OBSTACLES}<script src=//cdn.invalid/a.js></script>"), [step], None, False)


@pytest.mark.needs("chromium")
def test_a_button_that_never_rests_is_clicked_once(source_of):
    assert html.render(source_of("a.html", OBSTACLES), [Step(click="#go")], "#go", False).matches == ("C!",)


@pytest.mark.needs("chromium")
def test_time_without_the_processor_is_not_held_against_a_page(source_of, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_LOAD_SECONDS", 2)
    monkeypatch.setattr(limits, "PAGE_TURNS", 60)
    page = source_of("a.html", "<script>setTimeout(() => document.body.append('Late'), 2500)</script>")
    assert html.read(page).text == "Late"
