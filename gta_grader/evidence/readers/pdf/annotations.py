"""Form fields, comments and links."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from gta_grader.evidence.readers.pdf.runs import Box, Run

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_FIELD_POINTS = 10


@dataclass(slots=True)
class Annotations:
    fields: list[Run] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    field_count: int = 0

    def among(self, runs: list[Run]) -> list[Run]:
        """The page's runs, with each field's value beside the label on its line."""
        beside: dict[int, list[Run]] = {}
        for value in sorted(self.fields, key=lambda value: value.start):
            level = [index for index, run in enumerate(runs) if value.box.bottom <= run.baseline <= value.box.top]
            before = [index for index in level if runs[index].start < value.start]
            if level:
                label = max(before, key=lambda index: runs[index].start) if before else level[0]
                value.baseline, slot = runs[label].baseline, label + bool(before)
            else:
                above = (index + 1 for index, run in enumerate(runs) if run.baseline > value.baseline)
                slot = max(above, default=0)
            beside.setdefault(slot, []).append(value)
        return [run for slot in range(len(runs) + 1) for run in (*beside.get(slot, ()), *runs[slot : slot + 1])]


def annotations_of(page: pdfium.PdfPage, page_box: Box) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype, edges = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, edges)
        (left, right), (bottom, top) = sorted((edges.left, edges.right)), sorted((edges.bottom, edges.top))
        box = Box(left, bottom, right, top)
        shown = not raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN and page_box.holds_centre_of(box)
        if subtype == raw.FPDF_ANNOT_LINK:
            found.links += filter(None, [_link_target(page.pdf, annotation)])
        elif subtype == raw.FPDF_ANNOT_WIDGET:
            value = _field_value(page.pdf, annotation)
            found.field_count += 1
            if value and shown and min(right - left, top - bottom) > 2:
                found.fields.append(Run(value, box, _FIELD_POINTS, left, right, (bottom + top) / 2))
            elif value:
                found.hidden.append(value)
        elif subtype != raw.FPDF_ANNOT_POPUP and (text := _text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")):
            (found.comments if shown else found.hidden).append(text)
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def _field_value(pdf: pdfium.PdfDocument, widget: Any) -> str:
    if not pdf.formenv:
        return _text(raw.FPDFAnnot_GetStringValue, widget, b"V")
    if raw.FPDFAnnot_GetFormFieldType(pdf.formenv, widget) in _TICKED:
        return "[x]" if raw.FPDFAnnot_IsChecked(pdf.formenv, widget) else "[ ]"
    return _text(raw.FPDFAnnot_GetFormFieldValue, pdf.formenv, widget)


def _link_target(pdf: pdfium.PdfDocument, link: Any) -> str:
    action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(link))
    target = ctypes.create_string_buffer(2_048)
    raw.FPDFAction_GetURIPath(pdf, action, target, len(target))
    return target.value.decode(errors="replace")


def _text(getter: Callable[..., int], *arguments: object) -> str:
    """PDFium gives a string's size when called with no buffer, and then fills one with UTF-16."""
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
