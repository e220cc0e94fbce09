import asyncio
from contextlib import suppress

from gta_grader.runtime.chat_errors import RateLimited
from gta_grader.runtime.throttle import Throttle


async def wave(throttle, count, *, limited=False):
    """How many were in flight as each request began."""
    in_flight, seen = set(), []

    async def request(number):
        with suppress(RateLimited):
            async with throttle.slot():
                in_flight.add(number)
                seen.append(len(in_flight))
                await asyncio.sleep(0.001)
                in_flight.remove(number)
                if limited:
                    raise RateLimited("429")

    await asyncio.gather(*map(request, range(count)))
    return seen


def test_a_burst_of_rate_limits_halves_the_cap_once_and_it_recovers():
    async def scenario():
        throttle = Throttle(8)
        assert max(await wave(throttle, 8, limited=True)) == 8
        seen = await wave(throttle, 100)
        assert (max(seen[:6]), max(seen)) == (4, 8)

    asyncio.run(scenario())
