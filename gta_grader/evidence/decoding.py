"""Bytes to text, for every file that people save: rubrics, CSV files, final messages and deliverables."""

import re
from contextlib import suppress

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030")
# Offered only for bytes that could spell a word in them: chardet takes a column of "Málaga" for Japanese.
_OTHER_SCRIPTS = ("cp932", "euc_jp", "cp949", "big5", "cp1251")
_OTHER_WORD = re.compile(rb"[\x81-\xfe]{3}|(?:[\x81-\xdf][\x40-\xfe]){2}")


def decode(data: bytes) -> str:
    """The text, with line ends as newlines."""
    text = _text(data)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _text(data: bytes) -> str:
    # Valid UTF-8 leaves nothing to decide, and chardet's models take 27 MB. Zeros may be UTF-16.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode().removeprefix("\ufeff")
    import chardet

    encodings = _ENCODINGS + (_OTHER_SCRIPTS if _OTHER_WORD.search(data) else ())
    found = chardet.detect(data, include_encodings=encodings, max_bytes=len(data), compat_names=False)
    return data.decode(found["encoding"] or "utf-8", errors="replace")
