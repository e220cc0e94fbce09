"""Data as hidden elements of the page, which the script reads when it needs them."""

import zlib
from base64 import b64encode
from typing import BinaryIO

# Up to this size a page stays plain text, which can be searched with any tool.
_PLAIN_BYTES = 2_000_000


class Blocks:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    @property
    def size(self) -> int:
        return self._file.tell()

    def add(self, name: str, data: bytes, *, may_pack: bool = True, limit: float | None = None) -> bool:
        """`data` is JSON, or lines of it. Returns False, and adds nothing, if the page would outgrow `limit`."""
        if may_pack and self.size + len(data) > _PLAIN_BYTES:
            kind, content = b"zlib", b64encode(zlib.compress(data, level=1))
        else:  # Without these two signs, nothing in it is markup.
            kind, content = b"json", data.replace(b"<", b"\\u003c").replace(b"&", b"\\u0026")
        element = b'<div hidden id="%s" class="%s">%s</div>\n' % (name.encode(), kind, content)
        if limit is not None and self.size + len(element) > limit:
            return False
        self._file.write(element)
        return True
