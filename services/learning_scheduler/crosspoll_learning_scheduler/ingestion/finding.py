"""Which pages a run is to read: the followed, the stale, and the new from feeds and searches."""

import asyncio
from collections.abc import Awaitable, Sequence
from itertools import chain, zip_longest
from urllib.parse import urldefrag

from crosspoll_common.errors import Problem
from crosspoll_events.envelope import derived_id
from crosspoll_events.interests import Followed, Search, searches_allowed
from crosspoll_events.knowledge import HoldingsWanted
from crosspoll_learning_scheduler.ingestion import turns
from crosspoll_learning_scheduler.ingestion.addresses import is_same_server, without_tracking
from crosspoll_learning_scheduler.ingestion.desk import Desk
from crosspoll_learning_scheduler.ingestion.feeds import Entry, feed_in
from crosspoll_learning_scheduler.ingestion.leads import Lead
from crosspoll_outside.people import People

RESULTS_OF_A_SEARCH = 4
MOST_NEW = 60
MOST_PASSED_OVER = 1_000
"""Of stale pages that cannot be read. Their list must fit in one message."""


async def leads(desk: Desk) -> list[Lead]:
    interests = await desk.memory.interests(desk.settings.learning, desk.now)
    pages, feeds, topics = (
        [each for each in interests if each.kind == kind] for kind in ("page", "feed", "topic")
    )
    followed = await asyncio.gather(*(_from(each, desk, _page(each, desk)) for each in pages))
    stale = await _stale(desk)
    searches = await _searches(topics, desk)
    listed = await asyncio.gather(
        *(_from(feed, desk, _entries(feed, desk)) for feed in feeds),
        *(_from(topic, desk, _results(topic, service, desk)) for topic, service in searches),
    )
    found: dict[str, Lead] = {}
    for lead in chain(*followed, stale, await _new(listed, desk)):
        found.setdefault(lead.document_id, lead)
    return list(found.values())


async def _from(interest: Followed, desk: Desk, finding: Awaitable[list[Lead]]) -> list[Lead]:
    if isinstance(found := await desk.attempt(finding), Problem):
        desk.account.failed(interest, str(found))
        return []
    if interest.kind != "page":  # A page has yet to be read.
        desk.account.answered(interest)
    return found


async def _page(interest: Followed, desk: Desk) -> list[Lead]:
    url = without_tracking(desk.resources.secrets.open(interest.sealed_location, desk.user))
    lead = Lead(
        desk.document_id(url),
        url,
        "web",
        interest,
        allow_private=_may_be_private(interest, desk),
        local_only=interest.local_only,
    )
    return [lead]


async def _entries(feed: Followed, desk: Desk) -> list[Lead]:
    address = desk.resources.secrets.open(feed.sealed_location, desk.user)
    fetched = await desk.outside.fetch(address, allow_private=_may_be_private(feed, desk))

    def lead(entry: Entry) -> Lead:
        url = without_tracking(entry.page.url)
        whole, fragment = urldefrag(url)
        section = f"#{fragment or derived_id(entry.page.title)}" if entry.is_section else ""
        beside = feed if is_same_server(url, address) else None
        return Lead(
            desk.document_id(url, section),
            url if section else whole,
            "news",
            feed,
            listed=entry.page,
            is_section=entry.is_section,
            allow_private=_may_be_private(beside, desk),
            local_only=feed.local_only,
        )

    return [lead(entry) for entry in (await asyncio.to_thread(feed_in, fetched)).entries]


async def _searches(topics: Sequence[Followed], desk: Desk) -> list[tuple[Followed, Search]]:
    due = turns.topics_due(topics, await desk.memory.last_turns(), desk.now)
    people, hours = People(desk.resources.log), desk.settings.learning.ingestion_hours
    searches: list[tuple[Followed, Search]] = []
    for service in searches_allowed(desk.settings) if due else ():
        daily = desk.outside.settings.plan(service).daily
        sharing = len(await people.using(service)) if daily else 1
        spared = turns.searches_spared(daily, sharing, hours, desk.run.since)
        searches += [(topic, service) for topic in due[:spared]]
    return searches


async def _results(topic: Followed, service: Search, desk: Desk) -> list[Lead]:
    pages = await desk.outside.search(
        service, topic.label, user=desk.user, limit=RESULTS_OF_A_SEARCH
    )
    return [
        Lead(
            desk.document_id(page.url),
            without_tracking(urldefrag(page.url).url),
            "news" if service == "newsapi" else "web",
            topic,
            listed=page.model_copy(update={"text": ""}),
            via_jina="jina" in desk.settings.research.outside,
            allow_private=_may_be_private(None, desk),
        )
        for page in pages
    ]


async def _new(lists: Sequence[Sequence[Lead]], desk: Desk) -> list[Lead]:
    """Each list's first comes before any list's second. What does not fit waits for a later run."""
    seen = await desk.memory.seen({lead.document_id for lead in chain(*lists)})
    missed = await desk.memory.missed()

    def is_due(lead: Lead) -> bool:
        is_resting = turns.is_resting(missed.get(lead.document_id), desk.now)
        return not (is_resting or lead.document_id in seen)

    ranks = zip_longest(*(filter(is_due, each) for each in lists))
    due = [lead for rank in ranks for lead in rank if lead]
    return sorted(due, key=lambda lead: lead.document_id in missed)[:MOST_NEW]


async def _stale(desk: Desk) -> list[Lead]:
    missed = await desk.memory.missed()
    stalest = turns.MOST_REFRESHED + min(len(missed), MOST_PASSED_OVER)
    holdings = await desk.holdings(HoldingsWanted(user=desk.user, stalest=stalest))
    return [
        Lead(
            each.document_id,
            each.url,
            "web",
            held=each,
            via_jina=not each.local_only and "jina" in desk.settings.research.outside,
            allow_private=_may_be_private(None, desk),
            local_only=each.local_only,
        )
        for each in turns.refreshes_due(holdings.stale, missed, desk.now)
    ]


def _may_be_private(interest: Followed | None, desk: Desk) -> bool:
    by_permission = bool(interest and interest.on_private_network)
    return by_permission or desk.resources.config.allow_private_sources
