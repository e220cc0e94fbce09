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
from collections.abc import Iterator, Mapping, Sequence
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
_DISK_POLL_SECONDS = 1
# Parts of a prefix, never the whole: projects live in /usr/src, and beside the bin of a virtual environment.
_PREFIX_PARTS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "pyvenv.cfg")
_SYSTEM_DATA = ("/usr/share", "/usr/local/share", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/passwd")
_NETWORK_DATA = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl/certs", "/etc/pki/tls/certs")
# Sets the kernel's limits, and reports on a pipe whether the command could start, which its exit status cannot tell.
_LAUNCHER = """
import os, resource, signal, sys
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Sandbox:
    """`folder` is the working directory, and the only place where writes last."""

    folder: Path
    limits: Limits = Limits()
    # Paths within `folder`, relative to it, that cannot be changed.
    read_only: Sequence[str] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    network: bool = False
    # Where no sandbox works, run with the limits and the bare environment alone.
    allow_unsandboxed: bool = False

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
        options += _programs()
        if self.network:
            options += ["--share-net", *(word for path in _NETWORK_DATA for word in ("--ro-bind-try", path, path))]
        options += ["--bind", str(self.folder.absolute()), str(MOUNT_POINT), "--chdir", str(MOUNT_POINT)]
        for name in self.read_only:
            options += ["--ro-bind", str(self.folder.absolute() / name), str(MOUNT_POINT / name)]
        # Both are memory that no limit would count.
        return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--"]

    def _watch(self, process: "subprocess.Popen[bytes]", scratch: Path, outputs: Sequence[IO[bytes]]) -> str | None:
        """Waits for the end, or returns the limit that was passed. The kernel's own limits are per process."""
        limits, began = self.limits, time.monotonic()
        disk_measured, disk_at_first = began, _disk_use(self.folder)
        while True:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            if sum(os.fstat(output.fileno()).st_size for output in outputs) > limits.output_mb * _MB:
                return f"{limits.output_mb:,} MB of output"
            if process.returncode is not None:
                return None
            if time.monotonic() - began > limits.seconds:
                return f"{limits.seconds:g} s"
            if len(family := _family(process)) > limits.processes:
                return f"{limits.processes} processes"
            if sum(map(_memory_use, family)) > limits.memory_mb * _MB:
                return f"{limits.memory_mb:,} MB of memory"
            if time.monotonic() - disk_measured > _DISK_POLL_SECONDS:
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
    """A temporary folder that is removed even if untrusted code has locked it or nested it deep."""
    folder = tempfile.mkdtemp(prefix="gta-grader-")
    try:
        yield Path(folder)
    finally:
        try:
            shutil.rmtree(folder)
        except (OSError, RecursionError):
            _system_tool("chmod", "-R", "u+rwx", folder)
            _system_tool("rm", "-rf", folder)


@cache
def _programs() -> list[str]:
    """Read-only mounts of the system and of this Python, wherever that is installed."""
    prefixes = {"/", "/usr", "/usr/local", sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}
    paths = {Path(prefix, part) for prefix in prefixes for part in _PREFIX_PARTS} | set(map(Path, _SYSTEM_DATA))
    paths |= set(Path("/etc").glob("java*")) | {Path(site.getusersitepackages())}
    options = [word for path in sorted(paths) if path.exists() for word in ("--ro-bind", str(path), str(path))]
    link = Path(sys.executable)
    while link.is_symlink():  # It may lead through a folder that stays hidden, such as ~/.local/bin.
        link = Path(os.path.normpath(link.parent / link.readlink()))
        if paths.isdisjoint(link.parents):
            options += ["--symlink", str(link.resolve()), str(link)]
    return options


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
    # With bubblewrap goes its process namespace, and all that is in it.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
