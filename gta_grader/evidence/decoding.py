"""Bytes to text, for every file that people save: rubrics, CSV files, final messages and deliverables."""

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030")


def decode(data: bytes) -> str:
    """The text, with line ends as newlines."""
    # ASCII leaves nothing to decide, and chardet's models take 27 MB.
    encoding = "ascii" if data.isascii() and b"\0" not in data else _encoding_of(data)
    return data.decode(encoding, errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(data: bytes) -> str:
    import chardet

    return chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"] or "utf-8"
