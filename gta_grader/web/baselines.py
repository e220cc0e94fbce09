"""Values for a form that need no model: the annotators' own, and chance."""

from collections.abc import Sequence
from random import Random
from statistics import median

from gta_grader.model.forms.scoring import CHOICES, accepted, key, overlap, score, ticks
from gta_grader.web.form import Control

_PHRASES = ("Hello there.", "I am not sure.", "It depends.", "Thank you.")


def right_values(field: Control, answers: Sequence[str]) -> list[str]:
    """The best first. There is none where the annotators left the field alone."""
    if not (wanted := accepted(field.kind, answers)):
        return []
    if field.kind in CHOICES:
        offered = {key(option): option for option in reversed(field.options)}
        return list(dict.fromkeys(offered[key(one)] for one in wanted if key(one) in offered)) or wanted[:1]
    if field.kind == "checkbox":
        # Nearest to the majority on each box, so that the follow-ups which most annotators answered open.
        sets = list(map(ticks, wanted))
        usual = frozenset(box for box in frozenset().union(*sets) if 2 * sum(box in one for one in sets) > len(sets))
        values = ["|".join(option for option in dict.fromkeys(field.options) if ticks(option) <= one) for one in sets]
        merits = {value: (score(field.kind, answers, value), overlap(ticks(value), usual)) for value in values}
        return sorted(merits, key=merits.__getitem__, reverse=True)
    return [str(median(map(float, wanted))) if field.kind == "range" else wanted[0]]


def random_value(field: Control, chance: Random) -> str:
    if field.limits:
        least, most, step = field.limits
        return str(least + step * chance.randint(0, max(int((most - least) / step), 0)))
    if field.kind == "checkbox":
        return "|".join(option for option in field.options if chance.random() < 0.5)
    return chance.choice(field.options or _PHRASES)
