"""Keeps a login's cookies out of results. A page may hold one in a form, and an outside agent may print them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gta_grader.harnesses.agent import Turn
from gta_grader.runtime.secrets import REDACTED, remember_keys

_SHORTEST = 16
_LOGIN_NAME = re.compile("sess|auth|token|sid|key|remember", re.IGNORECASE)


def secrets_in(cookies: Iterable[Mapping[str, Any]], rubric: str) -> set[str]:
    """What the rubric spells out, such as a user's name, is needed for grading and no secret."""
    values = {one["value"] for one in cookies if one.get("httpOnly") or _LOGIN_NAME.search(one["name"])}
    return {value for value in values if len(value) >= _SHORTEST and value.casefold() not in rubric.casefold()}


def without_secrets(turn: Turn, secrets: set[str]) -> Turn:
    remember_keys(*secrets)  # Which covers the log, and whatever is shown or sent of the agent's files.

    def cleaned(data: bytes) -> bytes:
        for secret in map(str.encode, secrets):
            data = data.replace(secret, REDACTED.encode().ljust(len(secret)))  # A database keeps its structure.
        return data

    def record(given: Path | bytes) -> Path | bytes:
        if isinstance(given, bytes):
            return cleaned(given)
        # The runner decides which links it follows.
        return given if given.resolve() != given else cleaned(given.read_bytes())

    final = cleaned(turn.final.encode(errors="replace")).decode()
    return replace(turn, final=final, records={name: record(one) for name, one in turn.records.items()})
