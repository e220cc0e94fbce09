"""Runs untrusted code in bubblewrap, where it sees one folder, the system's programs and this Python."""

import os
import site
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from gta_grader.model import CannotGrade
from gta_grader.runtime.extras import require_program
from gta_grader.runtime.mounts import View, showing
from gta_grader.runtime.scratch import scratch_folder
from gta_grader.runtime.watching import MB, Limits, end, watch

MOUNT_POINT = Path("/submission")
SEARCH_PATH = os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"])

_POLL_SECONDS = 0.05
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


class Outcome(NamedTuple):
    status: int
    stdout: str
    stderr: str
    # The limit that ended it, such as "60 s".
    limit: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Sandbox:
    """`folder` is the working directory and, without a `view`, the only place where writes last."""

    folder: Path
    view: View | None = None
    limits: Limits = field(default_factory=Limits)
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
                limits = map(str, (writer, self.limits.disk_mb * MB, tasks))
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
                    pause = _POLL_SECONDS * (
                        5 if self.view else 1
                    )  # An agent runs for long, and far within its limits.
                    limit = watch(process, self.limits, (self.folder, scratch), (out, err), pause, self.stop)
                finally:
                    end(process)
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
        options += showing((*view.readable, *map(Path, _NETWORK_DATA if self.network else ())), tuple(view.hidden))
        options += ["--share-net"] if self.network else []
        options += (word for path in view.writable for word in ("--bind", str(path), str(path)))
        inside = folder if self.view else MOUNT_POINT
        options += ["--bind", str(folder), str(inside), "--chdir", str(inside)]
        for name in self.read_only:
            options += ["--ro-bind", str(folder / name), str(inside / name)]
        # Both are memory that no limit would count.
        return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--"]

    def _text(self, output: IO[bytes]) -> str:
        output.seek(0)
        return output.read(self.limits.output_mb * MB).decode(errors="replace")


@cache
def why_no_sandbox() -> str | None:
    """Tries one: a container or a security policy may forbid the namespaces that bubblewrap needs."""
    try:
        with scratch_folder() as folder:
            Sandbox(folder=folder)._run(["true"], b"", confined=True)
    except (CannotGrade, OSError) as fault:
        return str(fault)
    return None


def _counts_tasks_per_sandbox() -> bool:
    # Before Linux 5.14 the user's other processes count against the limit too.
    return tuple(int(part) for part in os.uname().release.partition("-")[0].split(".")[:2]) >= (5, 14)


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)
