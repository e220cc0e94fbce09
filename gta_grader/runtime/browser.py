"""Finds and launches Chromium."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from subprocess import DEVNULL, PIPE, Popen
from typing import TYPE_CHECKING

from gta_grader.model import CannotGrade
from gta_grader.runtime.extras import is_installed, require_extra
from gta_grader.runtime.secrets import child_environment

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Playwright's routing misses WebRTC, DNS prefetching and some workers. With `offline_flags`, none gets out.
NO_WEBRTC = (
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_UNUSED_FEATURES = (
    # Even headless, each window would load its address bar's pop-ups as web pages, which doubles a context's CPU time.
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton",
    "RenderDocument,SpareRendererForSitePerProcess",
    # Chromium heeds only the last such switch, so these repeat Playwright's.
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable",
    "LensOverlay,MediaRouter,PaintHolding,ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect",
    "OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch,SuppressFullscreenFromUnfocusedView",
    "TcpPortRandomizationWin",
)
_sweepers: list["Popen[bytes]"] = []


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


def missing_browser(purpose: str) -> str | None:
    """The line that says what to install, if anything."""
    try:
        require_browser(purpose)
    except CannotGrade as fault:
        return str(fault)
    return None


async def start_playwright() -> "Playwright":
    """For a process that may be killed: Playwright would then leave the browser's profile behind."""
    from playwright.async_api import async_playwright

    if os.name != "posix":
        return await async_playwright().start()
    folder = tempfile.mkdtemp(prefix="gta-grader-")
    # The pipe closes when this process ends, however it ends.
    sweep = ["/bin/sh", "-c", 'read _; sleep 2; rm -rf -- "$0"', folder]
    _sweepers.append(
        Popen(sweep, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, env=child_environment(), start_new_session=True)
    )
    usual, os.environ["TMPDIR"] = tempfile.gettempdir(), folder
    try:
        return await async_playwright().start()
    finally:
        os.environ["TMPDIR"] = usual


def offline_flags(reach: Sequence[str] = ()) -> list[str]:
    """No name or address resolves but those in `reach`, each a `host`, `*.host` or `host:port`."""
    rules = [f"MAP {host} {host}" if ":" in host else f"EXCLUDE {host}" for host in reach]
    return [f"--host-resolver-rules={', '.join([*rules, 'MAP * ~NOTFOUND'])}", "--no-proxy-server", *NO_WEBRTC]


async def launch(
    playwright: "Playwright", purpose: str, *, offline: bool, reach: Sequence[str] = (), flags: Sequence[str] = ()
) -> "Browser":
    """Headless, with none of our keys, and in Chromium's own sandbox where the system allows one."""
    from playwright.async_api import Error

    start = partial(
        playwright.chromium.launch,
        executable_path=require_browser(purpose),
        args=[f"--disable-features={','.join(_UNUSED_FEATURES)}", *(offline_flags(reach) if offline else ()), *flags],
        env={**child_environment()},
    )
    try:
        return await start(chromium_sandbox=True)
    except Error as error:
        if "sandbox" not in error.message.lower():
            raise
    return await start(chromium_sandbox=False)  # As root, and in most containers.
