"""Runs untrusted code in bubblewrap, where it sees one folder, the system's programs and this Python."""

import os
import shutil
import signal
import site
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from gta_grader.model import CannotGrade
from gta_grader.runtime.extras import require_program

MOUNT_POINT = Path("/submission")
SEARCH_PATH = os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"])

_MB = 1 << 20
_POLL_SECONDS = 0.05
_POLLS_A_DISK_POLL = 20
# Parts of a prefix, never the whole: projects live in /usr/src, and beside the bin of a virtual environment.
_PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "pyvenv.cfg")
_SYSTEM_DATA = ("/usr/share", "/usr/local/share", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/passwd")
_NETWORK_DATA = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs")
# Sets the kernel's limits, and reports on a pipe whether the command could start, which its exit status cannot tell.
_LAUNCHER = """
import os, resource, sys, _signal as signal  # `signal` itself is slow to import.
pipe, file_size, tasks = map(int, sys.argv[1:4])
for kind, limit in (resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, file_size), (resource.RLIMIT_NPROC, tasks):
    if limit >= 0 and not 0 <= resource.getrlimit(kind)[1] < limit:
        resource.setrlimit(kind, (limit, limit))
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
os.set_inheritable(pipe, False)
os.write(pipe, b"+")
try:
    os.execvp(sys.argv[4], sys.argv[4:])
except OSError as error:
    os.write(pipe, b"-")
    sys.exit(f"{sys.argv[4]}: {error.strerror}")
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Each holds for the command and all that it starts, together."""

    seconds: float = 60
    memory_mb: int = 2_048
    processes: int = 256
    disk_mb: int = 1_024
    output_mb: int = 16


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str
    # The limit that ended it, such as "60 s".
    limit: str | None = None


class View(NamedTuple):
    """More of this machine to show, each part at its own absolute path. The working folder then keeps its path too."""

    readable: Sequence[Path] = ()
    writable: Sequence[Path] = ()
    # Covered wherever something that is readable holds them.
    hidden: Sequence[Path] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Sandbox:
    """`folder` is the working directory and, without a `view`, the only place where writes last."""

    folder: Path
    view: View | None = None
    limits: Limits = Limits()
    # Paths within `folder`, relative to it, that cannot be changed.
    read_only: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    # Where no sandbox works, run with the limits and the bare environment alone.
    allow_unsandboxed: bool = False
    # Ends the command from another thread.
    stop: threading.Event | None = None

    def run(self, command: Sequence[str], stdin: bytes = b"") -> Outcome:
        """Raises CannotGrade if the command could not be started."""
        if (obstacle := why_no_sandbox()) and not self.allow_unsandboxed:
            raise CannotGrade(f"{obstacle}; or pass --allow-unsandboxed to run the agent's code with your own rights")
        return self._run(command, stdin, confined=not obstacle)

    def _run(self, command: Sequence[str], stdin: bytes, *, confined: bool) -> Outcome:
        with scratch_folder() as scratch, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            reader, writer = os.pipe()
            with open(reader, "rb", buffering=0) as started, open(writer, "wb"):  # noqa: PTH123
                os.set_blocking(reader, False)
                tasks = self.limits.processes * 8 if confined and _counts_tasks_per_sandbox() else -1
                limits = map(str, (writer, self.limits.disk_mb * _MB, tasks))
                launcher = [sys.executable, "-I", "-S", "-c", _LAUNCHER, *limits]
                process = subprocess.Popen(
                    [*(self._walls(scratch) if confined else ()), *launcher, *command],
                    cwd=self.folder,
                    env=self._variables("/tmp" if confined else str(scratch)),
                    stdin=subprocess.PIPE,
                    stdout=out,
                    stderr=err,
                    pass_fds=[writer],
                    start_new_session=True,
                )
                try:
                    threading.Thread(target=_feed, args=(process.stdin, stdin), daemon=True).start()
                    limit = self._watch(process, scratch, (out, err))
                finally:
                    _end(process)
                outcome = Outcome(process.returncode, self._text(out), self._text(err), limit)
                if started.read(2) != b"+":
                    raise CannotGrade(f"the sandbox could not start: {outcome.stderr.strip()[-300:] or limit}")
                return outcome

    def _variables(self, home: str) -> dict[str, str]:
        basics = {"PATH": SEARCH_PATH, "HOME": home, "TMPDIR": home, "LANG": "C.UTF-8", "TZ": "UTC"}
        return {**basics, "PYTHONUSERBASE": site.getuserbase(), "PYTHONHASHSEED": "0", **self.environment}

    def _walls(self, scratch: Path) -> list[str]:
        options = [require_program("bwrap", "bubblewrap", "the sandbox"), "--unshare-all", "--cap-drop", "ALL"]
        options += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
        for target in ("/tmp", "/dev/shm"):
            options += ["--bind", tempfile.mkdtemp(dir=scratch), target]
        view, folder = self.view or View(), self.folder.absolute()
        options += _showing((*view.readable, *map(Path, _NETWORK_DATA if self.network else ())), tuple(view.hidden))
        options += ["--share-net"] if self.network else []
        options += (word for path in view.writable for word in ("--bind", str(path), str(path)))
        inside = folder if self.view else MOUNT_POINT
        options += ["--bind", str(folder), str(inside), "--chdir", str(inside)]
        for name in self.read_only:
            options += ["--ro-bind", str(folder / name), str(inside / name)]
        # Both are memory that no limit would count.
        return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--"]

    def _watch(self, process: "subprocess.Popen[bytes]", scratch: Path, outputs: Sequence[IO[bytes]]) -> str | None:
        """Waits for the end, or returns the limit that was passed. The kernel's own limits are per process."""
        limits, began = self.limits, time.monotonic()
        disk_measured, disk_at_first = began, _disk_use(self.folder)
        # Waiting with a time-out would sleep in ever longer steps, and so notice the end late.
        (waiter := threading.Thread(target=process.wait, daemon=True)).start()
        pause = _POLL_SECONDS * (5 if self.view else 1)  # An agent runs for long, and far within its limits.
        while True:
            waiter.join(pause)
            if sum(os.fstat(output.fileno()).st_size for output in outputs) > limits.output_mb * _MB:
                return f"{limits.output_mb:,} MB of output"
            if process.returncode is not None:
                return None
            if self.stop and self.stop.is_set():
                return "a stop"
            if time.monotonic() - began > limits.seconds:
                return f"{limits.seconds:g} s"
            if len(family := _family(process)) > limits.processes:
                return f"{limits.processes} processes"
            if sum(map(_memory_use, family)) > limits.memory_mb * _MB:
                return f"{limits.memory_mb:,} MB of memory"
            if time.monotonic() - disk_measured > pause * _POLLS_A_DISK_POLL:
                if _disk_use(self.folder, scratch) - disk_at_first > limits.disk_mb * _MB:
                    return f"{limits.disk_mb:,} MB of files"
                disk_measured = time.monotonic()

    def _text(self, output: IO[bytes]) -> str:
        output.seek(0)
        return output.read(self.limits.output_mb * _MB).decode(errors="replace")


@cache
def why_no_sandbox() -> str | None:
    """Tries one: a container or a security policy may forbid the namespaces that bubblewrap needs."""
    try:
        with scratch_folder() as folder:
            Sandbox(folder=folder)._run(["true"], b"", confined=True)
    except (CannotGrade, OSError) as fault:
        return str(fault)
    return None


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = tempfile.mkdtemp(prefix="gta-grader-")
    try:
        yield Path(folder)
    finally:
        remove_tree(Path(folder))


def remove_tree(folder: Path) -> None:
    """Works even if untrusted code has locked the folder or nested it deep."""
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if folder.is_dir() and not folder.is_symlink():
            unlock_tree(folder)
            _system_tool("rm", "-rf", str(folder.absolute()))


def unlock_tree(folder: Path) -> None:
    """Gives us back the rights that untrusted code took away. It follows no link."""
    _system_tool("chmod", "-R", "u+rwX", str(folder.absolute()))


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


def _showing(readable: tuple[Path, ...], hidden: tuple[Path, ...]) -> Iterator[str]:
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


def _counts_tasks_per_sandbox() -> bool:
    # Before Linux 5.14 the user's other processes count against the limit too.
    return tuple(int(part) for part in os.uname().release.partition("-")[0].split(".")[:2]) >= (5, 14)


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)


def _family(process: "subprocess.Popen[bytes]") -> list[psutil.Process]:
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        return [parent, *parent.children(recursive=True)]
    return []


def _memory_use(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def _disk_use(*folders: Path) -> int:
    return sum(int(line.split()[0]) * 1024 for line in _system_tool("du", "-sk", *map(str, folders)).splitlines())


def _system_tool(*command: str) -> bytes:
    return subprocess.run(command, env={"PATH": os.defpath}, capture_output=True, check=False).stdout


def _end(process: "subprocess.Popen[bytes]") -> None:
    # With bubblewrap goes its process namespace, and all that is in it. Without, a child may have left the group.
    for member in _family(process) if process.returncode is None else ():
        with suppress(psutil.Error):
            member.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
