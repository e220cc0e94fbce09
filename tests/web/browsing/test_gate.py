import base64
import hashlib
import socket
import threading
import time

import pytest

from gta_grader.web.browsing.terms import Effect, Sites

pytestmark = pytest.mark.needs("chromium")
FORM = '<form method="post" action="/save"><input name="q" aria-label="Note"><button>Save</button></form>'


def buttons(scripts):
    return "".join(f'<button type="button" onclick="{script}">{name}</button>' for name, script in scripts.items())


def test_a_held_form_keeps_its_values_and_a_sent_one_goes_once(visit, site):
    visitor = visit(FORM, save="Saved")
    post = (("POST", f"{site.url}/save"),)
    assert visitor.do("fill", "Note", "hi", enter=True) == Effect(held=post)
    assert (site.posts, visitor.element("Note").value) == ([], "hi")
    assert visitor.do("click", "Save", gating="send") == Effect(sent=post)
    assert "Saved" in visitor.sight.text
    visitor.do("goto", None, "/")
    visitor.do("go_back")
    assert site.posts == [("/save", "q=hi")]


def test_every_way_to_write_is_held_then_sent(visit, site):
    ways = {
        "fetch": "fetch('/save', {method: 'DELETE'})",
        "keepalive": "fetch('/save', {method: 'POST', keepalive: true})",
        "sync": "r = new XMLHttpRequest(); r.open('POST', '/save', false); r.send()",
        "soon": "setTimeout(() => fetch('/save', {method: 'POST'}), 150)",
        "frame": "f = document.forms[0]; f.target = 'inner'; f.submit()",
        "listed": "new Image().src = '/delete?' + Math.random()",
        "redirect": "fetch('/hop')",
        "tab": "f = document.forms[0]; f.target = '_blank'; f.submit()",
    }
    visitor = visit(
        f'{FORM}<iframe name="inner"></iframe>{buttons(ways)}',
        {"writing": ("GET */delete*",)},
        hop=(302, {"Location": "/delete"}, ""),
    )
    for done, way in enumerate(ways):
        assert len(visitor.do("click", way).held) == 1, way
        assert len(visitor.sight.tabs) == 1
        assert len(visitor.do("click", way, gating="send").sent) == 1, way
        assert sum(path.startswith(("/save", "/delete")) for _, path, _ in site.seen) == done + 1, way


def test_harmless_requests_and_those_of_the_caller_pass(visit, site):
    visitor = visit(FORM + buttons({"Find": "fetch('/find', {method: 'POST'})"}), {"harmless": ("POST */find",)})
    assert visitor.do("click", "Find") == Effect()
    post = "fetch('/own', {method: 'POST'}).then(() => 'sent', () => 'stopped')"
    with visitor.session.sending():
        assert visitor.evaluate(post) == "sent"
    assert visitor.evaluate(post) == "stopped"
    assert site.posts == [("/find", ""), ("/own", "")]


@pytest.mark.parametrize("gating", ["hold", "send"])
def test_background_posts_are_neither_blamed_nor_sent(visit, site, gating):
    visitor = visit(
        buttons({"Work": "navigator.sendBeacon('/beacon'); setTimeout(() => {}, 300)"})
        + """<a href="/next">Leave</a><script>tries = 0;
        const post = () => fetch("/draft", {method: "POST", keepalive: true}).catch(() => tries++);
        setInterval(post, 20);
        addEventListener("pagehide", () => { post(); navigator.sendBeacon("/bye") })</script>""",
        next="Next",
    )
    assert visitor.do("click", "Work", gating=gating) == Effect()
    visitor.wait_for(f"tries > {visitor.evaluate('tries')}")
    assert visitor.do("click", "Leave", gating=gating) == Effect()
    assert site.posts == []


def test_a_socket_message_is_a_write(open_session, site):
    received = []

    def serve():
        with listener.accept()[0] as client:
            key = client.recv(4096).split(b"Sec-WebSocket-Key: ")[1].split()[0]
            accept = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
            headers = b"Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: " + accept
            client.sendall(b"HTTP/1.1 101 OK\r\n" + headers + b"\r\n\r\n")
            received.append(client.recv(4096)[1] & 127)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=serve, daemon=True)).start()
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        sends = buttons({"Long": "line.send('held back')", "Short": "line.send('go')"})
        site.pages["/"] = f"<script>line = new WebSocket('ws://{host}/')</script>{sends}"
        visitor = open_session(Sites(addresses=(site.url, f"http://{host}")), [site.url], None)
        visitor.wait_for("line.readyState === 1")
        assert visitor.do("click", "Long").held == (("SEND", f"ws://{host}/"),)
        assert visitor.do("click", "Short", gating="send").sent
        thread.join(10)
    assert received == [len("go")]


