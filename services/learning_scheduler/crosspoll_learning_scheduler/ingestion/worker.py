"""Tries an address that was offered, or does a run. Both always end, so that neither repeats."""

import asyncio
from dataclasses import dataclass

from crosspoll_common import clock
from crosspoll_common.resources import Resources
from crosspoll_common.rules import Job
from crosspoll_common.web import PrivateAddress
from crosspoll_events.envelope import Event
from crosspoll_events.ingestion import (
    IngestionFinished,
    InterestAdded,
    InterestOffered,
    InterestRefused,
)
from crosspoll_events.learning import TOO_LATE
from crosspoll_learning_scheduler.ingestion import finding
from crosspoll_learning_scheduler.ingestion.desk import Desk, as_problem
from crosspoll_learning_scheduler.ingestion.editor import Editor
from crosspoll_learning_scheduler.ingestion.feeds import feed_in, is_feed
from crosspoll_learning_scheduler.ingestion.keeping import Keeper
from crosspoll_learning_scheduler.ingestion.rules import Gathering, Trying
from crosspoll_llm import Providers
from crosspoll_outside import Fetched, Outside
from crosspoll_outside.reading import page_in, site_of

RUN_SECONDS = 1_200


@dataclass(frozen=True)
class Gatherer:
    resources: Resources
    providers: Providers
    outside: Outside

    async def run(self, user: str, job: Job) -> Event:
        if isinstance(work := job.request, Gathering):
            return await self._gather(user, work)
        assert isinstance(work, Trying)
        try:
            return await self._try(user, work.offer)
        except Exception as error:
            problem = str(as_problem(error))
            return InterestRefused(interest_id=work.offer.interest_id, problem=problem)

    async def _gather(self, user: str, work: Gathering) -> IngestionFinished:
        run, settings, now = work.run, work.settings, clock.now()
        if now - run.since > TOO_LATE:
            return IngestionFinished(run_id=run.id, note="It was interrupted, and is out of date.")
        desk = Desk(self.resources, self.outside, user, run, settings, now)
        editor = Editor(self.resources.log, self.providers, user, run, settings.research_chain)
        problem, deadline = "", asyncio.timeout(RUN_SECONDS)
        try:
            async with deadline:
                leads = await finding.leads(desk)
                await Keeper(desk, editor, await desk.memory.sketches()).take(leads)
        except Exception as error:
            if deadline.expired():
                desk.account.remarks.append("Its time ran out, so the rest waits for the next run.")
            else:
                problem = str(as_problem(error))
        return desk.account.closed(run.id, editor.problems, problem)

    async def _try(self, user: str, offer: InterestOffered) -> InterestAdded:
        url = self.resources.secrets.open(offer.sealed_location, user)
        fetched, is_private = await self._fetch(url, trusted=offer.trusted)
        kind = offer.kind or ("feed" if is_feed(fetched) else "page")
        read = feed_in if kind == "feed" else page_in
        return InterestAdded(
            interest_id=offer.interest_id,
            kind=kind,
            label=site_of(url),
            title=await asyncio.to_thread(lambda: read(fetched).title),
            sealed_location=offer.sealed_location,
            on_private_network=is_private and offer.trusted,
            local_only=offer.local_only,
        )

    async def _fetch(self, url: str, *, trusted: bool) -> tuple[Fetched, bool]:
        """Also whether that took the permission to use a private address."""
        try:
            return await self.outside.fetch(url, allow_private=False), False
        except PrivateAddress:
            if trusted or self.resources.config.allow_private_sources:
                return await self.outside.fetch(url, allow_private=True), True
            raise
