"""One Word paragraph as a line of text, with tracked changes accepted."""

import re
from dataclasses import dataclass, field

from gta_grader.evidence.contrast import Colour
from gta_grader.evidence.readers.office.equations import linear
from gta_grader.evidence.readers.office.package import Element, M, R, W, integer, local_name
from gta_grader.evidence.readers.office.word_styles import VAL, Format, Styles, is_on, stated, value

DELETED = (W + "del", W + "moveFrom")
_CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_TEXTS = (W + "t", W + "delText")
_DRAWINGS = (W + "drawing", W + "pict", W + "object")
_REFERENCES = (W + "footnoteReference", W + "endnoteReference", W + "commentReference")
_SKIPPED = (W + "pPr", W + "rPr", W + "sdtPr", W + "rt")
_WINGDINGS = {0x6F: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☑", 0xFC: "✓", 0xFB: "✗"}
_SYMBOL = {0xA3: "≤", 0xB3: "≥", 0xB0: "°", 0xB1: "±", 0xB4: "×", 0xB7: "•", 0xAE: "→", 0x6D: "μ", 0x44: "Δ"}
_SYMBOL |= {0x61: "α", 0x62: "β", 0x70: "π", 0x73: "σ", 0x53: "Σ", 0xB9: "≠", 0xBB: "≈"}


@dataclass
class Line:
    styles: Styles
    paragraph: Format
    backdrop: Colour
    text: str = ""
    hidden: str = ""
    # Each with whether it is seen.
    drawings: list[tuple[Element, bool]] = field(default_factory=list)
    # A footnote, endnote or comment: its kind, its id and the words before its mark.
    references: list[tuple[str, str, str]] = field(default_factory=list)
    # The words of a link, and its id or address.
    links: list[tuple[str, str]] = field(default_factory=list)

    def read(self, parent: Element, seen: bool) -> None:
        for child in parent:
            if child.tag == W + "r":
                self._run(child, seen)
            elif child.tag in (M + "oMath", M + "oMathPara"):
                self._add(linear(child), seen)
            elif child.tag not in _SKIPPED:
                start = len(self.text)
                self.read(child, seen and child.tag not in DELETED)
                if child.tag == W + "hyperlink" and self.text[start:]:
                    self.links.append((self.text[start:], child.get(R + "id", "")))

    def _run(self, run: Element, seen: bool) -> None:
        formatting = self.styles.run(run.find(W + "rPr"), self.paragraph)
        present = seen and not is_on(formatting, "vanish")
        self._pieces(run, present, present and not self.styles.conceals(formatting, self.backdrop))

    def _pieces(self, parent: Element, present: bool, legible: bool) -> None:
        for piece in parent:
            if piece.tag in _TEXTS:
                self._add(piece.text or "", legible, present)
            elif piece.tag in _CHARACTERS:
                self._add(_CHARACTERS[str(piece.tag)], legible, present)
            elif piece.tag in _DRAWINGS:
                self.drawings.append((piece, present))
            elif piece.tag in _REFERENCES and present:
                kind = local_name(piece).removesuffix("Reference")
                self.references.append((kind, piece.get(W + "id", ""), self.text[-40:]))
            elif piece.tag == W + "instrText" and present:
                self.links += [("", address) for address in re.findall(r'HYPERLINK\s+"([^"]+)"', piece.text or "")]
            elif piece.tag in (W + "sym", W + "ffData"):
                self._add(_symbol(piece) if piece.tag == W + "sym" else _form_value(piece), legible)
            elif piece.tag not in _SKIPPED:
                self._pieces(piece, present, legible)

    def _add(self, text: str, seen: bool, takes_room: bool = False) -> None:
        if seen:
            self.text += text
            if self.hidden and not self.hidden.endswith("\n") and text.strip():
                self.hidden += "\n"
        else:
            self.hidden += text
            # White text still parts the words on its two sides.
            if takes_room and not self.text.endswith(" "):
                self.text += " "


def _symbol(symbol: Element) -> str:
    code = symbol.get(W + "char", "")
    if not re.fullmatch(r"[\da-fA-F]{2,4}", code):
        return ""
    number = int(code, 16)
    if 0xFF < number < 0xD800:
        return chr(number)
    return {"Wingdings": _WINGDINGS, "Symbol": _SYMBOL}.get(symbol.get(W + "font", ""), {}).get(number & 0xFF, "")


def _form_value(form: Element) -> str:
    """Of a check box or a drop-down list. A text field's value stands in the runs that follow it."""
    if (box := form.find(W + "checkBox")) is not None:
        state = stated(box)
        return "☒" if is_on(state, "checked" if W + "checked" in state else "default") else "☐"
    entries = [entry.get(VAL, "") for entry in form.iter(W + "listEntry")]
    choices = form.find(W + "ddList")
    chosen = integer(value(choices, "result") or value(choices, "default"))
    return entries[chosen] if 0 <= chosen < len(entries) else ""
