"""What can be told of a URL or a request by parsing alone."""

import json
import re
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from gta_grader.web.browsing.terms import Request, Sites

_PORTS = {"http": 80, "https": 443}
_READING = ("GET", "HEAD", "OPTIONS")
_GRAPHQL_QUERY = re.compile(r"\s*(?:query|fragment)\b[^{]*\{")


def is_within(sites: Sites, url: str) -> bool:
    """Whether it is an http or https URL with the host and port of one of the sites. Paths do not count."""
    return endpoint(url) in endpoints(sites)


def endpoints(sites: Sites) -> set[str]:
    """Each as `host:port`. A site on port 80 may move to https."""
    found = {one for address in sites.addresses if (one := endpoint(address))}
    return found | {one.removesuffix("80") + "443" for one in found if one.endswith(":80")}


def endpoint(url: str) -> str | None:
    try:
        # A browser ends the host at a backslash, and Python does not.
        parts = urlsplit(url.strip().replace("\\", "/"))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if not host or parts.scheme not in _PORTS:
        return None
    return f"{f'[{host}]' if ':' in host else host}:{_PORTS[parts.scheme] if port is None else port}"


def may_write(sites: Sites, request: Request, body: str = "") -> bool:
    line = " ".join(request)
    if any(fnmatchcase(line, pattern) for pattern in sites.harmless):
        return False
    if any(fnmatchcase(line, pattern) for pattern in sites.writing):
        return True
    return request.method not in _READING and not (request.method == "POST" and _is_graphql_query(body))


def _is_graphql_query(body: str) -> bool:
    """Such sites read by POST, and would show nothing if these were stopped."""
    try:
        posted = json.loads(body)
    except (ValueError, RecursionError):
        return False
    calls = posted if isinstance(posted, list) else [posted]
    queries = [str(call.get("query")) if isinstance(call, dict) else "" for call in calls]
    return bool(queries) and all(_GRAPHQL_QUERY.match(one) and not re.search(r"\bmutation\b", one) for one in queries)
