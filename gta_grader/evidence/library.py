"""Reads each file once per content hash, and turns a reader's failure into a fact about that file."""

import os
import shutil
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast
from weakref import WeakValueDictionary

from gta_grader.evidence import limits
from gta_grader.evidence.document import Document, Picture, Rendering, Source, Table
from gta_grader.evidence.kinds import Kind, is_read_in_process, kind_of
from gta_grader.evidence.mishaps import Attempt, attempt
from gta_grader.evidence.snapshot import SMALL_BYTES, FileChanged, Snapshot, take_snapshot
from gta_grader.model import BrokenDeliverable, CannotGrade, InputError, describe
from gta_grader.runtime.browser import has_browser
from gta_grader.runtime.extras import is_installed
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store, key_of
from gta_grader.runtime.workers import Workers

if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from gta_grader.evidence.steps import Step

# Raise this when a reader's output changes, so that stored readings are made again.
_READERS_VERSION = "5"
_PROGRAMS = (("tesseract",), ("soffice", "libreoffice"), ("ffmpeg",), ("ffprobe",))
_SETTINGS = ("GTA_GRADER_OCR_LANGUAGES", "GTA_GRADER_SPEECH_MODEL")
_LIGHT_FILES = 32
# From here on, text too is worth a core of its own.
_WORKER_BYTES = limits.MEGABYTE
# SQLite refuses a value of 1,000 MB.
_STORED_BYTES = 900 * limits.MEGABYTE
_PROVISIONAL_READINGS = 16

Item = TypeVar("Item")
Product = TypeVar("Product")
Snapshots = Mapping[str, Snapshot]


