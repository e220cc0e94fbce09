"""Whether an element's own style hides its text, for markup that is read without a browser."""

import re
from collections.abc import Mapping

from gta_grader.evidence.contrast import NAMED, WHITE, Colour, blends, from_hex

# Of 255 levels, as sight.js has it for pages in a browser.
_FAINT = 12
_OPAQUE_RGB = re.compile(r"rgba?\((\d+)[, ]+(\d+)[, ]+(\d+)[, /]*(?:1(?:\.0*)?)?\)")
_CLEAR = re.compile(r"transparent|#[\da-f]{3}0|#[\da-f]{6}00|(?:rgb|hsl)a?\((?:[\d.%]+[, ]+){3}/? ?0(?:\.0*)?\)")
_LENGTH = re.compile(r"(-?[\d.]*\d)(px|pt|r?em|%)?")
_PIXELS = {None: 1, "px": 1, "pt": 4 / 3, "em": 16, "rem": 16, "%": 0.16}
_TINY_PIXELS = 3.0
_FAR_OFF_PIXELS = -999
_STYLE_ATTRIBUTES = {"color": "color", "bgcolor": "background", "background": "background"}


def declarations(attributes: Mapping[str, str | None]) -> dict[str, str]:
    """The CSS that an element's attributes amount to."""
    style = {name: (attributes[old] or "").lower() for old, name in _STYLE_ATTRIBUTES.items() if old in attributes}
    if "hidden" in attributes:
        style["display"] = "none"
    return style | parse_declarations(attributes.get("style") or "")


def parse_declarations(css: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in css.lower().split(";"))
    return {name.strip(): value.replace("!important", "").strip() for name, _, value in pairs if value}


def is_concealed(style: Mapping[str, str], *, on_white: bool) -> bool:
    """`on_white` says that nothing around the element could have given it a background."""
    colour, ground = style.get("color", ""), style.get("background-color") or style.get("background", "")
    clipped = style.get("overflow") == "hidden"
    return (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or (_pixels(style, "opacity", 1) < 0.05 and "animation" not in style)
        or (style.get("transform") == "scale(0)" and "animation" not in style)
        or _pixels(style, "font-size", 16) < _TINY_PIXELS
        or min(_pixels(style, name, 0) for name in ("left", "top", "text-indent", "margin-left")) <= _FAR_OFF_PIXELS
        or (clipped and min(_pixels(style, name, 9) for name in ("width", "height", "max-height")) <= 1)
        or (_CLEAR.fullmatch(colour) is not None and not any("background-clip" in name for name in style))
        or (bool(colour) and colour == ground)
        or blends(_colour(colour), [_colour(ground)], _FAINT)
        or (on_white and is_white(colour))
    )


def is_white(colour: str) -> bool:
    return blends(_colour(colour), [WHITE], _FAINT)


def _colour(css: str) -> Colour:
    if levels := _OPAQUE_RGB.fullmatch(css):
        return tuple(map(int, levels.groups()))
    digits = "".join(digit * 2 for digit in css[1:]) if len(css) <= 5 else css[1:]
    return from_hex(digits[:6]) if css.startswith("#") and digits[6:] in ("", "ff") else NAMED.get(css)


def _pixels(style: Mapping[str, str], name: str, default: float) -> float:
    length = _LENGTH.fullmatch(style.get(name, ""))
    return float(length[1]) * _PIXELS[length[2]] if length and length[1].count(".") < 2 else default
