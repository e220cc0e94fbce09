"""The colours and fills of DrawingML."""

import colorsys
from typing import TypeAlias

from gta_grader.evidence.contrast import NAMED, Colour, from_hex
from gta_grader.evidence.readers.office.package import A, Element, attribute, integer, local_name

Theme: TypeAlias = dict[str, Colour]

SMALLEST_POINTS = 3
_ROLES = {"bg1": "lt1", "tx1": "dk1", "bg2": "lt2", "tx2": "dk2"}
FILLS = tuple(A + name for name in ("solidFill", "noFill", "gradFill", "blipFill", "pattFill", "grpFill"))


def relit(colour: Colour, factor: float, offset: float) -> Colour:
    """With its lightness scaled and then shifted."""
    if colour is None:
        return None
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in colour))
    lightness = min(max(lightness * factor + offset, 0), 1)
    return tuple(round(channel * 255) for channel in colorsys.hls_to_rgb(hue, lightness, saturation))


def theme_colours(theme: Element, roles: Element | None = None) -> Theme:
    """By name, such as accent1, and by role, such as bg1. `roles` is a slide's colour map."""
    scheme = theme.find(f".//{A}clrScheme")
    named = {local_name(entry): drawn_colour(entry, {}) for entry in (() if scheme is None else scheme)}
    mapping = _ROLES if roles is None else {str(role): str(name) for role, name in roles.items()}
    return named | {role: named.get(name) for role, name in mapping.items()}


def drawn_colour(holder: Element, theme: Theme) -> Colour:
    """The DrawingML colour inside `holder`."""
    if not len(holder):
        return None
    spec = holder[0]
    value = spec.get("lastClr") or spec.get("val", "")
    if any(local_name(change) not in ("lumMod", "lumOff") for change in spec):
        return None
    colour = theme.get(value) if spec.tag == A + "schemeClr" else NAMED.get(value) or from_hex(value)
    if not len(spec):
        return colour
    factor, offset = integer(attribute(spec, A + "lumMod"), 100_000), integer(attribute(spec, A + "lumOff"))
    return relit(colour, factor / 100_000, offset / 100_000)


def fill_of(*properties: Element | None) -> Element | None:
    """The first fill that any of these states."""
    return next((fill for holder in properties if holder is not None for fill in holder.iterchildren(*FILLS)), None)


def fill_colour(fill: Element, theme: Theme) -> Colour:
    return drawn_colour(fill, theme) if fill.tag == A + "solidFill" else None


def is_clear(fill: Element) -> bool:
    return fill.tag == A + "noFill" or (fill.tag == A + "solidFill" and attribute(fill, f"*/{A}alpha") == "0")
