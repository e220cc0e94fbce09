"""The text and figures of a chart of any type."""

from collections.abc import Callable, Iterator
from itertools import groupby, zip_longest
from typing import TypeAlias

from gta_grader.evidence.document import Passage
from gta_grader.evidence.readers.office.number_formats import display
from gta_grader.evidence.readers.office.package import A, Element, integer, local_name, one_line

# The displayed cells of a reference such as Sales!B2:B9, or None if it cannot be followed.
CellLookup: TypeAlias = Callable[[str], list[str] | None]

NO_SERIES = "the chart has no series"
_CATEGORIES = ("cat", "xVal")
_VALUES = ("val", "yVal", "bubbleSize", "size")


def chart_passage(chart: Element, place: str, cells: CellLookup | None = None) -> Passage:
    """Titles, then a table with a column for each series. Without `cells`, figures are those stored in the chart."""
    titles = [_label(title, cells) for title in chart.iter("{*}title", "{*}dLbl")]
    lines = [title for title in titles if title]
    for categories, group in groupby(_series(chart, cells), key=lambda series: series[0]):
        columns = [["", *categories]] if categories else []
        columns += [column for _, column in group]
        lines += ["\t".join(row) for row in zip_longest(*columns, fillvalue="") if any(row)]
    types = [local_name(plot).removesuffix("Chart") for plot in chart.iterfind(".//{*}ser/..")]
    types += [series.get("layoutId", "") for series in chart.iter("{*}series")]
    notes = f"chart type: {', '.join(dict.fromkeys(types))}" if types else NO_SERIES
    return Passage("\n".join(lines), place, notes=notes)


def _series(chart: Element, cells: CellLookup | None) -> Iterator[tuple[list[str], list[str]]]:
    """Categories, and a column headed by the series' name."""
    # The newer types, such as waterfall and treemap, keep their data apart from their series.
    data = {block.get("id"): block for block in chart.iterfind("{*}chartData/{*}data")}
    for series in chart.iter("{*}ser", "{*}series"):
        reference = series.find("{*}dataId")
        holder = series if reference is None else data.get(reference.get("val"), series)
        parts = {part.get("type") or local_name(part): part for part in holder}
        categories = next((_points(parts[name], cells) for name in _CATEGORIES if name in parts), [])
        label = _label(series, cells)
        for name in _VALUES:
            if name in parts:
                yield categories, [label, *_points(parts[name], cells)]


def _label(holder: Element, cells: CellLookup | None) -> str:
    text = holder.find("{*}tx")
    if text is None:
        return ""
    written = " ".join("".join(run.text or "" for run in line.iter(A + "t")) for line in text.iter(A + "p"))
    return one_line(written or " ".join(_points(text, cells)) or text.findtext(".//{*}v") or "")


def _points(data: Element, cells: CellLookup | None) -> list[str]:
    reference = data.findtext(".//{*}f")
    if cells and reference and (current := cells(reference)) is not None:
        return current
    is_numeric = local_name(data) == "numDim" or next(data.iter("{*}numCache", "{*}numLit"), None) is not None
    code = data.findtext(".//{*}formatCode") or "General"
    points: dict[int, str] = {}
    for point in data.iter("{*}pt"):
        text, index = one_line(point.findtext("{*}v") or point.text or ""), integer(point.get("idx"))
        shown = _shown(text, point.get("formatCode") or code) if is_numeric else text
        # The levels of a category run from inner to outer.
        points[index] = f"{shown} {points.get(index, '')}".strip()
    # A missing point keeps its row, but a stray index adds no more than this.
    count = min(max(points, default=-1) + 1, len(points) + 1_000)
    return [points.get(index, "") for index in range(count)]


def _shown(text: str, code: str) -> str:
    try:
        return display(float(text), code)
    except (ValueError, ArithmeticError):
        return text
