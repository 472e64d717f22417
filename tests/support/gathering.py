"""The scheduler on real servers, with a knowledge store and packs that are played by the test."""

import asyncio
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace

from crosspoll_common.lookups import serve
from crosspoll_common.service import Service, Worker
from crosspoll_events.ingestion import InterestAdded, InterestOffered, InterestRefused
from crosspoll_events.knowledge import (
    HOLDINGS_SUBJECT,
    DocumentOffered,
    Holding,
    Holdings,
    HoldingsWanted,
)
from crosspoll_events.learning import LearningEnded
from crosspoll_events.packs import DETECT_SUBJECT, Domain, DomainWanted
from crosspoll_events.scheduling import LearningRequested
from crosspoll_events.subjects import event_filter
from crosspoll_learning_scheduler.ingestion.worker import Gatherer
from crosspoll_learning_scheduler.rules import RULES
from crosspoll_outside import Outside
from tests.support.models import FakeModels
from tests.support.predictions import settings
from tests.support.searches import FakeInternet
from tests.support.servers import logged, running, tell

USER = "ana"


class Gathering:
    def __init__(self, resources, internet, models, gatherer):
        self.resources, self.internet, self.models = resources, internet, models
        self.service = Service(RULES, worker=Worker(gatherer.run, 60))
        self.held, self.stale, self.offers = {}, [], []

    async def tell(self, *events):
        for event in events:
            await tell(self.resources, USER, event)

    async def choose(self, *, model=(), outside=(), **sections):
        research = {"model": model, "outside": outside}
        await self.tell(settings(research=research, learning={"enabled": False}, **sections))

    async def follow(self, url, *, trusted=True, **terms):
        secrets = self.resources.secrets
        offer = InterestOffered(
            interest_id=secrets.name(url),
            sealed_location=secrets.seal(url, USER),
            trusted=trusted,
            **terms,
        )
        return await self._answer(offer, InterestAdded, InterestRefused)

    async def run(self):
        """Afterwards `offers` are those that it made, and the store holds them."""
        return await self.ending(await tell(self.resources, USER, RUN))

    async def ending(self, after):
        ended = await self._next(after, LearningEnded)
        self.offers = []
        offered = event_filter(type_name=DocumentOffered.name)
        while record := await self.resources.log.next(offered, after):
            after, offer = record.sequence, record.event().data
            self.offers.append(offer)
            self.held[offer.document_id] = Holding(
                origin="learned", freshness=1, **dict(offer.summary) | dict(offer)
            )
        return ended

    async def logged(self, kind):
        return [event.data for event in await logged(self.resources, kind, user=USER)]

    async def holdings(self, wanted):
        held = [
            each
            for each in self.held.values()
            if each.url in wanted.urls or each.page_digest in wanted.page_digests
        ]
        return Holdings(held=held, stale=[self.held[i] for i in self.stale[: wanted.stalest]])

    async def _answer(self, request, *kinds):
        return await self._next(await tell(self.resources, USER, request), *kinds)

    async def _next(self, after, *kinds):
        filters = [event_filter(type_name=kind.name) for kind in kinds]
        async with asyncio.timeout(60), self.resources.log.follow(filters, after) as reader:
            while not (records := await reader.take()):
                continue
        return records[0].event().data


RUN = LearningRequested(tasks=("ingestion",))


async def _detect(wanted):
    return Domain(pack="law" if "court" in wanted.text else "general")


@asynccontextmanager
async def gathering(resources, *, allow_private_sources=False, live=True):
    config = resources.config.model_copy(update={"allow_private_sources": allow_private_sources})
    resources, nats = replace(resources, config=config), resources.log.nats
    with FakeInternet() as internet, FakeModels() as models:
        async with (
            aclosing(models.providers()) as providers,
            Outside.open(resources, internet.settings()) as outside,
            asyncio.TaskGroup() as group,
        ):
            played = Gathering(resources, internet, models, Gatherer(resources, providers, outside))
            answering = [
                group.create_task(serve(nats, HOLDINGS_SUBJECT, HoldingsWanted, played.holdings)),
                group.create_task(serve(nats, DETECT_SUBJECT, DomainWanted, _detect)),
            ]
            if live:
                async with running(played.service, resources):
                    yield played
            else:
                yield played
            for task in answering:
                task.cancel()
