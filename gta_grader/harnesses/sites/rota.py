"""Who may use a site when: tasks that only read share it, and one that may change it has it alone."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from gta_grader.suites.webarena.sites import Site

Reset = Callable[[list[Site]], Awaitable[None]]


class _Queue:
    """For one site, or for those that one command resets. First come, first served, so that no task starves."""

    def __init__(self) -> None:
        # None until this job has reset or changed it.
        self.is_changed: bool | None = None
        self._door = asyncio.Lock()
        self._users = 0
        self._is_empty = asyncio.Event()
        self._is_empty.set()

    @asynccontextmanager
    async def use(self, sites: list[Site], reset: Reset, *, alone: bool) -> AsyncIterator[bool]:
        """Gives whether it is left as an earlier task changed it."""
        async with AsyncExitStack() as door:
            await door.enter_async_context(self._door)
            if alone or self._needs_reset(sites):
                await self._is_empty.wait()
            if self._needs_reset(sites):
                await reset(sites)
                self.is_changed = False
            if not alone:
                await door.aclose()
            self._users += 1
            self._is_empty.clear()
            try:
                yield bool(self.is_changed)
            finally:
                self.is_changed = alone or self.is_changed
                self._users -= 1
                if not self._users:
                    self._is_empty.set()

    def _needs_reset(self, sites: list[Site]) -> bool:
        return bool(sites[0].reset) and self.is_changed is not False


class Rota:
    def __init__(self, reset: Reset) -> None:
        self._reset = reset
        self._queues: defaultdict[str, _Queue] = defaultdict(_Queue)

    @asynccontextmanager
    async def hold(self, sites: Sequence[Site], *, alone: bool) -> AsyncIterator[list[str]]:
        """Resets what needs it. Gives the names of the sites that may have been changed and cannot be reset."""
        async with AsyncExitStack() as stack:
            not_reset = []
            for key in sorted(set(map(_key, sites))):  # In one order, so that two tasks cannot wait for each other.
                group = [site for site in sites if _key(site) == key]
                if await stack.enter_async_context(self._queues[key].use(group, self._reset, alone=alone)):
                    not_reset += [site.name for site in group]
            yield not_reset

    def note_change(self, site: Site) -> None:
        self._queues[_key(site)].is_changed = True


def _key(site: Site) -> str:
    return site.reset or site.url
