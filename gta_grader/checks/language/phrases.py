"""Finds words as a reader would: whatever their letter case, spacing, emphasis or typography."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

# Scripts that do not set words apart: Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese, and Korean's particles.
UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_VARIANTS = {
    **dict.fromkeys("‘’‚‛′ʼ´", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufe0f\ufeff", ""),
    **dict.fromkeys("\u2007\u2009\u202f", "\u00a0"),
    **{chr(0xFF01 + offset): chr(0x21 + offset) for offset in range(94) if offset != 11},  # Full-width forms.
    **{chr(0x2080 + digit): str(digit) for digit in range(10)},
    "，": ", ",
    "…": "...",
}
_VARIANT = re.compile(f"[{''.join(_VARIANTS)}]")
_EMPHASIS = {
    "*": re.compile(r"(\*\*\*?|\*(?<![\d*]\*))(?=[^\s*])([^*]{1,1000})(?<=\S)\1"),
    "_": re.compile(r"(_(?<!\w_)_?_?)(?=[^\s_])((?:[^_]|(?<=[^\W_])_(?=[^\W_])){1,1000}+)(?<=\S)\1(?!\w)"),
    "`": re.compile(r"(`+)()"),
    "\\": re.compile(r"(\\)([$*_#%])"),
}
_JOINT = re.compile(r"(\s*[,;|]\s*|(?<=\w) ?-+ ?(?=\w)|\s+)")
_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(?:,\d{3})+(?!\d)")
_NUMBER_BEFORE = re.compile(r"(?:\d[.,]|(?<![\w.)])\.|\d['\u00a0](?=\d{3}(?!\d)))\d")
# 412,900.00 is still 412,900.
_NUMBER_AFTER = re.compile(r"\d|(?![.,]00?(?![.,]?\d))[.,]\d|['\u00a0]\d{3}(?!\d)")
# As JSON writes them.
_ESCAPED_SPACES = ("\\n", "\\t")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match


def plain(text: str) -> str:
    """Without typographic variants and Markdown emphasis. Line ends and tabs stay, so that places can be found."""
    if not text.isascii():
        text = _VARIANT.sub(lambda variant: _VARIANTS[variant[0]], unicodedata.normalize("NFC", text))
    for mark in "**_`\\":  # Twice for italics within bold.
        if mark in text:
            text = _EMPHASIS[mark].sub(r"\2", text)
    return text


def fold(text: str) -> str:
    """One spelling for all that a reader takes as the same short text, such as a cell or a heading."""
    return " ".join(plain(text).casefold().split())


class Phrase:
    def __init__(self, text: str) -> None:
        self.text = fold(text)
        self._parts = _JOINT.split(self.text)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """Compiling takes far longer than a search, so it waits until plain searches cannot decide."""
        # Commas may stand for cell borders, unless all they do is group a number's digits.
        is_row = any(mark in _THOUSANDS.sub("", self.text) for mark in ",;|")
        parts = self._parts
        pieces = [_word(parts[0])]
        for before, joint, after in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
            pieces += [_joint(before[-1:], joint, after[:1], is_row), _word(after)]
        return re.compile("".join(pieces))

    def find(self, text: str) -> tuple[int, int] | None:
        """One of `spans`."""
        start = text.find(self.text)
        if start >= 0 and self._is_whole(text, start, end := start + len(self.text)):
            return start, end
        return next(self.spans(text), None)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Each place in plain, case-folded text where the phrase stands as whole words and numbers."""
        if not all(word in text for word in self._parts[::2] if word.isascii()):
            return
        offset = 0
        while found := self._pattern.search(text, offset):
            start, end = found.span()
            whole = self._is_whole(text, start, end)
            if whole:
                yield start, end
            offset = end if whole else start + 1

    def is_in(self, text: str) -> bool:
        return bool(self.find(plain(text).casefold()))

    def _is_whole(self, text: str, start: int, end: int) -> bool:
        return not self._joins_before(text, start) and not self._joins_after(text, end)

    def _joins_before(self, text: str, start: int) -> bool:
        if not start or text.endswith(_ESCAPED_SPACES, 0, start):
            return False
        first, before = self.text[0], text[start - 1]
        if first.isdecimal():
            in_spaced_number = re.match(r"\d{3} \d{3}", self.text) and re.match(r"\d ", text[start - 2 : start])
            longer = (_NUMBER_BEFORE.match(text, at) for at in (start - 2, start - 1) if at >= 0)
            return _in_word(before) or bool(in_spaced_number) or any(m and m.end() == start + 1 for m in longer)
        return _in_word(before) and (_in_word(first) or bool(re.match(r"[-.]\d", self.text)))

    def _joins_after(self, text: str, end: int) -> bool:
        if self.text[-1].isdecimal():  # A unit may follow: 12kg.
            return bool(_NUMBER_AFTER.match(text, end))
        return end < len(text) and _in_word(self.text[-1]) and _in_word(text[end])


def _in_word(character: str) -> bool:
    category = unicodedata.category(character)
    return (category[0] in "LM" or category == "Nd" or character == "_") and not _IS_UNSPACED(character)


def _word(word: str) -> str:
    if word.isascii():
        return re.escape(word)
    # A line may break anywhere in a script without spaces.
    gaps = [r"\s*" if _IS_UNSPACED(one) or _IS_UNSPACED(two) else "" for one, two in pairwise(word)]
    return "".join(re.escape(character) + gap for character, gap in zip(word, [*gaps, ""], strict=True))


def _joint(before: str, joint: str, after: str, is_row: bool) -> str:
    mark = joint.strip()
    if not mark:  # Bars part the cells of a Markdown table.
        return r"[\s|]*+" if any(map(_IS_UNSPACED, before + after)) else r"[\s|]++"
    if mark[0] == "-":
        return r"\s*+-++\s*+"
    literal = re.escape(mark)
    if not (joint == mark and before.isdecimal() and after.isdecimal()):
        literal = (r"\s*+" if before else "") + literal + (r"\s*+" if after else "")
    return rf"(?:{literal}|{' *+' if before else ' ?'}[\t|] *+)" if is_row else literal
