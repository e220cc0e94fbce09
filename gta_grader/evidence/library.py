"""Reads each file once per content hash, and turns a reader's failure into a fact about that file."""

import hashlib
import os
import shutil
import threading
from collections.abc import Hashable, Mapping, Sequence
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from pydantic import ConfigDict, TypeAdapter

from gta_grader.evidence import limits
from gta_grader.evidence.document import Document, Picture, Source, Table
from gta_grader.evidence.kinds import Kind, kind_of
from gta_grader.evidence.steps import Rendering, Step
from gta_grader.model import BrokenDeliverable, InputError, describe
from gta_grader.runtime.browser import has_browser
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store, key_of
from gta_grader.runtime.workers import Workers

# Raise this when a reader's output changes, so that stored readings are made again.
_READERS_VERSION = "4"
_SMALL_BYTES = 64_000
_PROGRAMS = (("tesseract",), ("soffice", "libreoffice"), ("ffmpeg",), ("ffprobe",))
_SETTINGS = ("GTA_GRADER_OCR_LANGUAGES", "GTA_GRADER_SPEECH_MODEL")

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
        self._digests: dict[tuple[int, ...], str] = {}
        # Readings with gaps last only for this job: by the next, what was missing may be there.
        self._incomplete: dict[bytes, bytes] = {}

    def digest(self, path: Path) -> tuple[str, int]:
        """The file's hash and size. A large one, such as an input that every run shares, is hashed once in a job."""
        with path.open("rb", buffering=0) as file:
            status = os.fstat(file.fileno())
            if status.st_size < _SMALL_BYTES:
                return hashlib.sha256(file.read()).hexdigest(), status.st_size
            # The change time moves with every write, and cannot be set back as the modification time can.
            identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if identity not in self._digests:
                self._digests[identity] = hashlib.file_digest(file, "sha256").hexdigest()
            return self._digests[identity], status.st_size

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

    def embedded_pictures(self, source: Source, digests: Mapping[str, str], limit: int) -> list[Picture]:
        kind = kind_of(source)
        return self._produce(list[Picture], kind, "embedded_pictures", source, digests, limit) if kind.is_office else []

    def render(
        self, source: Source, digests: Mapping[str, str], steps: Sequence[Step], selector: str | None, screenshots: bool
    ) -> Rendering:
        if (kind := kind_of(source)).name != "html":
            raise BrokenDeliverable(f"the file is {kind.name}, not a web page")
        return self._produce(Rendering, kind, "render", source, digests, tuple(steps), selector, screenshots)

    def close(self) -> None:
        self.workers.close()

    @cached_property
    def equipment(self) -> str:
        """The readers and what they can call on, wherever it is installed. What was read with other means is stale."""
        programs = [any(map(shutil.which, names)) for names in _PROGRAMS]
        return repr((_READERS_VERSION, programs, has_browser(), [os.environ.get(name) for name in _SETTINGS]))

    def _produce(
        self,
        product: type[Product],
        kind: Kind,
        function: str,
        source: Source,
        digests: Mapping[str, str],
        *more: object,
    ) -> Product:
        result: Product
        if not kind.isolated:
            result = getattr(import_module(kind.module), function)(source, *more)
            return result
        content = repr((source.name, sorted(digests.items()))) if kind.uses_neighbours else digests[source.name]
        key = key_of("reading", self.equipment, kind.name, function, repr(more), content)
        with self._lock:
            turn = self._reading.setdefault(key, threading.Lock())
        adapter = _adapter(cast(Hashable, product))
        with turn:
            if stored := self._incomplete.get(key) or self._store.get(key):
                (result,) = adapter.validate_json(stored)
                return result
            result = self.workers.call(f"{kind.module}:{function}", source, *more, seconds=limits.READ_SECONDS)
            data = adapter.dump_json((result,))
            if isinstance(result, Document) and result.gaps:
                self._incomplete[key] = data
            elif redact(text := data.decode()) == text:  # A key in a deliverable must not reach the store.
                self._store.put({key: data})
            return result