class Library:
    """Shared by all the threads of a job. `snapshots` are of the file and its neighbours, by name.

    With `stored_only` it starts no process: a reading that takes one is given if the store has it, and else refused.
    """

    def __init__(self, store: Store | None = None, *, stored_only: bool = False) -> None:
        self.store = store or Store()
        self._is_stored_only = stored_only
        self.workers = Workers()
        # One more than there are workers, so that none waits while a reading is stored.
        self._threads = ThreadPoolExecutor(self.workers.size + 1)
        self._lock = threading.Lock()
        self._turns: WeakValueDictionary[bytes, threading.Lock] = WeakValueDictionary()
        # The latest readings that may not be stored, since tasks often share an input.
        self._provisional: dict[bytes, Attempt] = {}

    def is_light(self, paths: Iterable[Path]) -> bool:
        """Whether these are a few small text files, whose reading takes no worker process and a few ms at most."""
        room = SMALL_BYTES
        try:
            for count, path in enumerate(paths, 1):
                room -= path.stat().st_size
                if room <= 0 or count > _LIGHT_FILES or not is_read_in_process(path):
                    return False
        except OSError:
            return False
        return True

    def snapshot(self, path: Path) -> Snapshot:
        return take_snapshot(path, self.store)

    def side_by_side(self, function: Callable[[Item], Product], items: Sequence[Item]) -> list[Product]:
        """For calls that wait on worker processes. They may not call this in turn."""
        return list(self._threads.map(function, items) if len(items) > 1 else map(function, items))

    def document(self, source: Source, snapshots: Snapshots) -> Document:
        kind = "unknown"
        try:
            found = self._kind(source, snapshots)
            kind = found.name
            return self._produce(Document, found, "read", source, snapshots)
        except BrokenDeliverable as fault:
            return Document(kind=kind, broken=str(fault))
        except InputError:  # The store has failed, which ends the job.
            raise
        except Exception as fault:
            return Document(kind=kind, unread=describe(fault))

    def tables(self, source: Source, snapshots: Snapshots) -> list[Table]:
        kind = self._kind(source, snapshots)
        return self._produce(list[Table], kind, "tables", source, snapshots) if kind.has_tables else []

    def pictures(self, source: Source, snapshots: Snapshots, limit: int) -> list[Picture]:
        kind = self._kind(source, snapshots)
        return self._produce(list[Picture], kind, "pictures", source, snapshots, limit) if kind.has_pictures else []

    def embedded_pictures(self, source: Source, snapshots: Snapshots, limit: int) -> list[Picture]:
        if not (kind := self._kind(source, snapshots)).is_office:
            return []
        return self._produce(list[Picture], kind, "embedded_pictures", source, snapshots, limit)

    def render(
        self, source: Source, snapshots: Snapshots, steps: Sequence["Step"], selector: str | None, screenshots: bool
    ) -> Rendering:
        if (kind := self._kind(source, snapshots)).name != "html":
            raise BrokenDeliverable(f"the file is {kind.name}, not a web page")
        return self._produce(Rendering, kind, "render", source, snapshots, tuple(steps), selector, screenshots)

    def close(self) -> None:
        self.workers.close()
        self._threads.shutdown(cancel_futures=True)

    @cached_property
    def equipment(self) -> str:
        """The readers and what they can call on, wherever it is installed. What was read with other means is stale."""
        programs = [any(map(shutil.which, names)) for names in _PROGRAMS]
        extras = has_browser(), is_installed("ctranslate2")
        return repr((_READERS_VERSION, programs, extras, [os.environ.get(name) for name in _SETTINGS]))

    def _kind(self, source: Source, snapshots: Snapshots) -> Kind:
        if fault := snapshots[source.name].fault:
            confirm(snapshots, [source.name])
            raise CannotGrade(f"the file cannot be opened: {fault.strerror}")
        kind = None
        try:
            return (kind := kind_of(source))
        finally:
            if source.data is None or kind is None or kind.isolated:
                confirm(snapshots, [source.name])

    def _produce(
        self, product: type[Product], kind: Kind, function: str, source: Source, snapshots: Snapshots, *more: object
    ) -> Product:
        result: Product
        own = snapshots[source.name]
        if not kind.isolated and source.data is not None:
            result = getattr(import_module(kind.module), function)(source, *more)
            return result
        if not kind.uses_neighbours:
            source, snapshots = replace(source, neighbours={}), {source.name: own}
        marks = sorted(f"{one.digest} {name if kind.uses_name else ''}" for name, one in snapshots.items())
        name = source.name if kind.uses_name else ""
        key = key_of("reading", self.equipment, kind.name, function, repr(more), name, *marks)
        with self._lock:
            turn = self._turns.setdefault(key, threading.Lock())
        adapter = _adapter(cast(Hashable, product))
        with turn:
            if stored := self.store.get(key):
                done = Attempt(*adapter.validate_json(stored))
            elif provisional := self._provisional.get(key):
                done = provisional
            else:
                try:
                    done = self._attempt(
                        kind.isolated or own.size >= _WORKER_BYTES, kind.module, function, source, *more
                    )
                finally:
                    confirm(snapshots, snapshots)
                if kind.isolated or own.size >= SMALL_BYTES:
                    self._keep(key, done, adapter)
        if done.broken:
            raise BrokenDeliverable(done.broken)
        result = done.result
        return result

    def _attempt(self, in_worker: bool, module: str, function: str, *arguments: object) -> Attempt:
        if not in_worker:
            return attempt(module, function, *arguments)
        if self._is_stored_only:
            raise CannotGrade("no reading of the file is stored")
        entry = f"{attempt.__module__}:{attempt.__name__}"
        done: Attempt = self.workers.call(entry, module, function, *arguments, seconds=limits.READ_SECONDS)
        return done

    def _keep(self, key: bytes, done: Attempt, adapter: "TypeAdapter[Any]") -> None:
        data = adapter.dump_json((done.result, done.broken))
        if len(data) > _STORED_BYTES:
            return
        # A key in a deliverable must not reach the store.
        if not done.had_mishap and redact(text := data.decode()) == text:
            self.store.put({key: data})
            return
        with self._lock:
            self._provisional[key] = done
            if len(self._provisional) > _PROVISIONAL_READINGS:
                del self._provisional[next(iter(self._provisional))]


def confirm(snapshots: Snapshots, names: Iterable[str]) -> None:
    """Raises FileChanged unless these files are still what was hashed."""
    for name in names:
        if not snapshots[name].is_current():
            raise FileChanged(name)


@cache
def _adapter(product: Any) -> "TypeAdapter[Any]":
    from pydantic import ConfigDict, TypeAdapter

    stored = tuple[product | None, str | None]
    return TypeAdapter(stored, config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
