"""Why a trace cannot be read."""


class UnreadableTrace(Exception):
    """The cause, and the line if one is at fault. Whoever opened the file adds its name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line
