"""Lets each person's calls reach their own served twin."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from crosspoll_common.resources import Resources
from crosspoll_events.envelope import Origin
from crosspoll_events.subjects import event_filter
from crosspoll_events.training import TwinServed, twin_model
from crosspoll_events.twin import InferenceEnded, ModelsHealth, ModelsToCheck
from crosspoll_llm import Providers
from crosspoll_predictor.twin.state import Inference
from crosspoll_predictor.twin.worker import TwinWorker


class PersonalWorker:
    def __init__(self, resources: Resources, providers: Providers) -> None:
        self._log, self._secrets, self._providers = resources.log, resources.secrets, providers

    async def infer(self, user: str, origin: Origin, job: Inference) -> InferenceEnded:
        async with self._providers_of(user, job.request.chain) as providers:
            return await TwinWorker(self._log, providers).infer(user, origin, job)

    async def check(self, wanted: ModelsToCheck) -> ModelsHealth:
        async with self._providers_of(wanted.user, wanted.chain) as providers:
            return await TwinWorker(self._log, providers).check(wanted)

    @asynccontextmanager
    async def _providers_of(self, user: str, chain: Sequence[str]) -> AsyncIterator[Providers]:
        served = await self._last_served(user) if user else None
        if not (
            served
            and twin_model(served.adapter) in chain
            and self._secrets.fits(served.sealed_token, user)
        ):
            yield self._providers
            return
        token = self._secrets.open(served.sealed_token, user)
        async with self._providers.with_twin(served.url, token) as personal:
            yield personal

    async def _last_served(self, user: str) -> TwinServed | None:
        record = await self._log.last(event_filter(user=user, type_name=TwinServed.name))
        return data if record and isinstance(data := record.event().data, TwinServed) else None
