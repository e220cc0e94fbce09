"""Word's styles and list numbers, resolved through all that they inherit."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from gta_grader.evidence.contrast import NAMED, Colour, blends, from_hex
from gta_grader.evidence.readers.office.colours import SMALLEST_POINTS, theme_colours
from gta_grader.evidence.readers.office.numerals import numeral
from gta_grader.evidence.readers.office.package import Element, Package, W, attribute, integer, is_false

VAL = W + "val"
# Formatting elements by tag.
Format: TypeAlias = dict[str, Element]

_THEME_NAMES = {"background": "bg", "text": "tx", "light": "lt", "dark": "dk"}
_EFFECTS = frozenset(W + name for name in ("outline", "shadow", "emboss", "imprint")) | {
    "{http://schemas.microsoft.com/office/word/2010/wordml}" + name for name in ("textFill", "textOutline", "glow")
}


def value(parent: Element | None, name: str) -> str | None:
    return attribute(parent, W + name, VAL)


def stated(properties: Element | None) -> Format:
    return {} if properties is None else {str(entry.tag): entry for entry in properties}


def setting(formatting: Format, name: str) -> str | None:
    entry = formatting.get(W + name)
    return None if entry is None else entry.get(VAL, "on")


def is_on(formatting: Format, name: str) -> bool:
    return W + name in formatting and not is_false(setting(formatting, name))


class Styles:
    def __init__(self, package: Package) -> None:
        root = package.template_xml(package.main, "styles")
        self._styles = {style.get(W + "styleId"): style for style in root.iterchildren(W + "style")}
        defaults = (style for style in self._styles.values() if style.get(W + "type") == "paragraph")
        self._normal = next((style.get(W + "styleId") for style in defaults if style.get(W + "default") == "1"), None)
        self._run_defaults = stated(root.find(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        self._theme = theme_colours(package.template_xml(package.main, "theme"))
        self._resolved: dict[tuple[str | None, str], Format] = {}

    def paragraph(self, properties: Element | None) -> Format:
        direct = stated(properties)
        return self._inherited(setting(direct, "pStyle") or self._normal, "pPr") | direct

    def run(self, properties: Element | None, paragraph: Format) -> Format:
        direct = stated(properties)
        of_paragraph = self._inherited(setting(paragraph, "pStyle") or self._normal, "rPr")
        of_run = self._inherited(setting(direct, "rStyle"), "rPr")
        merged = self._run_defaults | of_paragraph | of_run
        if is_on(of_paragraph, "vanish") and is_on(of_run, "vanish"):  # Among styles it is a toggle.
            del merged[W + "vanish"]
        return merged | direct

    def heading_level(self, paragraph: Format) -> int | None:
        if (outline := setting(paragraph, "outlineLvl")) is not None:
            return integer(outline) + 1 if 0 <= integer(outline) < 9 else None
        style_id = setting(paragraph, "pStyle")
        name = value(self._styles.get(style_id), "name") or style_id or ""
        found = re.fullmatch(r"heading ?([1-9])|title", name, re.IGNORECASE)
        return int(found[1] or 1) if found else None

    def list_of(self, paragraph: Format) -> tuple[str | None, str | None]:
        """The list and level. A paragraph may state one and take the other from its style."""
        own = paragraph.get(W + "numPr")
        inherited = self._inherited(setting(paragraph, "pStyle"), "pPr").get(W + "numPr")
        return value(own, "numId") or value(inherited, "numId"), value(own, "ilvl") or value(inherited, "ilvl")

    def conceals(self, run: Format, backdrop: Colour) -> bool:
        if is_on(run, "vanish") or integer(setting(run, "sz"), 20) < 2 * SMALLEST_POINTS:
            return True
        ink = run.get(W + "color")
        if ink is None or not _EFFECTS.isdisjoint(run):
            return False
        backdrop = self.shaded(run.get(W + "shd"), backdrop)
        if (highlight := setting(run, "highlight")) not in (None, "none"):
            backdrop = NAMED.get(highlight or "")
        return blends(self._colour(ink, "val", "themeColor", "theme"), [backdrop])

    def shaded(self, shading: Element | None, backdrop: Colour) -> Colour:
        """What lies behind text once this shading is laid over the backdrop."""
        if shading is None:
            return backdrop
        if shading.get(VAL) == "solid":  # The pattern covers the fill.
            return self._colour(shading, "color", "themeColor", "theme")
        if shading.get(VAL, "clear") not in ("clear", "nil"):
            return None
        if shading.get(W + "fill", "auto") == "auto" and shading.get(W + "themeFill") is None:
            return backdrop
        return self._colour(shading, "fill", "themeFill", "themeFill")

    def _colour(self, holder: Element, plain: str, themed: str, changes: str) -> Colour:
        name = holder.get(W + themed)
        if name is None or holder.get(f"{W}{changes}Tint") or holder.get(f"{W}{changes}Shade"):
            return from_hex(holder.get(W + plain))
        return self._theme.get(_THEME_NAMES.get(name[:-1], name[:-1]) + name[-1:])

    def _inherited(self, style_id: str | None, kind: str) -> Format:
        if (style_id, kind) not in self._resolved:
            layers = [stated(style.find(W + kind)) for style in self.chain(style_id)]
            self._resolved[style_id, kind] = {tag: entry for layer in layers[::-1] for tag, entry in layer.items()}
        return self._resolved[style_id, kind]

    def chain(self, style_id: str | None) -> Iterator[Element]:
        """A style, then those that it is based on."""
        seen: set[str | None] = {None}
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield self._styles[style_id]
            style_id = value(self._styles[style_id], "basedOn")


class Lists:
    """Counts list items in the order in which they are met."""

    def __init__(self, numbering: Element) -> None:
        self._lists = {entry.get(W + "numId"): entry for entry in numbering.iterchildren(W + "num")}
        self._kinds = {kind.get(W + "abstractNumId"): kind for kind in numbering.iterchildren(W + "abstractNum")}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str | None, int]] = set()

    def next_label(self, list_id: str | None, level_id: str | None) -> str:
        if list_id is None or list_id not in self._lists:
            return ""
        depth = integer(level_id)
        level = self._level(list_id, depth)
        if value(level, "numFmt") == "bullet":
            return "•"
        # Lists of one kind share their count, until one of them states a new start.
        counts = self._counts.setdefault(value(self._lists[list_id], "abstractNumId"), {})
        restart = value(self._lists[list_id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']"), "startOverride")
        if restart is not None and (list_id, depth) not in self._begun:
            counts[depth] = integer(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else integer(value(level, "start"))
        self._begun.add((list_id, depth))
        for deeper in [other for other in counts if other > depth]:
            del counts[deeper]

        def written(mark: re.Match[str]) -> str:
            outer = self._level(list_id, int(mark[1]) - 1)
            style = "decimal" if is_on(stated(level), "isLgl") else value(outer, "numFmt") or "decimal"
            number = counts.setdefault(int(mark[1]) - 1, integer(value(outer, "start")))
            return "" if style == "none" else numeral(number, style)

        return re.sub(r"%([1-9])", written, value(level, "lvlText") or "")

    def _level(self, list_id: str, depth: int) -> Element | None:
        path = f".//{W}lvl[@{W}ilvl='{depth}']"
        kind = self._kinds.get(value(self._lists[list_id], "abstractNumId"))
        if linked := value(kind, "numStyleLink"):
            kind = next((other for other in self._kinds.values() if value(other, "styleLink") == linked), None)
        own = self._lists[list_id].find(path)
        return own if own is not None or kind is None else kind.find(path)
