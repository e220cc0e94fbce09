"""A browser for an outside agent to drive. It runs in the agent's sandbox, since a browser can open any file."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gta_grader.harnesses.agent import Attempt, CannotRun
from gta_grader.runtime.browser import offline_flags, require_browser
from gta_grader.runtime.mounts import installation_of
from gta_grader.web.tabs import VIEWPORT

if TYPE_CHECKING:
    from playwright.async_api import ViewportSize

# The variables that tell an agent where its page and its browser are.
PAGE_URL, ENDPOINT = "GTA_PAGE_URL", "GTA_BROWSER_ENDPOINT"
_PURPOSE = "A browser for the agent"
_START_SECONDS = 60
_POLL_SECONDS = 0.02


def chromium_files() -> list[Path]:
    """What a sandbox must show for it to start. Debian's launcher reads its settings from /etc."""
    return [*installation_of(Path(require_browser(_PURPOSE))), *Path("/etc").glob("chromium*")]


@asynccontextmanager
async def own_browser(
    attempt: Attempt, url: str, reach: Sequence[str], size: "ViewportSize" = VIEWPORT
) -> AsyncIterator[str]:
    """The address of its DevTools endpoint. It opens at `url`."""
    profile = attempt.home / "chromium"
    port_file = profile / "DevToolsActivePort"
    port_file.unlink(missing_ok=True)
    command = [
        require_browser(_PURPOSE),
        *("--headless", "--no-sandbox", "--no-first-run", "--disable-dev-shm-usage", "--remote-debugging-port=0"),
        *(f"--user-data-dir={profile}", "--window-size={width},{height}".format(**size)),
        *offline_flags(reach),
        url,
    ]
    running = asyncio.create_task(attempt.launch(command, variables={}, seconds=attempt.seconds + 2 * _START_SECONDS))
    try:
        for _ in range(int(_START_SECONDS / _POLL_SECONDS)):
            if (port := _port_in(port_file)) or (await asyncio.wait([running], timeout=_POLL_SECONDS))[0]:
                break
        if not port:
            cause = running.result().stderr.strip()[-300:] if running.done() else f"not ready in {_START_SECONDS} s"
            raise CannotRun(f"the agent's browser did not start: {cause}")
        yield f"http://127.0.0.1:{port}"
    finally:
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running


def _port_in(file: Path) -> str | None:
    """Chromium writes it there, on a line of its own, once it listens."""
    port, newline, _ = file.read_text().partition("\n") if file.exists() else ("", "", "")
    return port if newline else None
