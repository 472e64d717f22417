"""Reads each lead, and offers the store what is new. Nothing is summarised until that is known."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

from crosspoll_common.documents import digest_of
from crosspoll_common.errors import Problem
from crosspoll_events.ingestion import PageMissed, PageSeen
from crosspoll_events.interests import Followed
from crosspoll_events.knowledge import (
    DocumentConfirmed,
    DocumentOffered,
    Holding,
    HoldingsWanted,
    Summary,
)
from crosspoll_events.packs import DETECT_SUBJECT, FINANCE, GENERAL, Domain, DomainWanted
from crosspoll_learning_scheduler.ingestion.changes import still_says, wording_of
from crosspoll_learning_scheduler.ingestion.desk import AT_ONCE, Desk
from crosspoll_learning_scheduler.ingestion.editor import Editor
from crosspoll_learning_scheduler.ingestion.leads import Lead, read
from crosspoll_learning_scheduler.ingestion.sketches import Sketch, is_copy, sketch_of
from crosspoll_outside import OverAllowance, Page

FRESH_ENOUGH = 0.9
"""A followed page is read in every run, and the log need not hear of each."""
OPENING = 500
"""The characters by which a page's pack is told."""


@dataclass
class Keeper:
    desk: Desk
    editor: Editor
    sketches: list[Sketch]
    tells_packs: bool = True

    async def take(self, leads: Sequence[Lead]) -> None:
        desk, wanted = self.desk, await self._unless_held(leads)
        for start in range(0, len(wanted), AT_ONCE):
            some = wanted[start : start + AT_ONCE]
            reading = (desk.attempt(read(lead, desk.outside, desk.user)) for lead in some)
            for lead, page in zip(some, await asyncio.gather(*reading), strict=True):
                if isinstance(page, Problem):
                    await self._miss(lead, page)
                else:
                    await self._weigh(lead, page)

    async def _unless_held(self, leads: Sequence[Lead]) -> list[Lead]:
        """Without what is the person's own. A followed page that is held is read all the same."""
        desk, wanted = self.desk, []
        urls = tuple(lead.url for lead in leads)
        held = (await desk.holdings(HoldingsWanted(user=desk.user, urls=urls))).held
        own = {each.url for each in held if each.origin == "own"}
        learned = {each.document_id: each for each in held if each.origin == "learned"}
        for lead in leads:
            holding = lead.held or learned.get(lead.document_id)
            if lead.held or (lead.is_chosen and lead.url not in own):
                wanted.append(replace(lead, held=holding))
            elif not holding and lead.url not in own:
                wanted.append(lead)
            elif not lead.is_chosen:
                await self._remember(lead, ())
        return wanted

    async def _miss(self, lead: Lead, problem: Problem) -> None:
        if lead.interest and lead.is_chosen:
            self.desk.account.failed(lead.interest, str(problem))
        else:
            self.desk.account.unread.append(str(problem))
        if not isinstance(problem, OverAllowance):
            await self.desk.tell(PageMissed(document_id=lead.document_id))

    async def _weigh(self, lead: Lead, page: Page) -> None:
        digest = digest_of(page.text.encode())
        sketch = await asyncio.to_thread(sketch_of, page.text)
        if lead.interest and lead.is_chosen:
            self.desk.account.answered(lead.interest)
        if lead.held:
            await self._renew(lead, lead.held, page, digest, sketch)
        elif lead.interest and not await self._was_dropped(lead, lead.interest, sketch):
            if await self._is_held_elsewhere(lead, digest, sketch):
                self.desk.account.copies += 1
                await self._remember(lead, sketch if lead.is_chosen else ())
            else:
                await self._offer(lead, page, digest)
                self.desk.account.keep(lead.interest)
                await self._remember(lead, sketch, await _wording(page))

    async def _renew(
        self, lead: Lead, held: Holding, page: Page, digest: str, sketch: Sketch
    ) -> None:
        desk = self.desk
        fresh_enough = max(FRESH_ENOUGH, desk.settings.learning.stale_below)
        wording = await _wording(page)
        holds = held.page_digest == digest or await self._still_holds(held, page, wording)
        if not holds or held.local_only != lead.local_only:
            await self._offer(lead, page, digest)
            desk.account.updated += 1
        elif lead.is_chosen and (held.freshness or 0) > fresh_enough:
            return
        else:
            await desk.tell(DocumentConfirmed(edition=held.edition))
            desk.account.confirmed += 1
        await self._remember(lead, sketch, wording)

    async def _still_holds(self, held: Holding, page: Page, wording: str) -> bool:
        """Only figures have changed, and none that its summary quotes."""
        desk = self.desk
        seen = (await desk.memory.seen([held.document_id])).get(held.document_id)
        if not seen or seen.wording != wording:
            return False
        wanted = HoldingsWanted(user=desk.user, urls=(held.url,), with_passages=True)
        summary = [text for each in (await desk.holdings(wanted)).held for text in each.passages]
        return await asyncio.to_thread(still_says, page.text, summary)

    async def _remember(self, lead: Lead, sketch: Sketch, wording: str = "") -> None:
        self.sketches.append(sketch)
        await self.desk.tell(PageSeen(document_id=lead.document_id, sketch=sketch, wording=wording))

    async def _was_dropped(self, lead: Lead, interest: Followed, sketch: Sketch) -> bool:
        """It was removed or evicted, and has neither changed much nor been added again since."""
        if not lead.is_chosen:
            return False
        seen = (await self.desk.memory.seen([lead.document_id])).get(lead.document_id)
        return bool(seen and seen.time > interest.since and is_copy(sketch, [seen.sketch]))

    async def _is_held_elsewhere(self, lead: Lead, digest: str, sketch: Sketch) -> bool:
        if not lead.is_chosen and is_copy(sketch, self.sketches):
            return True
        wanted = HoldingsWanted(user=self.desk.user, page_digests=(digest,))
        return bool((await self.desk.holdings(wanted)).held)

    async def _offer(self, lead: Lead, page: Page, digest: str) -> None:
        desk, date = self.desk, page.published_at
        summary = Summary(
            title=page.title,
            text=await self.editor.summary(lead.document_id, page, local_only=lead.local_only),
            kind=lead.kind,
            pack=await self._pack(lead, page),
            topic=_topic(lead),
            page_digest=digest,
        )
        # The store discards a second offer's edition, so it must never be that of the first.
        offer = DocumentOffered(
            edition=str(uuid4()),
            document_id=lead.document_id,
            url=lead.url,
            published_at=date and min(date, desk.now),
            local_only=lead.local_only,
            summary=summary,
        )
        await desk.tell(offer)

    async def _pack(self, lead: Lead, page: Page) -> str:
        if lead.held:
            return lead.held.pack
        if lead.interest and lead.interest.origin == "watchlist":
            return FINANCE
        if self.tells_packs:
            wanted = DomainWanted(user=self.desk.user, text=f"{page.title}\n{page.text[:OPENING]}")
            try:
                return (await self.desk.look_up("domain_pack", DETECT_SUBJECT, wanted, Domain)).pack
            except Problem as problem:
                self.tells_packs = False
                self.desk.account.remarks.append(f"New pages count as general: {problem}")
        return GENERAL


async def _wording(page: Page) -> str:
    return await asyncio.to_thread(wording_of, page.title, page.text)


def _topic(lead: Lead) -> str:
    """Never a question, which must go when its case does."""
    if lead.interest:
        return "" if lead.interest.origin == "cases" else lead.interest.label
    return lead.held.topic if lead.held else ""
