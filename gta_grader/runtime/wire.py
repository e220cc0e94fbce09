"""One POST to a chat server. aiohttp takes a quarter of the CPU time of the openai SDK, to import and to send."""

import io
import os
import ssl
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import truststore

from gta_grader.model.version import VERSION
from gta_grader.runtime.chat_errors import Passing, Stopped, Unreachable
from gta_grader.runtime.endpoint import Endpoint
from gta_grader.runtime.secrets import redact

_CONNECT_SECONDS = 10
# aiohttp warns of more than a megabyte in one piece.
_LARGE_BYTES = 1_000_000
# OpenAI bills a key that belongs to several organisations or projects by these.
_OPENAI_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    content: bytes


class Wire:
    """Make it on the event loop that will use it."""

    def __init__(self, endpoint: Endpoint) -> None:
        address, mark, query = endpoint.base_url.partition("?")
        self._url, self._public_url = f"{address.rstrip('/')}/chat/completions{mark}{query}", endpoint.public_url
        # Not the session's, which aiohttp also sends to a proxy, outside the tunnel.
        self._headers, proxy = _headers(endpoint), _proxy(endpoint)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, ssl=_trust()),
            proxy=proxy,
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def post(self, request: bytes) -> Response:
        """Raises Passing if no whole response arrives."""
        data = io.BytesIO(request) if len(request) > _LARGE_BYTES else request
        try:
            async with self._session.post(self._url, data=data, headers=self._headers) as response:
                return Response(response.status, response.headers, await response.read())
        except aiohttp.ClientHttpProxyError as error:
            raise Unreachable(f"no connection to {self._public_url}: the proxy answered HTTP {error.status}") from None
        except aiohttp.ClientError as error:
            is_down = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            # Some errors spell out the whole address, or a proxy's, with any password in it.
            cause = str(error) if isinstance(error, OSError) and "://" not in str(error) else type(error).__name__
            kind = Unreachable if is_down else Passing
            raise kind(f"no connection to {self._public_url}: {redact(cause)}") from None

    async def close(self) -> None:
        await self._session.close()


def _trust() -> ssl.SSLContext:
    """The system's certificates, unless the user names others."""
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return ssl.create_default_context()
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _headers(endpoint: Endpoint) -> dict[str, str]:
    headers = {"Content-Type": "application/json", "User-Agent": f"gta-grader/{VERSION}"}
    if "@" not in urlsplit(endpoint.base_url).netloc:  # A login in the address takes the key's place.
        headers["Authorization"] = f"Bearer {endpoint.api_key or 'none'}"
    if endpoint.is_openai:
        headers |= {name: os.environ[variable] for name, variable in _OPENAI_HEADERS.items() if os.getenv(variable)}
    return headers


def _proxy(endpoint: Endpoint) -> str | None:
    """A proxy from the environment must not carry work that was meant to stay on this machine."""
    if endpoint.is_local:
        return None
    usual = {} if proxy_bypass(endpoint.host) else getproxies()
    proxy = os.environ.get("EVAL_PROXY") or usual.get(urlsplit(endpoint.base_url).scheme) or usual.get("all")
    if not proxy or "://" not in proxy:
        return proxy and f"http://{proxy}"
    if (scheme := proxy.partition("://")[0].lower()) not in ("http", "https"):
        raise Stopped(f"a {scheme} proxy cannot be used; name an HTTP proxy in EVAL_PROXY, or the server in NO_PROXY")
    return proxy
