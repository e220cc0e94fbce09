"""A file as it was when it was hashed, and whether it still is."""

import hashlib
import os
import stat
import time
from dataclasses import dataclass
from pathlib import Path

from gta_grader.evidence.signatures import READ_FLAGS
from gta_grader.model import CannotGrade
from gta_grader.runtime.store import Store, key_of

# Below this, reading a file again costs less than looking it up.
SMALL_BYTES = 64_000
# Some file systems keep time in steps of 2 s, and a second write within one step changes no time.
_SETTLING_NS = 2_100_000_000


class FileChanged(CannotGrade):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} changed or vanished during grading; grade again")


@dataclass(slots=True)
class Snapshot:
    path: Path
    digest: str
    size: int = 0
    # The very bytes that were hashed, if they are few.
    data: bytes | None = None
    # Why the file could not be hashed.
    fault: OSError | None = None
    identity: tuple[int, ...] = ()
    # Whether any later write must change the identity.
    is_settled: bool = False

    def is_current(self) -> bool:
        if self.fault:
            return not isinstance(self.fault, FileNotFoundError | NotADirectoryError)
        if not self.is_settled:
            again = take_snapshot(self.path)
            is_same = (again.identity, again.digest) == (self.identity, self.digest)
            self.is_settled = is_same and again.is_settled
            return is_same
        try:
            return _identity(self.path.stat()) == self.identity
        except OSError:
            return False


def take_snapshot(path: Path, store: Store | None = None) -> Snapshot:
    """With a store, a large file is hashed once for as long as it stays untouched."""
    try:
        descriptor = os.open(path, READ_FLAGS)
        try:
            return _snapshot(path, descriptor, store)
        finally:
            os.close(descriptor)
    except OSError as fault:
        return Snapshot(path, key_of("unreadable", str(path)).hex(), fault=fault.with_traceback(None))


def _snapshot(path: Path, descriptor: int, store: Store | None) -> Snapshot:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "Not an ordinary file")
    identity, is_settled = _identity(status), time.time_ns() - status.st_ctime_ns > _SETTLING_NS
    with open(descriptor, "rb", buffering=0, closefd=False) as file:
        if status.st_size < SMALL_BYTES:
            data = file.read()
            return Snapshot(path, hashlib.sha256(data).hexdigest(), len(data), data, None, identity, is_settled)
        key = key_of("digest", str(path), repr(identity))
        if not (digest := store and store.get(key)):
            digest = hashlib.file_digest(file, "sha256").digest()
            if store and is_settled and _identity(os.fstat(descriptor)) == identity:
                store.put({key: digest})
    return Snapshot(path, digest.hex(), status.st_size, None, None, identity, is_settled)


def _identity(status: os.stat_result) -> tuple[int, ...]:
    """The change time moves with every write, and cannot be set back as the modification time can."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
