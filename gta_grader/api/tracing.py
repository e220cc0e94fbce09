"""`trace`: an agent's log as tool calls."""

from pathlib import Path

from gta_grader.api.common import PathLike
from gta_grader.model.trace import Trace
from gta_grader.runtime.secrets import remember_keys
from gta_grader.traces.reading import read_trace


def trace(file: PathLike, *, part: str | None = None) -> Trace:
    """Reads a trace in any known format, with keys removed. `part` names one run in a file that holds several."""
    remember_keys()
    return read_trace(Path(file).expanduser(), part)
