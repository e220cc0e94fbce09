import asyncio
import gzip
import json
import re
import ssl
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from itertools import takewhile
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from gta_grader.model import CannotGrade, InputError
from gta_grader.runtime.chat_errors import Passing
from gta_grader.runtime.endpoint import Endpoint, find_endpoint
from gta_grader.runtime.wire import Wire, _proxy
from tests.support.chat_server import Raw, completion, verdict


def post(endpoint, request=b'{"messages": []}'):
    async def send():
        wire = Wire(endpoint)
        try:
            return await wire.post(request)
        finally:
            await wire.close()

    return asyncio.run(send())


def test_a_login_in_the_address_takes_the_place_of_the_key(chat_server):
    post(Endpoint("m", chat_server.url, "the-key"))
    post(Endpoint("m", chat_server.url.replace("//", "//ann:sesame@"), "the-key"))
    sent = [request.headers["Authorization"] for request in chat_server.requests]
    assert sent == ["Bearer the-key", f"Basic {b64encode(b'ann:sesame').decode()}"]


def test_openais_own_headers_go_to_no_other_server(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-ours")
    post(Endpoint("m", chat_server.url))
    assert "org-ours" not in chat_server.requests[0].headers.values()


def test_a_failure_names_no_password_or_query(chat_server):
    chat_server.script = lambda _: Raw(307, headers={"Location": "/v1/chat/completions?token=hunter2"})
    with pytest.raises(Passing, match="TooManyRedirects") as caught:
        post(Endpoint("m", chat_server.url.replace("//", "//ann:sesame@") + "?token=hunter2"))
    assert not {"sesame", "hunter2"} & set(str(caught.value).replace("=", " ").replace(":", " ").split())


def test_which_proxy_is_chosen(monkeypatch):
    for name in ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, "usual.test:3128")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "inside.test")
    assert _proxy(Endpoint("m", "https://judge.test/v1")) == "http://usual.test:3128"
    assert _proxy(Endpoint("m", "https://inside.test/v1")) is None
    monkeypatch.setenv("EVAL_PROXY", "http://own.test:1")
    assert _proxy(Endpoint("m", "https://judge.test/v1")) == "http://own.test:1"
    assert _proxy(Endpoint("m", "http://localhost:1/v1")) is None


@contextmanager
def serving(handle, tls=None):
    """`handle` gets each connection, and the head of its first request."""

    class Handler(StreamRequestHandler):
        def handle(self):
            head = b"".join(takewhile(bytes.strip, self.rfile)).decode()
            length = re.search(r"Content-Length: (\d+)", head)
            self.rfile.read(int(length[1]) if length else 0)
            handle(self.connection, head)

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def reply(body, *headers):
    return "\r\n".join(["HTTP/1.1 200 OK", f"Content-Length: {len(body)}", *headers, "", ""]).encode() + body


