"""Reads each file once per content hash, and turns a reader's failure into a fact about that file."""

import threading
from collections.abc import Hashable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from pydantic import ConfigDict, TypeAdapter

from gta_grader.evidence.document import Document, Picture, Source, Table
from gta_grader.evidence.kinds import Kind, kind_of
from gta_grader.model import BrokenDeliverable, InputError, describe
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store, key_of
from gta_grader.runtime.workers import Workers

# Raise this when a reader's output changes, so that stored readings are made again.
_READERS_VERSION = "1"
READ_SECONDS = 300

Product = TypeVar("Product")


@cache
def _adapter(product: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[product], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))


class Library:
    """Shared by all the threads of a job. `digests` hashes the file and its neighbours, by name."""

    def __init__(self, store: Store | None = None) -> None:
        self._store = store or Store()
        self.workers = Workers()
        self._reading: WeakValueDictionary[bytes, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def document(self, source: Source, digests: Mapping[str, str]) -> Document:
        kind = "unknown"
        try:
            found = kind_of(source)
            kind = found.name
            return self._produce(Document, found, "read", source, digests)
        except BrokenDeliverable as fault:
            return Document(kind=kind, broken=str(fault))
        except InputError:  # The store has failed, which ends the job.
            raise
        except Exception as fault:
            return Document(kind=kind, unread=describe(fault))

    def tables(self, source: Source, digests: Mapping[str, str]) -> list[Table]:
        kind = kind_of(source)
        return self._produce(list[Table], kind, "tables", source, digests) if kind.has_tables else []

    def pictures(self, source: Source, digests: Mapping[str, str], limit: int) -> list[Picture]:
        kind = kind_of(source)
        return self._produce(list[Picture], kind, "pictures", source, digests, limit) if kind.has_pictures else []

    def close(self) -> None:
        self.workers.close()

    def _produce(
        self, product: type[Product], kind: Kind, function: str, source: Source, digests: Mapping[str, str], *more: int
    ) -> Product:
        module = f"gta_grader.evidence.readers.{kind.reader}"
        result: Product
        if not kind.isolated:
            result = getattr(import_module(module), function)(source, *more)
            return result
        content = repr((source.name, sorted(digests.items()))) if kind.uses_neighbours else digests[source.name]
        key = key_of("reading", _READERS_VERSION, kind.name, function, repr(more), content)
        with self._lock:
            turn = self._reading.setdefault(key, threading.Lock())
        adapter = _adapter(cast(Hashable, product))
        with turn:
            if stored := self._store.get(key):
                (result,) = adapter.validate_json(stored)
                return result
            result = self.workers.call(f"{module}:{function}", source, *more, seconds=READ_SECONDS)
            data = adapter.dump_json((result,))
            if redact(text := data.decode()) == text:  # A key in a deliverable must not reach the store.
                self._store.put({key: data})
            return result
