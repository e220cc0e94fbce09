"""Which model to ask, where, and with which key."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from gta_grader.model import InputError
from gta_grader.runtime.store import key_of

_OPENAI = "https://api.openai.com/v1"


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A model on an OpenAI-compatible server. `parameters` are added to every request."""

    model: str
    base_url: str = _OPENAI
    api_key: str | None = field(default=None, repr=False)
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def identity(self) -> str:
        """What its stored replies depend on. Not the port, so that a local server may be restarted on another."""
        parts = (self.model, self.host, urlsplit(self.base_url).path, sorted(self.parameters.items()))
        return key_of(repr(parts)).hex()

    @property
    def is_openai(self) -> bool:
        return self.host == urlsplit(_OPENAI).hostname

    @property
    def is_local(self) -> bool:
        return self.host in ("localhost", "::1") or self.host.startswith("127.")

    @property
    def public_url(self) -> str:
        """The address without a password or query, fit for results and messages."""
        parts = urlsplit(self.base_url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def find_endpoint(name: str, base_url: str | None = None, parameters: Mapping[str, Any] | None = None) -> Endpoint:
    """`name` is MODEL, or MODEL@URL for a server of its own. A key goes only to the server that it was set for."""
    eval_key, openai_key = _setting("EVAL_OPENAI_API_KEY"), _setting("OPENAI_API_KEY")
    eval_url, openai_url = base_url or _setting("EVAL_OPENAI_BASE_URL"), _setting("OPENAI_BASE_URL")
    model, *own_url = re.split(r"@(?=https?://)", name, maxsplit=1)
    if eval_key and openai_url and not eval_url and _tidy(openai_url) != _OPENAI:
        raise InputError(
            "EVAL_OPENAI_API_KEY and OPENAI_BASE_URL may be meant for different servers; "
            "name the judge's with --base-url or EVAL_OPENAI_BASE_URL"
        )
    usual_url = _tidy(eval_url or openai_url or _OPENAI)
    url = _tidy(own_url[0]) if own_url else usual_url
    key = eval_key if url == usual_url else None
    if not key and (url == _OPENAI or (openai_url and url == openai_url.rstrip("/"))):
        key = openai_key
    if key and not (key.isascii() and key.isprintable()):
        raise InputError(f"{model}: the key holds a character that no key has, such as a curly quote or a line break")
    return Endpoint(model, url, key, parameters or {})


def _setting(name: str) -> str | None:
    return os.environ.get(name, "").strip() or None


def _tidy(url: str) -> str:
    if re.match(r"https?://[^/@]*[?#\[\]][^/@]*@", url):  # Part of it would be shown as the host or the port.
        raise InputError("a password in the judge's base URL must be percent-encoded, as %23 for #")
    if not re.match(
        r"https?://([^/\s]*@)?([\w.-]+|\[[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:]*\])(:\d{1,5})?([/?]\S*)?$", url
    ):
        raise InputError("the judge's base URL must start with http:// or https://, as in http://localhost:11434/v1")
    address, mark, query = url.partition("?")
    return address.rstrip("/").removesuffix("/chat/completions") + mark + query
