"""A cap on requests in flight that halves under a rate limit and creeps back."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gta_grader.runtime.chat_errors import RateLimited


class Throttle:
    def __init__(self, most: int) -> None:
        self.most = most
        self._limit = float(most)
        self._in_flight = 0
        self._last_cut = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        while self._in_flight >= int(self._limit):
            self._waiting.append(asyncio.get_running_loop().create_future())
            await self._waiting[-1]
        self._in_flight += 1
        started = time.monotonic()
        try:
            yield
            self._limit = min(self._limit + 1 / self._limit, self.most)
        except RateLimited:
            # Requests that were already under way at the last cut tell nothing new.
            if started > self._last_cut:
                self._limit, self._last_cut = max(self._limit / 2, 1), time.monotonic()
            raise
        finally:
            self._in_flight -= 1
            self._wake(int(self._limit) - self._in_flight)

    def _wake(self, count: int) -> None:
        while count > 0 and self._waiting:
            if not (waiter := self._waiting.popleft()).done():
                waiter.set_result(None)
                count -= 1
