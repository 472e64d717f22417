"""One try of one model: reserve, ask, settle, read."""

import asyncio
import math
import time
from dataclasses import dataclass, replace

import structlog

from crosspoll_common.failures import describe
from crosspoll_events.predictions import Cost
from crosspoll_events.spending import ModelAttempt
from crosspoll_llm import metrics
from crosspoll_llm.adapters import Adapter, Question, Reply
from crosspoll_llm.contract import OverBudget, Prompt, Purse, T
from crosspoll_llm.extraction import extract
from crosspoll_llm.failure import Failure
from crosspoll_llm.names import ModelName
from crosspoll_llm.prices import FREE, Price, charge, dearest_rates, most_tokens

SETTLE_SECONDS = 10

log = structlog.get_logger()


@dataclass(frozen=True)
class ReadyModel:
    """A model whose address, key and price are known."""

    name: ModelName
    hosted: bool
    price: Price
    adapter: Adapter
    timeout_seconds: float

    async def attempt(
        self, prompt: Prompt, output: type[T], purse: Purse
    ) -> tuple[T | None, ModelAttempt]:
        """Raises `Failure` only if the model was not asked."""
        schema = self.adapter.schema(output)
        most = most_tokens(prompt, schema)
        rates = dearest_rates(self.price, most)
        worst_case = charge(rates, most)
        reservation = await self._reserve(purse, worst_case)

        started = time.monotonic()
        question = Question(self.name.id, _encodable(prompt), schema, self.hosted, rates)
        reply, cost = await self._ask(question, worst_case)
        milliseconds = math.ceil((time.monotonic() - started) * 1_000)
        if reservation is not None:
            await _settle(purse, reservation, cost.micro_usd)

        value, repairs, failure = _read(reply, output)
        return value, ModelAttempt(
            model=str(self.name),
            hosted=self.hosted,
            outcome=failure.outcome if failure else "ok",
            detail=failure.detail if failure else "",
            repairs=repairs,
            cost=cost,
            milliseconds=milliseconds,
        )

    async def _reserve(self, purse: Purse, micro_usd: int) -> str | None:
        if self.price == FREE and not self.hosted:
            return None
        try:
            return await purse.reserve(micro_usd)
        except OverBudget as refused:
            raise Failure("over_budget", refused.explanation) from None

    async def _ask(self, question: Question, worst_case: int) -> tuple[Reply, Cost]:
        unknown = Cost(micro_usd=worst_case)
        try:
            async with asyncio.timeout(self.timeout_seconds):
                reply = await self.adapter.ask(question)
        except TimeoutError:
            detail = f"No answer came within {self.timeout_seconds:g} seconds."
            return Reply("", None, Failure("timeout", detail)), unknown
        except Failure as failure:
            return Reply("", None, failure), unknown if failure.maybe_billed else Cost()
        # No prompt is empty: a server that reports no input has not counted.
        if not (usage := reply.usage) or not usage.input_tokens:
            return reply, unknown
        return reply, Cost(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            micro_usd=charge(self.price, usage),
        )


def _encodable(prompt: Prompt) -> Prompt:
    """Text that was cut in the middle of an emoji can hold half a surrogate pair."""
    system, user = (text.encode(errors="replace").decode() for text in (prompt.system, prompt.user))
    return replace(prompt, system=system, user=user)


async def _settle(purse: Purse, reservation: str, micro_usd: int) -> None:
    try:
        async with asyncio.timeout(SETTLE_SECONDS):
            await purse.settle(reservation, micro_usd)
    except Exception as error:
        # The answer is paid for, and the budget errs on the safe side.
        metrics.UNSETTLED.inc()
        log.warning("reservation left unsettled", reservation=reservation, error=describe(error))


def _read(reply: Reply, output: type[T]) -> tuple[T | None, tuple[str, ...], Failure | None]:
    if reply.failure:
        return None, (), reply.failure
    try:
        return *extract(reply.text, output), None
    except Failure as failure:
        return None, (), failure
