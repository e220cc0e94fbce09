"""Finds the passages that bear on a question, with SQLite's full-text search."""

import re
import sqlite3
import threading
from collections.abc import Sequence
from itertools import pairwise

_WORD = re.compile(r"[^\W_]+")
_THOUSANDS_SEPARATOR = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
# Scripts written without spaces are indexed by character, and found through pairs of characters.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MOST_QUERY_WORDS = 200


def _prepare(text: str) -> str:
    text = _THOUSANDS_SEPARATOR.sub("", text)
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text).encode(errors="replace").decode()


class Index:
    def __init__(self, texts: Sequence[str]) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, content='', tokenize='porter unicode61')")
        self._database.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", enumerate(map(_prepare, texts)))

    def rank(self, query: str, limit: int) -> list[int]:
        """Positions of the texts that share a word with `query`, best first by BM25."""
        words = _WORD.findall(_prepare(query).lower())[:_MOST_QUERY_WORDS]
        if not words:
            return []
        # Pairs of words count as well, so that a phrase outranks its scattered words.
        terms = dict.fromkeys([*words, *map(" ".join, pairwise(words))])
        search = " OR ".join(f'"{term}"' for term in terms)
        statement = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank, rowid LIMIT ?"
        with self._lock:
            return [position for (position,) in self._database.execute(statement, (search, limit))]

    def __del__(self) -> None:
        self._database.close()
