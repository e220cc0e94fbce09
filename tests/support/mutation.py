"""Damages a valid sample a little, so that a parser gets far into it before it meets something odd."""

import copy
import re

ODD_TEXTS = (
    *("", " ", "\n", "0", "-1", "1e999", "nan", "1,5", "1.250", "9" * 400, "9" * 5_000, "²", "٣", "1_0", "5%"),
    *("\0", "\ud800", "\u2028", "\ufeff", "İß", "*", "(", "[", "{{x}}", "{", "..", "../x", "/", "x" * 300, "[" * 2_000),
)
ODD_VALUES = (
    *(None, True, False, 0, -1, 0.5, 1e308, 10**400, float("nan"), float("inf")),
    *([], {}, [None], [[]], [{}], {"": ""}, {"type": []}, *ODD_TEXTS),
)
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_MARKS = (*"\n\n\t\r ,;:|#-*_`'\"()[]{}<>&!?%\\=.", "---\n", "```", "  ")


def mutated(data, random):
    """JSON data with up to three of its parts replaced, removed, repeated, wrapped or moved."""
    root = [copy.deepcopy(data)]
    for _ in range(random.randint(1, 3)):
        places = list(_places(root))
        (holder, key), (other, other_key) = random.choice(places), random.choice(places)
        value, kind = holder[key], random.randrange(7)
        if kind == 0 and holder is not root:
            del holder[key]
        elif kind == 1:
            holder[key] = value + copy.deepcopy(value) if isinstance(value, list) else [value]
        elif kind == 2:
            holder[key] = copy.deepcopy(other[other_key])
        elif kind == 3 and isinstance(value, str):
            holder[key] = mutated_text(value, random)
        elif kind == 4 and isinstance(holder, dict):
            holder[random.choice([str(other_key), random.choice(ODD_TEXTS)])] = copy.deepcopy(value)
        else:
            holder[key] = copy.deepcopy(random.choice(ODD_VALUES))
    return root[0]


def mutated_text(text, random, pieces=()):
    """The same for lines, words and marks. `pieces` are those that mean something in the format."""
    for _ in range(random.randint(1, 3)):
        parts = (text.splitlines(keepends=True) if random.randrange(3) == 0 else _TOKEN.findall(text)) or [""]
        at = random.randrange(len(parts))
        new = random.choice(random.choice([parts, _MARKS, pieces or _MARKS, ODD_TEXTS]))
        parts[at] = random.choice(["", new, new + parts[at], parts[at] * 2])
        text = "".join(parts[: at + 1] if random.randrange(20) == 0 else parts)
    return text


def _places(holder):
    for key in range(len(holder)) if isinstance(holder, list) else list(holder):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])
