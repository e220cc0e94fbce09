"""What each failure of a chat server means, and so what to do next."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from gta_grader.model import CannotGrade
from gta_grader.runtime.secrets import redact


class Passing(CannotGrade):
    """The same request may work later, after at least `wait` seconds."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class RateLimited(Passing):
    pass


class Unreachable(Passing):
    pass


class TimedOut(Passing):
    pass


class Stopped(CannotGrade):
    """No request will work: a bad key, spent quota or budget, or a server that stays down."""


class TooLong(CannotGrade):
    """The prompt does not fit the model's context, which holds `context` tokens if the server said so."""

    def __init__(self, message: str, context: int | None = None) -> None:
        super().__init__(message)
        self.context = context


class PicturesRejected(CannotGrade):
    pass


class BadRequest(CannotGrade):
    pass


class BadReply(CannotGrade):
    """The server answered, but not with anything usable. Asking again may help."""


class CutOff(BadReply):
    pass


# Gemini says "exceeded your current quota" of a minute's quota too, so that wording proves nothing.
_SPENT = re.compile(
    r'insufficient_quota|credit.balance|spend.limit|usage.limit|"quotaId": "[^"]*PerDay|API.key.(not.valid|invalid)',
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context.(length|size|window)|prompt is too long|request too large|input token count|too many tokens",
    re.IGNORECASE,
)
_CONTEXT_SIZE = re.compile(r'(?:"n_ctx": |maximum context length is |tokens > )(\d+)')
_FILTERED = re.compile(r"content_filter|moderation|flagged", re.IGNORECASE)
_PICTURES = re.compile(r"image|vision|multi-?modal|mmproj", re.IGNORECASE)
_UNSUPPORTED = re.compile(r"not.support|unsupported|missing data required", re.IGNORECASE)


def classify(status: int, body: object, headers: Mapping[str, str], *, had_pictures: bool) -> CannotGrade:
    """`body` is the error as parsed, whose shape differs by provider, so it is searched as text."""
    text = body if isinstance(body, str) else json.dumps(body)
    said = body.get("message") or text if isinstance(body, dict) else text
    message = f"HTTP {status}: {' '.join(redact(str(said)).split())[:300]}"
    wait = _retry_after(headers, text)
    if _SPENT.search(text) or (status == 402 and wait is None):
        return Stopped(message)
    if status in (400, 403) and _FILTERED.search(text):
        return CannotGrade(f"the provider's content filter refused the request ({message})")
    # A rate limit may speak of tokens too, but only this one says that the same bytes will never pass.
    is_over_the_rate = status == 429 and "request too large" in text.lower()
    if status == 413 or is_over_the_rate or (status in (400, 422, 500) and _TOO_LONG.search(text)):
        size = _CONTEXT_SIZE.search(text)
        return TooLong(message, int(size[1]) if size else None)
    is_refusal = status in (400, 404, 415, 422) or (status == 500 and _UNSUPPORTED.search(text))
    if had_pictures and is_refusal and _PICTURES.search(text):
        return PicturesRejected(message)
    if status in (401, 403, 404, 405):
        return Stopped(f"{message} (check the key, the base URL and the model's name)")
    if status in (402, 429, 529) or "server_is_overloaded" in text:
        return RateLimited(message, wait)
    return Passing(message, wait) if status in (408, 409) or status >= 500 else BadRequest(message)


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds()
    gemini = re.search(r'"retryDelay": "(\d+(?:\.\d+)?)s"', body)
    return float(gemini[1]) if gemini else None
