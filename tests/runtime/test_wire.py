import asyncio
from base64 import b64encode

import pytest

from gta_grader.runtime.chat_errors import Passing
from gta_grader.runtime.endpoint import Endpoint
from gta_grader.runtime.wire import Wire, _proxy
from tests.support.chat_server import Raw


def post(endpoint):
    async def send():
        wire = Wire(endpoint)
        try:
            return await wire.post(b'{"messages": []}')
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
