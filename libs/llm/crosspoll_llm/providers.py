"""The fallback chain."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing, asynccontextmanager
from copy import copy
from typing import Self

import structlog

from crosspoll_events.spending import ModelAttempt
from crosspoll_llm import adapters, metrics
from crosspoll_llm.attempt import ReadyModel
from crosspoll_llm.contract import Completion, ModelCheck, Prompt, Purse, T
from crosspoll_llm.endpoints import Endpoint, endpoint_for, is_hosted
from crosspoll_llm.failure import Failure
from crosspoll_llm.names import Provider, parse_name
from crosspoll_llm.prices import FREE, price_of
from crosspoll_llm.settings import ProviderSettings

logger = structlog.get_logger()

CHECK_SECONDS = 8


class Providers:
    """Loads nothing and sends nothing until a chain names a model."""

    def __init__(self, settings: ProviderSettings | None = None) -> None:
        self._settings = settings or ProviderSettings.from_environment()
        self._adapters: dict[Provider, adapters.Adapter] = {}
        self._loading = asyncio.Lock()
        self._twin: adapters.Adapter | None = None

    @asynccontextmanager
    async def with_twin(self, url: str, token: str) -> AsyncIterator[Self]:
        """A copy for one person, in which `twin:ID` is their own server and nobody else's."""
        endpoint, personal = Endpoint("twin", url, hosted=False, key=token), copy(self)
        personal._twin = await asyncio.to_thread(adapters.load, endpoint, self._settings)
        async with aclosing(personal._twin):
            yield personal

    @property
    def timeout_seconds(self) -> float:
        """Of one attempt."""
        return self._settings.crosspoll_model_timeout

    def is_hosted(self, name: str) -> bool:
        """Whether a prompt would leave the operator's machines. If in doubt, it would."""
        try:
            model = parse_name(name)
            return model.provider != "twin" and is_hosted(
                model, endpoint_for(model.provider, self._settings)
            )
        except Failure:
            return True

    def full_name(self, name: str) -> str:
        """As an attempt gives it."""
        return _labels(name)[1]

    async def complete(
        self,
        chain: Sequence[str],
        prompt_for: Callable[[bool], Prompt | None],
        output: type[T],
        purse: Purse,
    ) -> Completion[T]:
        """Try each model in turn until one gives a valid `output`.

        `prompt_for(hosted)` returns None to pass a model over. A model's failure is an attempt
        with an outcome; a purse that cannot be asked raises.
        """
        attempts: list[ModelAttempt] = []
        for name in chain:
            hosted = self.is_hosted(name)
            if (prompt := prompt_for(hosted)) is None:
                continue
            provider, full_name = _labels(name)
            try:
                model = await self._ready(name)
                value, attempt = await model.attempt(prompt, output, purse)
            except Failure as failure:
                value = None
                attempt = ModelAttempt(
                    model=full_name, hosted=hosted, outcome=failure.outcome, detail=failure.detail
                )
            metrics.count(provider, attempt)
            if value is None:
                logger.info("a model gave no answer", provider=provider, outcome=attempt.outcome)
            elif attempts:
                logger.info("a fallback model answered", provider=provider, after=len(attempts))
            attempts.append(attempt)
            if value is not None:
                return Completion(value, tuple(attempts))
        return Completion(None, tuple(attempts))

    async def check(self, chain: Sequence[str]) -> list[ModelCheck]:
        """What would stop each model from answering. It costs nothing, and sends no prompt."""
        problems = await asyncio.gather(*map(self._problem, chain))
        return [
            ModelCheck(_labels(name)[1], self.is_hosted(name), problem)
            for name, problem in zip(chain, problems, strict=True)
        ]

    async def aclose(self) -> None:
        while self._adapters:
            await self._adapters.popitem()[1].aclose()

    async def _problem(self, name: str) -> str | None:
        seconds = min(CHECK_SECONDS, self.timeout_seconds)
        try:
            model = await self._ready(name)
            async with asyncio.timeout(seconds):
                await model.adapter.check(model.name.id)
        except TimeoutError:
            return f"The server did not answer within {seconds:g} seconds."
        except Failure as failure:
            return failure.detail
        return None

    async def _ready(self, name: str) -> ReadyModel:
        settings, model = self._settings, parse_name(name)
        if model.provider == "twin" and self._twin:
            return ReadyModel(model, False, FREE, self._twin, self.timeout_seconds)
        endpoint = endpoint_for(model.provider, settings)
        hosted = is_hosted(model, endpoint)
        # The price list is slow to import, and would stall every other task.
        price = await asyncio.to_thread(price_of, model, hosted, settings.crosspoll_model_prices)
        if model.provider not in self._adapters:
            async with self._loading:
                if model.provider not in self._adapters:
                    adapter = await asyncio.to_thread(adapters.load, endpoint, settings)
                    self._adapters[model.provider] = adapter
        adapter = self._adapters[model.provider]
        return ReadyModel(model, hosted, price, adapter, self.timeout_seconds)


def _labels(name: str) -> tuple[str, str]:
    """The provider and the full name, even for a name that is not valid."""
    try:
        model = parse_name(name)
    except Failure:
        return "unknown", name
    return model.provider, str(model)
