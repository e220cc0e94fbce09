"""Which parts of this machine a sandbox shows."""

import os
import site
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

# Parts of a prefix, never the whole: projects live in /usr/src, and beside the bin of a virtual environment.
_PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "pyvenv.cfg")
_SYSTEM_DATA = ("/usr/share", "/usr/local/share", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/passwd")


class View(NamedTuple):
    """More of this machine to show, each part at its own absolute path. The working folder then keeps its path too."""

    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    # Covered wherever something that is readable holds them.
    hidden: Sequence[Path] = ()


def installation_of(program: Path) -> set[Path]:
    """What must show for a program to run: the program folders of its prefix, and of each that its links lead to."""
    paths = set()
    for link in (*_links(program), program.resolve()):
        if link.parent.name == "bin":
            paths |= {link.parent.parent / part for part in _PREFIX_PARTS}
        else:  # A version manager's shim needs the versions beside it.
            paths.add(link.parent.parent if link.parent.name == "shims" else link)
    return paths


def _links(path: Path) -> Iterator[Path]:
    yield path
    while path.is_symlink():
        yield (path := Path(os.path.normpath(path.parent / path.readlink())))


def showing(readable: tuple[Path, ...], hidden: tuple[Path, ...]) -> Iterator[str]:
    """The options for bubblewrap."""
    mounts, covered = _mounts(readable, hidden)
    yield from mounts
    for path in covered:  # Looked at each time, since bubblewrap cannot cover what has gone.
        if path.is_dir():
            yield from ("--tmpfs", str(path), "--remount-ro", str(path))
        elif path.exists():
            yield from ("--ro-bind", os.devnull, str(path))


@cache
def _mounts(readable: tuple[Path, ...], hidden: tuple[Path, ...]) -> tuple[list[str], list[Path]]:
    """Read-only mounts of these, the system and this Python, and each place where they would show what is hidden."""
    prefixes = {"/", "/usr", "/usr/local", sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}
    wanted = {Path(prefix, part) for prefix in prefixes for part in _PREFIX_PARTS} | set(map(Path, _SYSTEM_DATA))
    wanted |= {*Path("/etc").glob("java*"), Path(site.getusersitepackages()), *readable}
    paths = _outermost(path for path in wanted if path.exists())
    options = [word for path in paths for word in ("--ro-bind-try", str(path), str(path))]
    for link in list(_links(Path(sys.executable)))[1:]:  # It may lead through a hidden folder, such as ~/.local/bin.
        if set(paths).isdisjoint((link, *link.parents)):
            options += ["--symlink", str(link.resolve()), str(link)]
    sources = [(path, path.resolve()) for path in paths]
    secrets = _outermost(path.resolve() for path in hidden)
    return options, [
        path / secret.relative_to(real) for secret in secrets for path, real in sources if secret.is_relative_to(real)
    ]


def _outermost(paths: Iterable[Path]) -> list[Path]:
    found = set(paths)
    return sorted(path for path in found if found.isdisjoint(path.parents))
