"""Data as elements of the page. A browser passes over them, and the script reads each when it is needed."""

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
            media_type, content = "application/zlib", b64encode(zlib.compress(data, level=1))
        else:  # With no "<", nothing in it can end the element.
            media_type, content = "application/json", data.replace(b"<", b"\\u003c")
        element = b'<script id="%s" type="%s">%s</script>\n' % (name.encode(), media_type.encode(), content)
        if limit is not None and self.size + len(element) > limit:
            return False
        self._file.write(element)
        return True