@pytest.fixture
def own_certificate(tmp_path):
    """Its file, and the context of a server that shows it."""
    file, key = tmp_path / "own.pem", tmp_path / "own.key"
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=judge.test -addext"
    names = "subjectAltName=DNS:judge.test,IP:127.0.0.1"
    subprocess.run([*making.split(), names, "-out", file, "-keyout", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file, key)
    return file, context


def test_a_certificate_is_trusted_only_once_it_is_named(own_certificate, monkeypatch):
    file, context = own_certificate
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    with serving(lambda connection, _: connection.sendall(reply(b"ok")), context) as port:
        endpoint = Endpoint("m", f"https://127.0.0.1:{port}/v1")
        with pytest.raises(Passing, match="CERTIFICATE_VERIFY_FAILED"):
            post(endpoint)
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        assert post(endpoint).content == b"ok"


@pytest.mark.parametrize("login", ["", "ann:sesame@"])
def test_a_proxy_never_sees_the_key_of_an_https_server(own_certificate, monkeypatch, login):
    file, context = own_certificate
    seen = {}

    def tunnel(connection, head):
        seen["proxy"] = head
        connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        with context.wrap_socket(connection, server_side=True) as inside:
            seen["server"] = inside.recv(9_999).decode()
            inside.sendall(reply(b"ok"))
            inside.recv(9_999)

    with serving(tunnel) as port:
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        monkeypatch.setenv("EVAL_PROXY", f"http://{login}127.0.0.1:{port}")
        assert post(Endpoint("m", "https://judge.test/v1?api-version=2", "the-key")).content == b"ok"
    assert "the-key" not in seen["proxy"]
    assert (b64encode(b"ann:sesame").decode() in seen["proxy"]) == bool(login)
    assert "Bearer the-key" in seen["server"]
    assert seen["server"].startswith("POST /v1/chat/completions?api-version=2 ")


def test_a_proxy_that_will_not_serve_is_named_without_its_password(monkeypatch):
    with serving(lambda connection, _: connection.sendall(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")) as port:
        for scheme, cause in (("http", "the proxy answered HTTP 407"), ("socks5", "socks5 proxy")):
            monkeypatch.setenv("EVAL_PROXY", f"{scheme}://ann:sesame@127.0.0.1:{port}")
            with pytest.raises(CannotGrade, match=cause) as caught:
                post(Endpoint("m", "https://judge.test/v1"))
            assert "sesame" not in str(caught.value)


@pytest.mark.filterwarnings("error")
def test_a_large_request_follows_a_redirect_and_its_key_does_not(chat_server):
    moved = f"HTTP/1.1 307 Moved\r\nLocation: {chat_server.url}\r\nContent-Length: 0\r\n\r\n".encode()
    request = {"messages": [{"content": "x" * 3_000_000}]}
    with serving(lambda connection, _: connection.sendall(moved)) as port:
        assert post(Endpoint("m", f"http://127.0.0.1:{port}/v1", "the-key"), json.dumps(request).encode()).status == 200
    assert chat_server.requests[0].body == request
    assert "Authorization" not in chat_server.requests[0].headers


def test_a_compressed_reply_is_read_and_half_of_one_is_not():
    whole = reply(gzip.compress(b"ok"), "Content-Encoding: gzip")
    replies = [whole[:-5], whole]
    with serving(lambda connection, _: connection.sendall(replies.pop())) as port:
        endpoint = Endpoint("m", f"http://127.0.0.1:{port}/v1")
        assert post(endpoint).content == b"ok"
        with pytest.raises(Passing):
            post(endpoint)


def test_a_reply_that_trickles_meets_the_time_limit(grade_task):
    def trickle(connection, _):
        with suppress(OSError):
            for byte in reply(b" " * 9_999):
                connection.sendall(bytes([byte]))
                time.sleep(0.002)

    with serving(trickle) as port:
        options = {"judge": f"m@http://127.0.0.1:{port}/v1", "timeout": 0.3}
        result = grade_task([{"id": "a", "requirement": "Good."}], {"a.md": "Words."}, **options)
    assert "no reply" in result.checkpoints[0].reason


def test_a_server_that_closes_each_connection_unannounced_costs_no_verdict(grade_task):
    answer = json.dumps(completion(json.dumps({"verdicts": [verdict(name, 3) for name in "abc"]})).body).encode()
    with serving(lambda connection, _: connection.sendall(reply(answer))) as port:
        options = {"judge": f"m@http://127.0.0.1:{port}/v1", "batch_size": 1, "concurrency": 1}
        leaves = [{"id": name, "requirement": f"Has {name}."} for name in "abc"]
        assert grade_task(leaves, {"a.md": "Words."}, **options).score == 3


@pytest.mark.parametrize("password", ["ses?ame", "ses#ame", "ses[ame"])
def test_a_password_that_would_be_read_as_part_of_the_address_is_refused(password):
    with pytest.raises(InputError, match="percent") as caught:
        find_endpoint(f"m@http://ann:{password}@localhost/v1")
    assert "ses" not in str(caught.value)
