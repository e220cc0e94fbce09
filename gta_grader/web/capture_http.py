"""One plain request to a site."""

from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from gta_grader.model import CannotGrade
from gta_grader.suites.webarena.sites import Site

_SECONDS = 60


def request(
    site: Site, path: str = "", body: str | None = None, headers: Mapping[str, str] | None = None
) -> tuple[int, bytes]:
    """The status and the body. With no proxy and no redirect, so that a password or token reaches the site alone."""
    parts = urlsplit(site.url)
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    try:
        with closing(connect(parts.netloc, timeout=_SECONDS)) as connection:
            connection.request("POST" if body else "GET", parts.path + path or "/", body, headers or {})
            reply = connection.getresponse()
            return reply.status, reply.read()
    except (OSError, HTTPException) as fault:
        raise CannotGrade(f"{site.name} is down: {fault}") from None
