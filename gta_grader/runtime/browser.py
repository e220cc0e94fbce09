"""Finds Chromium and says how to launch it, for Playwright's sync and async APIs alike."""

import os
import shutil
from typing import Any

from gta_grader.model import CannotGrade
from gta_grader.runtime.extras import is_installed, require_extra
from gta_grader.runtime.secrets import child_environment

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Playwright's routing misses WebRTC, DNS prefetching and some workers. With these, no name or address resolves.
_OFFLINE = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)


def find_chromium() -> str | None:
    chosen = os.environ.get("GTA_GRADER_CHROMIUM")
    return next(filter(None, map(shutil.which, [chosen] if chosen else _PROGRAMS)), None)


def has_browser() -> bool:
    return is_installed("playwright") and find_chromium() is not None


def require_browser(purpose: str) -> str:
    """Chromium's full path."""
    require_extra("browser", "playwright", purpose)
    if chromium := find_chromium():
        return chromium
    raise CannotGrade(f"{purpose} needs Chromium on PATH or in GTA_GRADER_CHROMIUM: apt-get install chromium")


def launch_options(purpose: str, *, offline: bool) -> dict[str, Any]:
    """Arguments for `playwright.chromium.launch`."""
    return {
        "executable_path": require_browser(purpose),
        "args": _OFFLINE if offline else (),
        "env": child_environment(),
    }
