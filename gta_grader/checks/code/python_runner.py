"""Runs one of the author's tests inside the sandbox, where only the standard library is sure to be.

The result is printed after a seal that only this function holds, so that printing or exiting cannot pass a test.
"""

import json
import os
import runpy
import sys
import traceback
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_MESSAGE_SIZE = 400


def main() -> None:
    order = json.load(sys.stdin)
    results, write, encode, leave = os.dup(1), os.write, json.JSONEncoder().encode, os._exit
    os.dup2(2, 1)
    # Deliverables come last, so that none stands in for a library, unless it was asked for by that name.
    shadows = any(name.isidentifier() and find_spec(name) for name in order["modules"])
    sys.path.insert(0 if shadows else len(sys.path), str(Path.cwd()))
    sys.path.append(str(Path(order["file"]).absolute().parent))
    try:
        result = _credit(runpy.run_path(order["file"])[order["test"]]())
    except BaseException as fault:
        result = _blame(fault, order["file"])
    write(results, f"{order['seal']}{encode(result)}\n".encode())
    leave(0)


def _credit(returned: Any) -> tuple[float | None, str]:
    if returned is None:
        return 1, ""
    if isinstance(returned, str) or not hasattr(returned, "__float__") or not 0 <= float(returned) <= 1:
        return None, f"it returned {returned!r:.100}, not None, True, False or a number from 0 to 1"
    return float(returned), f"returned {returned}"


def _blame(fault: BaseException, file: str) -> tuple[float | None, str]:
    frames = traceback.extract_tb(fault.__traceback__)
    own = [frame for frame in frames if frame.filename == file]
    message = traceback.format_exception_only(fault)[-1].strip()[:_MESSAGE_SIZE]
    if own:
        message += f" at {file}:{own[-1].lineno}: {own[-1].line}"
    # Bad work can make a sound test raise almost anything, but it cannot leave one of the test's own names undefined.
    is_authors = isinstance(fault, NameError) and frames[-1].filename == file
    return None if is_authors else 0, message


if __name__ == "__main__":
    main()
