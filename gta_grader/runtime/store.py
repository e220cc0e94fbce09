"""Values kept under a hash of all that produced them: verdicts, and what was read from files."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gta_grader.model import InputError

_FORMAT = 1


def key_of(*parts: str) -> bytes:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass")
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.digest()


class Store:
    """One SQLite file, held by one job at a time and safe across its threads. With no path it is temporary.

    A write is in the file when `put` returns, so it outlives a kill.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._lock = threading.Lock()
        with self._access():
            self._database = sqlite3.connect(path or "", timeout=0, check_same_thread=False)
            try:
                self._prepare()
            except BaseException:
                self._database.close()
                raise

    def _prepare(self) -> None:
        self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
        if (found := self._database.execute("PRAGMA user_version").fetchone()[0]) > _FORMAT:
            raise InputError(f"{self._path}: has format {found}, from a newer gta-grader; upgrade to open it")
        self._database.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB NOT NULL);
            PRAGMA user_version = {_FORMAT};
        """)

    def get(self, key: bytes) -> bytes | None:
        return self.get_many([key]).get(key)

    def get_many(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        query = "SELECT key, value FROM entries WHERE key = ?"
        with self._access():
            return dict(row for key in keys for row in self._database.execute(query, (key,)))

    def put(self, values: Mapping[bytes, bytes]) -> None:
        with self._access(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", values.items())

    def close(self) -> None:
        with self._access():
            self._database.close()

    @contextmanager
    def _access(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            raise InputError(f"{self._path}: {'another job is using it' if busy else error}") from error
