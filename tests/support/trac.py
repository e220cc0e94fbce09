"""A small, real Trac site on loopback. Tests that use it carry the marker `needs("tracd")`.

The site is a seed library's tracker, with the tickets of TICKETS and the pages of PAGES. The browser of `storage_state`
is logged in as USER, who may create and edit both.
"""

import json
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

USER = "noor"
# Numbered from 1: summary, priority, owner, status
TICKETS = [
    ("Bean packets are labelled as peas", "major", "noor", "assigned"),
    ("The loan form forgets the variety", "critical", "felix", "assigned"),
    ("Order more envelopes", "minor", "wren", "assigned"),
    ("The drying shed leaks", "major", "felix", "closed"),
]
PAGES = {
    "WikiStart": "= Seed library =\n * [wiki:OpeningHours Opening hours]\n * [wiki:Storage]\n",
    "OpeningHours": "= Opening hours =\nSaturdays from 10 to 14.\n",
    "Storage": "= Storage =\nKeep the seed jars on shelf 16.\n",
}

_COOKIE = "a-session-for-tests"
_CREATED = 1_700_000_000_000_000  # Trac counts microseconds.
_SETTINGS = """\
[header_logo]
src =
[trac]
default_timezone = UTC
default_dateinfo_format = absolute
"""


@dataclass(frozen=True)
class TracSite:
    url: str  # With no final slash.
    storage_state: Path
    database: Path
    seed: Path  # The database as it began.

    def reset(self):
        _copy_database(self.seed, self.database)

    def rows(self, query, *values):
        with closing(sqlite3.connect(self.database)) as database:
            return database.execute(query, values).fetchall()


@contextmanager
def trac_site(folder):
    """Seeds a site in `folder` and serves it. That takes a few seconds, so share one among a module's tests."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    home = folder / "env"
    (folder / "settings.ini").write_text(_SETTINGS)
    create = ["initenv", "Seed library", "sqlite:db/trac.db", f"--config={folder / 'settings.ini'}"]
    subprocess.run(["trac-admin", home, *create], check=True, capture_output=True)
    port = _free_port()
    site = TracSite(f"http://127.0.0.1:{port}", folder / "state.json", home / "db/trac.db", folder / "seed.db")
    _seed(site.database)
    _copy_database(site.database, site.seed)
    site.storage_state.write_text(json.dumps({"cookies": [{"name": "trac_auth", "value": _COOKIE, "url": site.url}]}))
    serve = ["tracd", "--single-env", "--hostname", "127.0.0.1", "--port", str(port), home]
    with (folder / "tracd.log").open("wb") as log, subprocess.Popen(serve, stdout=log, stderr=log) as server:
        try:
            _wait_for(server, port)
            yield site
        finally:
            server.kill()


def _seed(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM wiki")
        for name, text in PAGES.items():
            database.execute(
                "INSERT INTO wiki (name, version, time, author, text, readonly) VALUES (?, 1, ?, 'wren', ?, 0)",
                (name, _CREATED, text),
            )
        for summary, priority, owner, status in TICKETS:
            database.execute(
                "INSERT INTO ticket (type, time, changetime, component, reporter, description, summary, priority, "
                "owner, status, resolution) VALUES ('defect', ?, ?, 'component1', 'wren', 'Seen on Saturday.', "
                "?, ?, ?, ?, ?)",
                (_CREATED, _CREATED, summary, priority, owner, status, "fixed" if status == "closed" else ""),
            )
        database.execute("INSERT INTO auth_cookie VALUES (?, ?, '127.0.0.1', ?)", (_COOKIE, USER, 2**31 - 1))


def _copy_database(source, target):
    # SQLite's own backup is safe while the server has the file open.
    with closing(sqlite3.connect(source)) as read, closing(sqlite3.connect(target)) as written:
        read.backup(written)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for(server, port):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise RuntimeError("tracd did not start; see tracd.log in the site's folder")
