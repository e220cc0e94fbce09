import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

WEIGHTS = b"weights " * 2_000
FILES = {"config.json": b"{}", "tokenizer.json": b"[]", "model.safetensors": WEIGHTS}
# The hub's client reads its settings on import, and waits between tries.
FETCH = """
import sys, time
from gta_grader.runtime.hub import model_files
time.sleep = lambda _: None
sys.stdout.buffer.write(model_files("maker/model", False).weights.read_bytes())
"""


class Hub(BaseHTTPRequestHandler):
    """Sends `server.weights` under the size and hash of the sound ones."""

    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        if (data := FILES.get(name)) is None:
            self.send_error(404)
            return b""
        digest = hashlib.sha256(data) if data is WEIGHTS else hashlib.sha1(b"blob %d\0%s" % (len(data), data))
        start = int(self.headers.get("Range", "=0-").partition("=")[2].partition("-")[0])
        self.send_response(206 if start else 200)
        headers = {"X-Repo-Commit": "a" * 40, "ETag": f'"{digest.hexdigest()}"', "Content-Length": len(data) - start}
        for header, value in headers.items():
            self.send_header(header, str(value))
        self.end_headers()
        return (self.server.weights if data is WEIGHTS else data)[start:]

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def fetch(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def run(weights):
            server.weights = weights
            ours = {name: value for name, value in os.environ.items() if name in ("PATH", "PYTHONPATH")}
            ours |= {"HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
            return subprocess.run([sys.executable, "-c", FETCH], env=ours, capture_output=True, timeout=120)

        yield run
        server.shutdown()


@pytest.mark.parametrize("sent", [WEIGHTS[:5_000], WEIGHTS.upper()], ids=["cut short", "corrupt"])
def test_a_bad_download_is_refused_and_the_next_is_sound(fetch, sent):
    first = fetch(sent)
    assert (first.returncode, first.stdout) == (1, b"")
    assert fetch(WEIGHTS).stdout == WEIGHTS


def test_a_model_is_fetched_again_only_if_it_was_damaged_in_the_cache(fetch, tmp_path):
    assert fetch(WEIGHTS).stdout == fetch(b"").stdout == WEIGHTS
    next(tmp_path.rglob("model.safetensors")).write_bytes(WEIGHTS[:100])
    assert fetch(WEIGHTS).stdout == WEIGHTS
