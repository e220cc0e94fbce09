"""Whether text stands out from what lies behind it. None is a colour that cannot be told, such as a picture's."""

import re
from collections.abc import Iterable
from typing import TypeAlias

Colour: TypeAlias = tuple[int, ...] | None

WHITE = (255, 255, 255)
NAMED: dict[str, Colour] = {"white": WHITE, "snow": (255, 250, 250), "black": (0, 0, 0), "yellow": (255, 255, 0)}
# Of 255 levels, in each channel.
_FAINTEST_DIFFERENCE = 24


def blends(ink: Colour, backdrops: Iterable[Colour], within: int = _FAINTEST_DIFFERENCE) -> bool:
    """True only if the text is sure to be lost against each backdrop that it may lie on."""
    return ink is not None and all(
        backdrop is not None and all(abs(a - b) <= within for a, b in zip(ink, backdrop, strict=True))
        for backdrop in backdrops
    )


def from_hex(text: str | None) -> Colour:
    """Of RRGGBB or AARRGGBB."""
    found = re.fullmatch(r"#?(?:[\da-fA-F]{2})?([\da-fA-F]{6})", text or "")
    return tuple(bytes.fromhex(found[1])) if found else None
