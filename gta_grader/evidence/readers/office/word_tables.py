"""What lies behind each cell of a Word table."""

import re

from gta_grader.evidence.contrast import Colour
from gta_grader.evidence.readers.office.package import Element, W, integer, is_true
from gta_grader.evidence.readers.office.word_styles import VAL, Styles, is_on, stated, value

# Older files state these as bits.
_LOOKS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}
_CORNERS = {"firstRow": "n", "lastRow": "s", "firstCol": "w", "lastCol": "e"}


class TableShading:
    """A table's style shades regions of it, such as its first row, of which the table turns some on."""

    def __init__(self, styles: Styles, table: Element, rows: list[Element], page: Colour) -> None:
        self._styles, self._rows = styles, rows
        properties = table.find(W + "tblPr")
        self._regions: dict[str, Element] = {}
        self._bands = {"Horz": 1, "Vert": 1}
        self._backdrop = page
        for style in reversed(list(styles.chain(value(properties, "tblStyle")))):
            self._take(style.find(W + "tblPr"))
            for region in (style, *style.iterchildren(W + "tblStylePr")):
                name = "wholeTable" if region is style else region.get(W + "type", "")
                for shading in region.iterfind(f"{W}tcPr/{W}shd"):
                    self._regions[name] = shading
        self._take(properties)
        look = stated(properties).get(W + "tblLook")
        self._look = _look(look) if look is not None else {}
        # Rows that repeat on each page all count as the first.
        repeated = (is_on(stated(row.find(W + "trPr")), "tblHeader") for row in rows)
        self._heads = max(next((index for index, is_head in enumerate(repeated) if not is_head), len(rows)), 1)

    def behind(self, row: int, column: int, cells: list[Element]) -> Colour:
        cell, shaded = cells[column], self._styles.shaded
        backdrop = shaded(self._rows[row].find(f"{W}tblPrEx/{W}shd"), self._backdrop)
        if not self._look and any(shaded(one, backdrop) != backdrop for one in self._regions.values()):
            backdrop = None  # Programs differ on which regions are then on.
        for names in self._layers(row, column, len(cells)) if self._regions and self._look else ():
            backdrop = _agreed(
                {shaded(self._regions[name], backdrop) for name in names if name in self._regions}, backdrop
            )
        # Scripts also put it in a second or nested tcPr, or outside any, where programs differ on its effect.
        if cell.find(W + "shd") is not None:
            return None
        own = (
            one for one in cell.iterfind(f"{W}tcPr//{W}shd") if next(one.iterancestors(W + "tcPrChange"), None) is None
        )
        return _agreed({shaded(shading, backdrop) for shading in own}, backdrop)

    def _take(self, properties: Element | None) -> None:
        self._backdrop = self._styles.shaded(stated(properties).get(W + "shd"), self._backdrop)
        for direction, name in (("Horz", "tblStyleRowBandSize"), ("Vert", "tblStyleColBandSize")):
            self._bands[direction] = max(integer(value(properties, name), self._bands[direction]), 1)

    def _layers(self, row: int, column: int, width: int) -> list[list[str]]:
        """The cell's regions, from the bottom up. Programs differ on the order within a layer."""
        look = self._look
        top, left = self._heads * look["firstRow"], int(look["firstColumn"])
        rows = ["firstRow"] if row < top else ["lastRow"] * (look["lastRow"] and row == len(self._rows) - 1)
        columns = ["firstCol"] if column < left else ["lastCol"] * (look["lastColumn"] and column == width - 1)
        bands = [
            f"band{index // self._bands[direction] % 2 + 1}{direction}"
            for direction, index, is_off in (
                ("Horz", row - top, rows or look["noHBand"]),
                ("Vert", column - left, columns or look["noVBand"]),
            )
            if not is_off
        ]
        corners = [f"{_CORNERS[one]}{_CORNERS[other]}Cell" for one in rows for other in columns]
        return [["wholeTable"], bands, rows + columns, corners]


def _look(look: Element) -> dict[str, bool]:
    bits = int(digits, 16) if re.fullmatch(r"[\da-fA-F]{1,4}", digits := look.get(VAL, "")) else 0
    return {name: is_true(look.get(W + name, str(int(bool(bits & bit))))) for name, bit in _LOOKS.items()}


def _agreed(colours: set[Colour], otherwise: Colour) -> Colour:
    return otherwise if not colours else colours.pop() if len(colours) == 1 else None
