"""A scripted chat server on loopback. It understands nothing, so it tests plumbing and never quality."""

import json
import re
import threading
from dataclasses import dataclass, field
from html import unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A whole HTTP response. With no status, the server hangs up."""

    status: int | None
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def parts(self):
        contents = [message["content"] for message in self.body["messages"]]
        return [part for one in contents for part in ([{"type": "text", "text": one}] if isinstance(one, str) else one)]

    @property
    def text(self):
        return "\n".join(part.get("text", "") for part in self.parts)

    @property
    def pictures(self):
        return sum(part["type"] == "image_url" for part in self.parts)

    @property
    def evidence(self):
        return unescape(self.text.partition("<evidence>")[2].partition("</evidence>")[0])

    @property
    def leaves(self):
        found = re.findall(r'<checkpoint id="([^"]*)">(.*?)</checkpoint>', self.text, re.DOTALL)
        return {unescape(name): unescape(requirement) for name, requirement in found}


def completion(content, finish="stop", prompt_tokens=100, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 50}
    return Raw(200, {"model": "scripted-2027", "choices": [choice], "usage": usage})


def error(status, message, headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})


def verdict(name, score, quotes=(), reason="Scripted.", **more):
    return {"id": name, "quotes": list(quotes), "reason": reason, "decided": True, "score": score, **more}


def find_quoted(request):
    """10 for each leaf whose "quoted" words are all in the evidence, and otherwise 0."""
    verdicts = []
    for name, requirement in request.leaves.items():
        wanted = re.findall(r'"([^"]+)"', requirement)
        is_met = all(words in request.evidence for words in wanted)
        verdicts.append(verdict(name, 10 * is_met, wanted if is_met else ()))
    return {"verdicts": verdicts}


class ChatServer(ThreadingHTTPServer):
    """`script(request)` gives a Raw, or the reply's text, or data to send as its JSON. `queue` is used up first."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script, self.queue, self.requests = find_quoted, [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients that time out or are killed leave broken pipes."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), dict(self.headers))
        self.server.requests.append(request)
        reply = self.server.queue.pop(0) if self.server.queue else self.server.script(request)
        if not isinstance(reply, Raw):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        if reply.status is None:
            self.close_connection = True
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
