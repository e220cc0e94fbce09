"""Serves form pages on loopback, each under an address that cannot be guessed. It is never given an answer."""

import mimetypes
import re
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from gta_grader.model import InputError
from gta_grader.web import libraries

_LIBRARY = "/lib/"
_ADDRESS = re.compile(
    r"""(?<=["'=(])\s*(?:https?:)?//[^\s"'<>()\\]{1,300}?\.(?:js|css)(?:\?[\w=.&-]*)?(?=[\s"'>)\\])"""
)
# It names the CDN's file, which a stand-in of another version would fail.
_INTEGRITY = re.compile(r"""\sintegrity\s*=\s*(["']?)sha\d{3}-[\w+/=]+(?:\s+sha[\w+/=-]+)*\1""")
_HAS_SUBMIT = re.compile(r"""<input\b[^<>]*\btype\s*=\s*["']?submit""", re.IGNORECASE)
# The form stays where it is whatever is pressed, and MTurk's own script is not missed.
_HEAD = """<!DOCTYPE html>
<html><head><meta charset="utf-8"><link rel="icon" href="data:,"><script>
function turkSetAssignmentID() {}
window.navigation?.addEventListener("navigate", (event) => event.destination.sameDocument || event.preventDefault());
addEventListener("submit", (event) => event.preventDefault());
"""
_MOST_POSTED = 10_000_000
_HOST = re.compile(r"(?:https?://)?((?:\*\.)?[a-z0-9.-]+(?::\d+)?)/?")


@dataclass(slots=True)
class Served:
    url: str
    html: bytes
    # Takes the content type and the body of each POST to the address. Raises ValueError to refuse it.
    receive: Callable[[str, bytes], None] | None = None


def hosts_in(setting: str, name: str) -> list[str]:
    """Each as `host`, `*.host` or `host:port`. Anything else would silently spoil the browser's rules."""
    hosts = []
    for word in setting.replace(",", " ").split():
        if not (found := _HOST.fullmatch(word.lower())):
            raise InputError(f"{name}: {word!r} is no host, such as example.org, *.example.org or example.org:8000")
        hosts.append(found[1])
    return hosts


def localised(fragment: str) -> tuple[str, set[str]]:
    """With known libraries loaded from us, and the files that this takes."""
    wanted = set()

    def local(address: re.Match[str]) -> str:
        if not (file := libraries.stand_in(address[0])):
            return address[0]
        wanted.add(file)
        return _LIBRARY + file

    return _INTEGRITY.sub("", _ADDRESS.sub(local, fragment)), wanted


def whole_page(fragment: str, script: str = "") -> str:
    """Templates are fragments, whose scripts look for MTurk's form and its button."""
    button = "" if _HAS_SUBMIT.search(fragment) else '<input type="submit" id="submitButton" value="Submit" disabled>'
    form = f'<form name="mturk_form" id="mturk_form" method="post" action="#">\n{fragment}\n{button}</form>'
    return f"{_HEAD}{script}</script></head><body>{form}</body></html>"


class PageServer(ThreadingHTTPServer):
    """Its pages can load nothing from outside but `allowed` hosts, in whichever browser they are opened."""

    request_queue_size = 128

    def __init__(self, allowed: Sequence[str] = ()) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        sources = " ".join(("'self' 'unsafe-inline' 'unsafe-eval' data: blob:", *allowed))
        self.policy = f"default-src {sources}; form-action 'self'"
        self.pages: dict[str, Served] = {}
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @contextmanager
    def serving(self, html: str, receive: Callable[[str, bytes], None] | None = None) -> Iterator[Served]:
        path = f"/{secrets.token_urlsafe(16)}"
        self.pages[path] = Served(f"http://{self.host}{path}", html.encode(errors="replace"), receive)
        try:
            yield self.pages[path]
        finally:
            del self.pages[path]

    def handle_error(self, *_: object) -> None:
        """A closed tab leaves a broken pipe."""


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if page := self._page():
            headers = {"Content-Security-Policy": self.server.policy, "Referrer-Policy": "no-referrer"}
            self._reply(HTTPStatus.OK, page.html, {"Content-Type": "text/html", "Cache-Control": "no-store", **headers})
        elif (file := self.path.removeprefix(_LIBRARY)) in libraries.FILES:
            kind = f"{mimetypes.guess_type(file)[0]}; charset=utf-8"
            self._reply(HTTPStatus.OK, libraries.read(file), {"Content-Type": kind, "Cache-Control": "max-age=86400"})
        else:
            self._reply(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        size = int(self.headers.get("Content-Length") or 0)
        if "Transfer-Encoding" in self.headers:
            self._reply(HTTPStatus.LENGTH_REQUIRED, b"", {"Connection": "close"})
        elif not (page := self._page()) or not 0 <= size <= _MOST_POSTED:
            self._reply(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE if page else HTTPStatus.NOT_FOUND, b"", {"Connection": "close"}
            )
        else:
            body = self.rfile.read(size)
            try:
                if page.receive:
                    page.receive(self.headers.get_content_type(), body)
            except ValueError as refusal:
                self._reply(HTTPStatus.BAD_REQUEST, f"{refusal}\n".encode(), {"Content-Type": "text/plain"})
            else:
                self._reply(HTTPStatus.NO_CONTENT)

    def _page(self) -> Served | None:
        return self.server.pages.get(self.path.partition("?")[0])

    def _reply(self, status: HTTPStatus, body: bytes = b"", headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass
