"""The address at which the agent stopped, against one or more references."""

from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import field_validator

from gta_grader.checks.webarena.base import Alternatives, Ruling, SiteCheck, quoted
from gta_grader.model import CannotGrade
from gta_grader.model.webarena import upstream
from gta_grader.model.webarena.addresses import host_of, is_address
from gta_grader.model.webarena.state import Ending
from gta_grader.model.webarena.tasks import OR

_SEARCH_KEYS = ("q", "query", "search")
# Postmill's forums, whose names take any letter case.
_FORUMS = "f"


class _Address(NamedTuple):
    host: str
    segments: list[str]
    query: set[tuple[str, str]]

    def holds(self, other: "_Address") -> bool:
        """Whether `other` is this place or one below it, such as a post in a forum."""
        return self.host == other.host and self.segments == other.segments[: len(self.segments)]


class UrlMatch(SiteCheck):
    reference_url: Alternatives

    @field_validator("reference_url")
    @classmethod
    def _is_whole(cls, references: str) -> str:
        if not all(map(is_address, references.split(OR))):
            raise ValueError("must start with http://, https:// or a site's placeholder, such as __GITLAB__")
        return references

    def decide(self, ending: Ending) -> Ruling:
        url, references = ending.url, ending.filled(self.reference_url).split(OR)
        expected, final = " or ".join(map(quoted, references)), _parsed(url)
        wanted = {text: address for text in references if (address := _parsed(text))}
        if len(wanted) < len(set(references)):
            raise CannotGrade(f"{expected} is no web address")
        near = {text: one for text, one in wanted.items() if final and one.holds(final)}
        match = next((text for text, one in near.items() if final and one.query <= final.query), None)
        if not (final and match):
            return Ruling(False, expected, quoted(url), "whole-alternatives" if near else "whole-segments")
        # One such as `dir=desc` may reverse what was asked for, which only a reader can tell.
        extras = "&".join(map("=".join, sorted(final.query - near[match].query)))
        observed = quoted(url) + (f", with the further parameters {quoted(extras)}" if extras else "")
        return Ruling(True, expected, observed, _leniency(match, url))


def _parsed(url: str) -> _Address | None:
    if not (host := host_of(url.strip())):
        return None
    parts = urlsplit(url.strip())
    segments = [unquote(one) for one in parts.path.split("/") if one]
    if segments[:1] == [_FORUMS]:
        segments[1:2] = map(str.casefold, segments[1:2])
    pairs = ((key, " ".join(value.split())) for key, value in parse_qsl(parts.query))
    return _Address(host, segments, {(key, value.casefold() if key in _SEARCH_KEYS else value) for key, value in pairs})


def _leniency(reference: str, url: str) -> str:
    """The rule that accepts what WebArena's own code does not."""
    if upstream.url_passes(reference, url):
        return "whole-alternatives"
    return "final-slash" if upstream.url_passes(reference.replace("/?", "?"), url) else "url-spelling"
