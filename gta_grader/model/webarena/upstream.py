"""The verdicts of WebArena's own evaluators, faults and all. docs/webarena.md lists where ours differ."""

import html
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qs, urlparse

from gta_grader.model.errors import CannotGrade
from gta_grader.model.webarena.state import Ending
from gta_grader.model.webarena.targets import Target
from gta_grader.model.webarena.tasks import OR, STRING_MATCH, URL_MATCH

# What NLTK's word tokenizer always splits off.
_APART = r"""[\s;@#$%&?!()\[\]{}<>*"'`«»“”‘’„]"""


def passes(check: Mapping[str, Any], ending: Ending) -> bool:
    """Raises what `ending` does for what it lacks."""
    if check["type"] == URL_MATCH:
        return url_passes(ending.filled(check["reference_url"]), ending.url)
    exact = None if check.get("exact_match") is None else clean(ending.filled(check["exact_match"]))
    items = ending.all_filled(check.get("must_include", ()))
    if check["type"] == STRING_MATCH:
        answer = clean(clean(ending.answer))
        return exact in (None, answer) and all(includes(answer, item, is_alone=len(items) == 1) for item in items)
    reading = ending.reading(Target.of(check))
    if reading.text is None:
        raise CannotGrade(reading.fault or "the page was not read")
    text = clean(html.unescape(reading.text))
    return exact in (None, text) and all(any(clean(part) in text for part in item.split(OR)) for item in items)


def clean(text: str) -> str:
    text = text.strip()
    return (text[1:-1] if text[:1] in ("'", '"') and text[0] == text[-1] else text).lower()


def includes(answer: str, item: str, *, is_alone: bool) -> bool:
    item = clean(item)
    if not (is_alone and len(item) == 1):
        return item in answer
    before = rf"(?:^|{_APART}|--|\.\.)"
    after = rf"""(?:\Z|{_APART}|--|\.\.|[,:](?!\d)|\.[\])}}>"']*\s*\Z)"""
    return bool(re.search(before + re.escape(item) + after, answer))


def url_passes(references: str, url: str) -> bool:
    try:
        place, query = _place_and_query(url)
    except ValueError:
        return False
    wanted = list(map(_place_and_query, references.split(OR)))
    pooled = defaultdict[str, set[str]](set)
    for _, own in wanted:
        for key, values in own.items():
            pooled[key].update(values)
    has_values = all(values.intersection(query.get(key, ())) for key, values in pooled.items())
    return has_values and any(one in place for one, _ in wanted)


def _place_and_query(url: str) -> tuple[str, dict[str, list[str]]]:
    parts = urlparse(url.rstrip("/"))
    return parts.netloc + parts.path, parse_qs(parts.query)
