"""Small sites on loopback, and a way to drive a session from plain, synchronous tests."""

import asyncio
import threading
from contextlib import AsyncExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from gta_grader.web.browsing.browser import Browser
from gta_grader.web.browsing.terms import Action, Sites, Step


class Site(ThreadingHTTPServer):
    """`pages` maps a path to HTML, to (status, headers, HTML), or to a function that returns either."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages = {}
        self.seen = []
        self.connections = 0
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def posts(self):
        return [(path, body) for method, path, body in self.seen if method != "GET"]

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        pass

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.seen.append((self.command, self.path, body))
        page = self.server.pages.get(self.path.partition("?")[0], (404, {}, "Nothing here"))
        page = page() if callable(page) else page
        status, headers, html = (200, {}, page) if isinstance(page, str) else page
        self.send_response(status)
        for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(f"<!DOCTYPE html>{html}".encode())

    do_GET = do_POST = do_DELETE = answer  # noqa: N815

    def log_message(self, *_):
        pass


class Visitor:
    """Acts by the names of elements, and keeps the path that it took."""

    def __init__(self, session, run):
        self.session, self.run = session, run
        self.path = []
        self.look()

    def look(self):
        self.sight = self.run(self.session.observe())
        return self.sight

    def element(self, name, nth=0):
        found = [one for one in self.sight.elements.values() if one.name == name and one.role != "LabelText"]
        assert found, self.sight.text
        return found[nth]

    def action(self, name, target=None, text="", *, nth=0, enter=False):
        return Action(name, self.element(target, nth).id if isinstance(target, str) else target, text, enter)

    def do(self, *parts, gating="hold", **options):
        action = self.action(*parts, **options)
        self.path.append(Step(self.sight, action))
        effect = self.run(self.session.act(action, gating))
        self.look()
        return effect

    def plan(self, *parts, **options):
        """What `restore` needs to come back here for that action."""
        return [*self.path], self.sight, self.action(*parts, **options)

    def restore(self, plan, **switches):
        restoration = self.run(self.session.restore(*plan, **switches))
        self.sight = restoration.sight or self.sight
        return restoration

    def evaluate(self, script):
        return self.run(self.session.page.evaluate(script))

    def wait_for(self, script):
        self.run(self.session.page.wait_for_function(script))


@pytest.fixture(scope="package")
def browser():
    """With the function that runs a coroutine on its loop."""
    with asyncio.Runner() as runner:
        browser = runner.run(Browser().__aenter__())
        yield browser, runner.run
        runner.run(browser.__aexit__())


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def other_site():
    with Site() as server:
        yield server


@pytest.fixture
def open_session(browser):
    browser, run = browser
    stack = AsyncExitStack()
    yield lambda *values: Visitor(run(stack.enter_async_context(browser.session(*values))), run)
    run(stack.aclose())


@pytest.fixture
def visit(open_session, site):
    """Serves `home` and further pages by name, and starts a session at `home`."""

    def start(home, rules=(), **pages):
        site.pages |= {"/": home} | {f"/{name}": page for name, page in pages.items()}
        return open_session(Sites(**{"addresses": (site.url,), **dict(rules)}), [f"{site.url}/"], None)

    return start
