"""What one instance adds to `field_score`, and what a person should know about its page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import fsum

from gta_grader.model import flags
from gta_grader.model.forms.fields import Question
from gta_grader.model.forms.scoring import score
from gta_grader.model.forms.state import UNKNOWN, FormState
from gta_grader.model.results import Flag, Share
from gta_grader.model.verdict import FULL_MARKS


def shares(scored: Sequence[Question], scores: Mapping[str, float | None], group: str) -> dict[str, Share]:
    """An instance counts once in its group, however many fields it has; the figures by type pool fields."""
    if not scored:
        return {}
    credits: defaultdict[str, list[float | None]] = defaultdict(list)
    for one in scored:
        points = scores.get(one.leaf.id)
        credits[one.field.kind].append(None if points is None else points / FULL_MARKS)
    idle = [
        None if field.kind == UNKNOWN else score(field.kind, answers, field.initial) for *_, answers, field in scored
    ]
    return {
        "field_score": _share([credit for part in credits.values() for credit in part], 1, group),
        "do_nothing": _share(idle, 1, group),
        **{f"field_score_{kind}": _share(part, len(part), group) for kind, part in credits.items() if kind != UNKNOWN},
    }


def _share(credits: Sequence[float | None], count: int, group: str) -> Share:
    earned, scale = fsum(credit or 0 for credit in credits), count / len(credits)
    return Share(earned * scale, (earned + credits.count(None)) * scale, count, group=group)


def flags_of(scored: Sequence[Question], absent: Sequence[str], form: FormState | None) -> Iterator[Flag]:
    lack = f"the page has no input, select or textarea named {absent[0]!r}" if absent else None
    if not scored:
        yield Flag(flags.NOTHING_TO_SCORE, None, lack or "no field of this page has an answer to compare with")
    if form and form.missing_pictures:
        detail = f"{len(form.missing_pictures)} did not load, such as {form.missing_pictures[0]}"
        yield Flag(flags.MISSING_PICTURES, None, detail)
    if form and form.impaired:
        yield Flag(flags.PAGE_ERROR, None, form.impaired)
    elif form and form.missing_scripts and lack:
        yield Flag(flags.PAGE_ERROR, None, f"{form.missing_scripts[0]} did not load, and {lack}")
    if form and form.untouched is None:
        yield Flag(flags.MARKUP_ONLY, None, "the fields were read from the page's markup, and no script ran")
