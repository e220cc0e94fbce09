"""Configs in WebArena's format, and a stand-in for the parts of its sites that the checks lean on."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.conftest import write_files

PASSWORD = "rye-4"


def config(task_id, start="__TRAC__", *, answers=None, url=None, pages=None, note="", **more):
    given = {"string_match": answers, "url_match": url, "program_html": pages}
    evaluation = {"reference_answers": answers, "reference_url": url or "", "program_html": pages or []}
    evaluation |= {"eval_types": [kind for kind, one in given.items() if one], "string_note": note}
    site = start.split("__")[1].lower()
    usual = {"task_id": task_id, "intent": f"Do task {task_id}.", "sites": [site], "start_url": start}
    return usual | {"storage_state": None, "require_reset": False, "eval": evaluation} | more


def page(url, locator, **contents):
    prep = {"prep_actions": contents.pop("prep_actions")} if "prep_actions" in contents else {}
    return {"url": url, "locator": locator, **prep, "required_contents": contents}


def write_configs(folder, *configs):
    return write_files(folder, {"tasks.json": json.dumps(configs, indent=1)})["tasks.json"]


_FORM = """<form method=post action=/session><input type=hidden name=token value=1>
<input name=user><input type=password name=password><button>Go</button></form>"""
_PAGES = {
    "/": "<h1>Home</h1>",
    "/late": "<script>setTimeout(() => document.body.innerHTML += '<p id=late>Here now</p>', 800)</script>",
    "/panel": """<button onclick="fetch('/save', {method: 'POST'}); panel.innerHTML = '<input id=n value=7>'">+</button>
        <div id=panel></div><script>fetch('/save', {method: 'POST'})</script>""",
    "/f/bread/12/": "<h1>Sourdough</h1><p hidden>draft</p>",
    "/f/bread/12/it's/comment": "<h1>A comment</h1>",
    "/members": """<table>
        <tr><td data-label=Account><span class=gl-avatar-labeled-sublabel>@ada</span>
            <td class=col-max-role><span>Owner</span>
        <tr><td data-label=Account><span class=gl-avatar-labeled-sublabel>@bo</span>
            <td class=col-max-role><span>Guest</span></table>""",
    "/sales/order/view/order_id/31/": "<h1>Order 31</h1>",
}
_REVIEWS = [{"nickname": "Old", "ratings": [{"percent": 20}]}, {"nickname": "New", "ratings": [{"percent": 80}]}]


class StandIn(ThreadingHTTPServer):
    """`seen` lists each request as `METHOD path`. Only the cookies of `sessions` are logged in."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.seen, self.sessions, self.status = f"http://127.0.0.1:{self.server_port}", [], set(), 200
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Closed tabs leave broken pipes."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        self.server.seen.append(f"GET {parts.path}")
        if parts.path.startswith("/rest/"):
            is_sorted = parse_qs(parts.query).get("searchCriteria[sortOrders][0][direction]") == ["DESC"]
            orders = {"items": [{"increment_id": "000000031" if is_sorted else "000000001"}]}
            reply = json.dumps(_REVIEWS if parts.path == "/rest/V1/products/A1/reviews" else orders)
            return self._send(200 if self.headers["Authorization"] == "Bearer t0ken" else 401, reply)
        if parts.path == "/crash":
            return self._send(500, "Oops")
        if parts.path == "/notes":
            return self._send(200, f"Notes: {self.server.seen.count('POST /note')}")
        if parts.path == "/logout":
            self.server.sessions.discard(self.headers["Cookie"])
            return self._send(303, "", {"Location": "/"})
        way = "logout" if self.headers["Cookie"] in self.server.sessions else "login"
        body = _FORM if parts.path == "/login" else _PAGES.get(parts.path)
        return self._send(self.server.status if body else 404, f"<a href=/{way}>{way}</a>{body or 'Not found'}")

    def do_POST(self):
        self.server.seen.append(f"POST {self.path}")
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        if self.path == "/rest/default/V1/integration/admin/token":
            return self._send(
                200 if json.loads(body) == {"username": "admin", "password": PASSWORD} else 401, '"t0ken"'
            )
        if parse_qs(body) != {"token": ["1"], "user": ["ada"], "password": [PASSWORD]}:
            return self._send(200, _FORM)
        self.server.sessions.add(cookie := f"session={len(self.server.seen)}")
        return self._send(303, "", {"Location": "/", "Set-Cookie": cookie})

    def _send(self, status, body, headers=()):
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
