"""What requests cost, and a budget that stops them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import NamedTuple

from gta_grader.runtime.chat_errors import Stopped


@dataclass(slots=True)
class Usage:
    requests: int = 0
    # Cached tokens are part of the input tokens.
    input_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0

    def add(self, other: "Usage") -> None:
        self.requests += other.requests
        self.input_tokens += other.input_tokens
        self.cached_tokens += other.cached_tokens
        self.cache_write_tokens += other.cache_write_tokens
        self.output_tokens += other.output_tokens


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float


class Meter:
    """One model's usage. `cost` is None when its price is not known."""

    def __init__(self, model: str, price: Price | None) -> None:
        self._model, self._price = model, price
        self.usage = Usage()
        self.cost: float | None = None if price is None and self._listed_cost(Usage()) is None else 0.0

    def cost_of(self, usage: Usage) -> float:
        if self._price:
            return (usage.input_tokens * self._price.input + usage.output_tokens * self._price.output) / 1e6
        return 0.0 if self.cost is None else self._listed_cost(usage) or 0.0

    def record(self, usage: Usage) -> float:
        self.usage.add(usage)
        cost = self.cost_of(usage)
        if self.cost is not None:
            self.cost += cost
        return cost

    def _listed_cost(self, usage: Usage) -> float | None:
        import genai_prices

        tokens = genai_prices.Usage(
            input_tokens=max(usage.input_tokens, usage.cached_tokens + usage.cache_write_tokens),
            cache_read_tokens=usage.cached_tokens,
            cache_write_tokens=usage.cache_write_tokens,
            output_tokens=usage.output_tokens,
        )
        try:
            # Routers put the maker before the name: "openai/gpt-5.2".
            return float(genai_prices.calc_price(tokens, model_ref=self._model.rpartition("/")[2]).total_price)
        except LookupError:
            return None


class Budget:
    """Shared by all the models of a job. A request starts only if its estimate fits beside those in flight."""

    def __init__(self, limit: float | None = None) -> None:
        self.limit = limit
        self._spent = 0.0
        self._held: list[float] = []
        self._worst_overrun = 0.0
        self._settled = asyncio.Condition()

    def spend(self, cost: float, estimate: float) -> None:
        self._spent += cost
        if estimate:
            self._worst_overrun = max(self._worst_overrun, cost / estimate, 1)

    @asynccontextmanager
    async def hold(self, estimate: float) -> AsyncIterator[None]:
        if self.limit is None:
            yield
            return
        async with self._settled:
            await self._settled.wait_for(lambda: not self._held or self._fits(estimate))
            if not self._held and not self._fits(estimate):
                remedy = "run again to go on" if self._spent else f"one request needs about ${estimate:.2g}"
                raise Stopped(f"the budget of ${self.limit:g} allows no more requests; {remedy}")
            self._held.append(estimate)
        try:
            yield
        finally:
            async with self._settled:
                self._held.remove(estimate)
                self._settled.notify_all()

    def _fits(self, estimate: float) -> bool:
        # A model that reasons can cost many times the estimate, so the first request goes alone to find out.
        if self._held and estimate and not self._worst_overrun:
            return False
        return self._spent + (sum(self._held) + estimate) * max(self._worst_overrun, 1) <= (self.limit or 0)
