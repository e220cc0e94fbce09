"""Locks in OUT. A worker that is given up for lost, or whose job was killed, may still be at work there."""

import asyncio
import socket
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from itertools import count
from pathlib import Path

_POLL_SECONDS = 0.1
_QUIET_POLLS = 30
_WORKERS = ".state/.workers"


@asynccontextmanager
async def holding(path: Path, on_long_wait: Callable[[], None] = lambda: None) -> AsyncIterator[None]:
    """The system frees it when its holder dies."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, blocking=False)
    for polls in count():
        try:
            lock.acquire()
            break
        except Timeout:
            if polls == _QUIET_POLLS:
                on_long_wait()
            await asyncio.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


def as_a_worker(out: Path) -> AbstractAsyncContextManager[None]:
    return holding(out / _WORKERS / f"{socket.gethostname()}.{uuid.uuid4().hex}")


async def outwait_workers(out: Path, tell: Callable[[str], None]) -> None:
    for path in sorted((out / _WORKERS).glob("*")):
        note = f"waiting for a worker on {path.stem} to leave the last job in {out}; end it if it hangs"
        async with holding(path, partial(tell, note)):
            path.unlink(missing_ok=True)
