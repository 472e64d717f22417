"""A page that may be worth keeping, and how it is read."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from crosspoll_common.errors import Problem
from crosspoll_events.interests import Followed
from crosspoll_events.knowledge import Holding
from crosspoll_outside import Outside, Page
from crosspoll_outside.reading import page_in


@dataclass(frozen=True)
class Lead:
    document_id: str
    url: str
    kind: Literal["web", "news"]
    interest: Followed | None = None
    """None for a stale page."""
    held: Holding | None = None
    listed: Page | None = None
    """As a feed or a search gave it. Only a feed's text is kept: a search's is no quotation."""
    is_section: bool = False
    via_jina: bool = False
    allow_private: bool = False
    local_only: bool = False

    @property
    def is_chosen(self) -> bool:
        """The person follows this very page."""
        return bool(self.interest and self.interest.kind == "page")


async def read(lead: Lead, outside: Outside, user: str) -> Page:
    """The page, or a feed's entry if that is all that can be had, or the fuller of the two."""
    listed = lead.listed
    if listed and listed.text and lead.is_section:
        return listed
    try:
        page = await _page(lead, outside, user)
    except Problem:
        if listed and listed.text:
            return listed
        raise
    if not listed:
        return page
    # If the two give two dates, the text may be as new as the later.
    dates = filter(None, (page.published_at, listed.published_at))
    return page.model_copy(
        update={
            "title": page.title if listed.title == listed.publisher else listed.title,
            "text": max(page.text, listed.text, key=len),
            "published_at": max(dates, default=None),
        }
    )


async def _page(lead: Lead, outside: Outside, user: str) -> Page:
    if lead.via_jina:
        return await outside.read(
            lead.url, user=user, via_jina=True, allow_private=lead.allow_private
        )
    # Past the cache, which would hide a change.
    fetched = await outside.fetch(lead.url, allow_private=lead.allow_private)
    return await asyncio.to_thread(page_in, fetched)
