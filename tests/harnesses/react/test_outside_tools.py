import base64
import json
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from gta_grader.harnesses.agent import CannotRun
from gta_grader.model import CannotGrade, InputError
from tests.support.agent_scripts import calling
from tests.support.chat_server import error

SCRIPT = str(Path(__file__).with_name("mcp_server.py"))
STDIO = {"command": sys.executable, "args": [SCRIPT]}


def test_an_mcp_server_gets_only_the_variables_given(react, chat_server, monkeypatch):
    monkeypatch.setenv("EVAL_OPENAI_API_KEY", "the-judges-own-key")
    monkeypatch.setenv("PASSED", "1")
    calls = ("my_calc__add", {"a": 40, "b": 2}), ("my_calc__add", {"a": "x", "b": 2}), ("my_calc__variables", {})
    played = react(calling(*calls), mcp={"my.calc": {**STDIO, "env": {"SET": 1}, "pass_env": ["PASSED"]}})
    assert (played.results[0], played.outcomes) == ("42", ["ok", "error", "ok"])
    assert set(played.results[2].split()) & {"PASSED", "SET", "EVAL_OPENAI_API_KEY"} == {"PASSED", "SET"}
    assert "Adds two numbers." in json.dumps(chat_server.requests[0].body["tools"])


def test_an_mcp_server_over_http(react, monkeypatch):
    monkeypatch.setenv("CALC", "open")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number, url = listener.fileno(), f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        with subprocess.Popen([sys.executable, SCRIPT, str(number)], pass_fds=[number]) as server:
            try:
                calls = calling(("calc__add", {"a": 1, "b": 2}), ("calc__authorization", {}))
                played = react(calls, mcp={"calc": {"url": url, "key_variable": "CALC"}})
            finally:
                server.kill()
    assert played.results == ["3", "BEARER OPEN"]


def test_an_mcp_server_that_fails_is_ours(react):
    with pytest.raises(InputError, match="needs the variable NOT_SET"):
        react(mcp={"calc": {**STDIO, "pass_env": ["NOT_SET"]}})
    with pytest.raises(CannotRun, match="calc did not start: no licence"):
        react(mcp={"calc": {"command": sys.executable, "args": ["-c", "exit('no licence')"]}})
    with pytest.raises(CannotRun, match="calc was lost"):
        react(calling(("calc__crash", {})), mcp={"calc": STDIO})


def test_a_lost_model_is_named_through_the_sdks_task_groups(react):
    with pytest.raises(CannotGrade, match="HTTP 401"):
        react(error(401, "No."), mcp={"calc": STDIO})


def operation(name, media, fields, output):
    body = {"content": {media: {"schema": {"$ref": f"#/components/schemas/{name}"}}}}
    responses = {"200": {"content": {"application/json": {"schema": output}}}}
    post = {"operationId": name, "summary": f"About {name}.", "requestBody": body, "responses": responses}
    return {"post": post}, {"properties": fields, "required": list(fields)[:1]}


TEXT, PICTURE = {"type": "string"}, {"type": "string", "format": "image/png;base64"}
OPERATIONS = {
    "Calculator": operation("Calculator", "application/x-www-form-urlencoded", {"expression": TEXT}, TEXT),
    "DrawBox": operation(
        "DrawBox",
        "multipart/form-data",
        {"image": {"type": "string", "format": "image;binary"}, "top1": {"type": "boolean"}},
        {"type": "array", "prefixItems": [TEXT, PICTURE]},
    ),
}


class AgentLego(BaseHTTPRequestHandler):
    def do_GET(self):
        paths = {f"/{name}": path for name, (path, _) in OPERATIONS.items()}
        self.reply(200, {"paths": paths, "components": {"schemas": {n: body for n, (_, body) in OPERATIONS.items()}}})

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if b'name="image"; filename="a.png"' in body and b"pixels" in body and b"\r\nfalse\r\n" in body:
            self.reply(200, ["Drawn.", base64.b64encode(b"boxed").decode()])
        elif body == b"expression=6%2A7":
            self.reply(200, "42")
        else:
            self.reply(400, {"detail": "SyntaxError()"})

    def reply(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())


def test_gtas_tool_server_takes_forms_and_gives_files(react):
    calls = calling(
        ("Calculator", {"expression": "6*7"}),
        ("Calculator", {"expression": "6*"}),
        *[("DrawBox", {"image": "a.png", "top1": False})] * 2,
        ("DrawBox", {"image": "../notes"}),
        ("DrawBox", {"image": "b.png"}),
    )
    with HTTPServer(("127.0.0.1", 0), AgentLego) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        played = react(calls, files={"a.png": "pixels"}, tool_server=url)
        server.shutdown()
    assert played.results == [
        "42",
        'Error: HTTP 400: {"detail": "SyntaxError()"}',
        "Drawn.\ngenerated/DrawBox-1.png",
        "Drawn.\ngenerated/DrawBox-2.png",
        "Error: ../notes is outside the workspace",
        "Error: No such file or directory",
    ]
    assert (played.attempt.workspace / "generated/DrawBox-2.png").read_bytes() == b"boxed"
    with pytest.raises(CannotRun, match="no connection to the tool server"):
        react(tool_server=url)