def test_nothing_reaches_another_host(visit, site, other_site, tmp_path):
    away = other_site.url
    (local := tmp_path / "local.txt").write_text("local")
    leaving = {
        "Assign": f"location = '{away}'",
        "Popup": f"window.open('{away}')",
        "Redirect": "location = '/hop'",
        "Popup redirect": "window.open('/hop')",
        "Post": "document.forms[0].submit()",
    }
    quiet = f"""new WebSocket('{away.replace("http", "ws")}'); fetch('/hop'); navigator.sendBeacon('{away}');
        new Worker('/worker'); location = '{local.as_uri()}'"""
    visitor = visit(
        f"""<link rel="preconnect" href="{away}"><link rel="prefetch" href="{away}"><img src="/hop">
        <script src="{away}"></script><iframe src="{away}"></iframe><form method="post" action="{away}"></form>
        <a href="{away}">Link</a><a href="{local.as_uri()}">File</a>{buttons({**leaving, "Quiet": quiet})}""",
        hop=(302, {"Location": away}, ""),
    )
    steps = [("click", name) for name in ("Link", "File", *leaving)]
    urls = (away, f"{site.url}/hop", local.as_uri(), "javascript:document.write(1)", "chrome://version", "data:,x")
    steps += [(name, None, url) for name in ("goto", "new_tab") for url in urls]
    for step in steps:
        assert "outside the task's sites" in visitor.do(*step, gating="send").error, step
        assert [tab.url for tab in visitor.sight.tabs] == [f"{site.url}/"], step
    with visitor.session.sending():
        assert visitor.do("click", "Quiet", gating="send") == Effect()
        assert visitor.evaluate(f"fetch('{away}', {{mode: 'no-cors'}}).catch(() => 'stopped')") == "stopped"
    assert other_site.connections == 0


def test_sessions_have_their_own_sites_and_gates(visit, open_session, site, other_site):
    other_site.pages["/"] = f'{FORM}<img src="{site.url}/picture">'
    first, second = visit(FORM), open_session(Sites(addresses=(other_site.url,)), [other_site.url], None)
    with first.session.sending():
        assert second.do("click", "Save").held
    assert first.do("click", "Save", gating="send").sent
    assert (len(site.posts), other_site.posts) == (1, [])
    assert "/picture" not in [path for _, path, _ in site.seen]


def test_reloads_and_history_never_send_a_form_again(visit, site):
    again = buttons({"Reload": "location.reload()", "Back": "history.back()"})
    visitor = visit(FORM, save=again, next=again)
    visitor.do("click", "Save", gating="send")
    assert "a second time" in visitor.do("click", "Reload", gating="send").error
    visitor.do("goto", None, "/next")
    assert "a second time" in visitor.do("click", "Back", gating="send").error
    for path in ("/save", "/"):
        assert visitor.do("go_back", gating="send") == Effect()
        assert visitor.sight.url == site.url + path
    assert site.posts == [("/save", "q=")]


def debounced(milliseconds):
    save = "fetch('/save', {method: 'POST', body: value}).catch(() => document.title = 'Failed')"
    return f"""<input aria-label="Note"
        oninput="clearTimeout(this.t); this.t = setTimeout(() => {save}, {milliseconds})">
        <button>Other</button>{FORM.replace("Note", "Form")}"""


def test_a_write_after_a_debounce_a_dialog_or_a_slow_check_is_the_actions_own(visit, site):
    submit = "document.forms[0].submit()"
    check = f"confirm('Sure?') && fetch('/check').then(() => setTimeout(() => {submit}, 700))"
    visitor = visit(debounced(1200) + buttons({"Check": check}), check=lambda: time.sleep(0.6) or "", save="Saved")
    assert visitor.do("fill", "Note", "hi", gating="send").sent
    assert visitor.do("click", "Check", gating="send").sent
    assert site.posts == [("/save", "hi"), ("/save", "q=")]


def test_a_later_write_is_told_and_waited_for_when_its_action_is_repeated(visit, site):
    visitor = visit(debounced(1800))
    plan = visitor.plan("fill", "Note", "hi")
    assert visitor.do("fill", "Note", "hi") == Effect()
    visitor.wait_for("document.title === 'Failed'")
    visitor.do("click", "Other")
    assert f"unsent=\"POST {site.url}/save came long after the fill on 'Note'" in visitor.sight.text
    assert visitor.do("fill", "Note", "hi").held
    assert visitor.restore(plan).sight
    assert site.posts == []
    assert visitor.do("fill", "Note", "hi", gating="send").sent
    assert site.posts == [("/save", "hi")]
    assert "unsent" not in visitor.sight.text


def test_a_draft_is_not_told_once_its_form_has_been_sent(visit, site):
    visitor = visit(debounced(1800), save="Saved")
    visitor.do("fill", "Note", "hi")
    visitor.wait_for("document.title === 'Failed'")
    assert visitor.do("click", "Save", gating="send").sent
    assert "unsent" not in visitor.sight.text


def test_a_pop_up_may_send_the_form_of_its_opener(visit, site):
    choose = buttons({"Choose": "opener.document.forms[0].submit(); window.close()"})
    visitor = visit(FORM + buttons({"Pick": "window.open('/picker')"}), picker=choose, save="Saved")
    visitor.do("click", "Pick")
    assert visitor.do("click", "Choose", gating="send").sent
    assert ("Saved" in visitor.sight.text, site.posts) == (True, [("/save", "q=")])


def test_a_late_write_is_not_told_on_another_branch(visit, site):
    visitor = visit(debounced(1800))
    plan = visitor.plan("click", "Other")
    visitor.do("fill", "Note", "hi")
    visitor.wait_for("document.title === 'Failed'")
    assert visitor.restore(plan).sight
    visitor.do("click", "Other")
    assert "unsent" not in visitor.sight.text
