"""What the functions of the Python API share."""

import asyncio
import os
import sys
from collections.abc import Coroutine, Iterable
from pathlib import Path
from typing import Any, TypeVar

PathLike = str | os.PathLike[str]
Result = TypeVar("Result")


def as_paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(one).expanduser() for one in ([given] if isinstance(given, str | os.PathLike) else given)]


def is_watched() -> bool:
    """Whether a progress bar would reach a person: at a terminal or in a notebook."""
    return "ipykernel" in sys.modules or sys.stderr.isatty()


def run_to_end(job: Coroutine[Any, Any, Result]) -> Result:
    """Like asyncio.run, but also in a notebook, whose own loop is already running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _run_in_thread(job)
    return asyncio.run(job)


def _run_in_thread(job: Coroutine[Any, Any, Result]) -> Result:
    from concurrent.futures import ThreadPoolExecutor
    from contextlib import closing

    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(job)
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:  # An interrupted cell must not go on spending.
            loop.call_soon_threadsafe(task.cancel)
