"""An agent may write its key anywhere. The state that OUT keeps has a mark in its place, until the next round."""

import json
import mmap
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

_MARKED = "files-with-keys.json"
_MARK = re.compile(rb"<key (\d+)#*>")


def take_out(folder: Path, keys: Sequence[str]) -> None:
    """A mark is as long as its key, so that a binary file keeps its structure."""
    # Longest first, since one key may hold another.
    numbered = sorted(enumerate(map(str.encode, keys)), key=lambda one: -len(one[1]))
    marked = [path for path in _files(folder) if _holds(path, keys)] if keys else []
    for path in marked:
        data = path.read_bytes()
        for number, key in numbered:
            data = data.replace(key, (b"<key %d" % number).ljust(len(key) - 1, b"#") + b">")
        _rewrite(path, data)
    if marked:
        (folder / _MARKED).write_text(json.dumps([str(path.relative_to(folder)) for path in marked]))


def put_back(folder: Path, keys: Sequence[str]) -> None:
    if not (listing := folder / _MARKED).exists():
        return
    by_number = {b"%d" % number: key.encode() for number, key in enumerate(keys)}
    for name in json.loads(listing.read_bytes()):
        data = (folder / name).read_bytes()
        _rewrite(folder / name, _MARK.sub(lambda mark: by_number.get(mark[1], mark[0]), data))
    listing.unlink()


def _files(folder: Path) -> Iterator[Path]:
    paths = (Path(above, name) for above, _, names in os.walk(folder) for name in names)
    return (path for path in paths if not path.is_symlink() and path.is_file() and path.stat().st_size)


def _holds(path: Path, keys: Sequence[str]) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return any(data.find(key.encode()) >= 0 for key in keys)


def _rewrite(path: Path, data: bytes) -> None:
    """As a new file, since the old one may be a hard link to one of the user's."""
    mode = path.stat().st_mode
    path.unlink()
    path.write_bytes(data)
    path.chmod(mode)
