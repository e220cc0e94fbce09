"""Sets a copy of a workbook up so that each sheet prints on one page, with the values that we computed."""

from lxml import etree

from gta_grader.evidence.document import column_letters
from gta_grader.evidence.readers.office.package import Element, attribute, integer, local_name
from gta_grader.evidence.readers.office.references import Area, area_of
from gta_grader.evidence.readers.office.sheets import Book, Sheet, Value

# As much as stays legible in one picture.
_ROWS, _COLUMNS = 70, 26
# Charts draw on the rows below what is printed, so this many are kept.
_KEPT_ROWS = 20_000
_EMU_A_ROW, _EMU_A_CHARACTER, _USUAL_WIDTH = 190_500, 66_675, 9


def print_layout(book: Book) -> tuple[dict[str, bytes], list[str]]:
    """The parts to replace, and a name for each page that will be printed."""
    parts, places = {}, []
    names = book.root.find("{*}definedNames")
    names = _child(book.root, "definedNames") if names is None else names
    names[:] = [name for name in names if name.get("name") not in ("_xlnm.Print_Area", "_xlnm.Print_Titles")]
    for index, sheet in enumerate(book.sheets):
        window = _window(book, sheet) if sheet.is_visible else None
        if local_name(sheet.frame) != "worksheet":
            places += [sheet.name] * sheet.is_visible
            continue
        parts[sheet.part] = _rewritten(book, sheet, window)
        if window:
            left, right = column_letters(window.left - 1), column_letters(window.right - 1)
            area = _child(names, "definedName", name="_xlnm.Print_Area", localSheetId=str(index))
            area.text = "'{}'!${}${}:${}${}".format(
                sheet.name.replace("'", "''"), left, window.top, right, window.bottom
            )
            places.append(f"{sheet.name}!{left}{window.top}:{right}{window.bottom}")
    return parts | {book.package.main: etree.tostring(book.root)}, places


def _window(book: Book, sheet: Sheet) -> Area | None:
    """The first cells and the drawings, or only the drawings if they lie far from those."""
    anchors = [anchor for part in book.package.related(sheet.part, "drawing") for anchor in book.package.xml(part)]
    areas = [_covered(anchor, sheet) for anchor in anchors]
    number, cells = next(sheet.rows(), (0, {}))
    if cells and all(area.top < number + 2 * _ROWS for area in areas):
        top, left = number if number > _ROWS else 1, min(cells) if min(cells) > _COLUMNS else 1
        merged = (area_of(merge.get("ref", "")) for merge in sheet.frame.iterfind("{*}mergeCells/*"))
        # Text in the last column may run on into the next ones.
        right = max([sheet.last_column + 1, *(area.right for area in merged if area)])
        bottom = max([sheet.last_row, *sheet.results])
        areas.append(Area(top, left, min(bottom, top + _ROWS - 1), min(right, left + _COLUMNS - 1, 16_384)))
    if not areas:
        return None
    tops, lefts, bottoms, rights = zip(*areas, strict=True)
    return Area(min(tops), min(lefts), max(bottoms), max(rights))


def _covered(anchor: Element, sheet: Sheet) -> Area:
    top, left = (integer(anchor.findtext(f".//{{*}}from/{{*}}{side}")) + 1 for side in ("row", "col"))
    if (end := anchor.find(".//{*}to")) is not None:
        return Area(top, left, integer(end.findtext("{*}row")) + 1, integer(end.findtext("{*}col")) + 1)
    width, height = (
        integer(attribute(anchor, "{*}ext", "c" + side)) + integer(attribute(anchor, "{*}pos", side)) for side in "xy"
    )
    columns, right = sheet.frame.findall("{*}cols/{*}col"), left
    while width > 0 and right < left + 4 * _COLUMNS:
        sizes = (col.get("width") for col in columns if integer(col.get("min")) <= right <= integer(col.get("max")))
        width, right = width - integer(next(sizes, None), _USUAL_WIDTH) * _EMU_A_CHARACTER, right + 1
    return Area(top, left, top + height // _EMU_A_ROW + 2, right)


def _rewritten(book: Book, sheet: Sheet, window: Area | None) -> bytes:
    rows, number = [], 0
    for row in book.package.stream(sheet.part, "row"):
        number = integer(row.get("r"), number + 1)
        if (parent := row.getparent()) is None or number > max(_KEPT_ROWS, window.bottom if window else 0):
            break
        if local_name(parent) == "sheetData":
            for cell in row if number in sheet.results else ():
                if (area := area_of(cell.get("r", ""))) and area.left in sheet.results[number]:
                    _write(cell, sheet.results[number][area.left])
            rows.append(etree.tostring(row, with_tail=False))
    frame = sheet.frame
    replaced = ("sheetPr", "pageSetup", "pageMargins", "printOptions", "rowBreaks", "colBreaks")
    frame[:] = [child for child in frame if local_name(child) not in replaced]
    frame.insert(0, properties := _child(frame, "sheetPr"))
    _child(properties, "pageSetUpPr", fitToPage="1")
    _child(frame, "printOptions", headings="1", gridLines=attribute(frame, "*/{*}sheetView", "showGridLines") or "1")
    _child(frame, "pageMargins", **dict.fromkeys(("left", "right", "top", "bottom", "header", "footer"), "0.3"))
    is_tall = window is not None and window.bottom - window.top > 4 * (window.right - window.left + 1)
    _child(frame, "pageSetup", paperSize="9", orientation="portrait" if is_tall else "landscape")
    for data in frame.iterchildren("{*}sheetData"):
        data[:], data.text = [], "\ufdd0"  # No text may hold this character, so it marks the place of the rows.
    return etree.tostring(frame, encoding="utf-8").replace("\ufdd0".encode(), b"".join(rows), 1)


def _write(cell: Element, value: Value) -> None:
    cell[:] = []
    if isinstance(value, float | bool):
        cell.set("t", "b" if isinstance(value, bool) else "n")
        _child(cell, "v").text = str(value + 0)
    else:
        cell.set("t", "inlineStr")
        _child(_child(cell, "is"), "t").text = "".join(filter(str.isprintable, str(value or "")))


def _child(parent: Element, tag: str, **attributes: str) -> Element:
    return etree.SubElement(parent, str(parent.tag).removesuffix(local_name(parent)) + tag, attributes)
