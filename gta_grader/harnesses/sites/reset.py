"""Runs a site's reset command, and waits until the site is back."""

import asyncio
import os
import signal
from contextlib import suppress
from subprocess import DEVNULL
from tempfile import TemporaryFile
from time import monotonic

from gta_grader.harnesses.agent import CannotRun
from gta_grader.model import CannotGrade
from gta_grader.runtime.secrets import child_environment
from gta_grader.suites.webarena.sites import Site
from gta_grader.web.capture_http import request

_COMMAND_SECONDS = 1_800
_LONGEST_POLL_SECONDS = 5


class Resetter:
    def __init__(self) -> None:
        # Commands after which a site did not come back. The tasks that follow are spared the same wait.
        self._given_up: set[str | None] = set()

    async def reset(self, sites: list[Site]) -> None:
        """The sites share one command. Raises CannotGrade."""
        command = sites[0].reset
        if command in self._given_up:
            await _require_up(sites)
            self._given_up.discard(command)
        await _run(sites[0])
        until, pause = monotonic() + max(site.reset_wait for site in sites), 0.1
        while True:
            try:
                return await _require_up(sites)
            except CannotGrade:
                if monotonic() > until:
                    self._given_up.add(command)
                    raise
            await asyncio.sleep(pause := min(2 * pause, _LONGEST_POLL_SECONDS))


async def _require_up(sites: list[Site]) -> None:
    for site in sites:
        status, _ = await asyncio.to_thread(request, site)
        if status >= 500:
            raise CannotGrade(f"{site.name} is down after its reset, with the status {status}")


async def _run(site: Site) -> None:
    passed = {name: os.environ[name] for name in site.pass_env}
    # A file and not a pipe, which a server that the command leaves running would hold open.
    with TemporaryFile() as output:
        process = await asyncio.create_subprocess_shell(
            site.reset or "",
            stdin=DEVNULL,
            stdout=output,
            stderr=output,
            cwd=site.folder,
            env=child_environment() | passed,
            start_new_session=True,
        )
        try:
            status = await asyncio.wait_for(process.wait(), _COMMAND_SECONDS)
        except TimeoutError:
            raise CannotRun(f"the reset of {site.name} passed the limit of {_COMMAND_SECONDS} s") from None
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        if status:
            output.seek(0)
            said = output.read().decode(errors="replace")
            for name, value in passed.items():
                said = said.replace(value, f"${name}")
            raise CannotRun(f"the reset of {site.name} ended with status {status}: {said.strip()[-300:]}".strip(": "))
