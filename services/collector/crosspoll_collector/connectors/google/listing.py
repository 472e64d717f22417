"""Asks for one calendar's occurrences, page by page."""

from datetime import timedelta
from typing import Any
from urllib.parse import quote

import httpx
from pydantic import Field

from crosspoll_collector.connectors import Errand, api
from crosspoll_collector.connectors.google import tokens
from crosspoll_collector.connectors.google.options import GoogleOptions
from crosspoll_collector.readers.text import quoted
from crosspoll_common.errors import Problem

_PAGE_SIZE = 250
_MAX_PAGES = 40
# Google bounds all-day events by the calendar's zone, which need not be the person's.
_ANY_ZONE = timedelta(days=1)


class Listing(api.Wire):
    items: list[Any]
    summary: str = ""
    time_zone: str = Field(default="", alias="timeZone")
    access_role: str = Field(default="owner", alias="accessRole")
    next_page_token: str = Field(default="", alias="nextPageToken")


async def list_events(calendar_id: str, options: GoogleOptions, errand: Errand) -> Listing:
    base = errand.config.google_calendar_url.rstrip("/")
    url = f"{base}/calendars/{quote(calendar_id, safe='')}/events"
    query = {
        "singleEvents": "true",
        "orderBy": "startTime",
        "timeMin": api.timestamp(errand.view.start - _ANY_ZONE),
        "timeMax": api.timestamp(errand.view.end + _ANY_ZONE),
        "maxResults": str(_PAGE_SIZE),
    }
    items = []
    for _ in range(_MAX_PAGES):
        page = _page(await _get(url, query, options, errand), calendar_id)
        items += page.items
        if not page.next_page_token:
            return page.model_copy(update={"items": items})
        query["pageToken"] = page.next_page_token
    raise Problem(
        f"The calendar {quoted(calendar_id)} has over {_MAX_PAGES} pages of events in this period. "
        "Remove its most frequent entries."
    )


async def _get(
    url: str, query: dict[str, str], options: GoogleOptions, errand: Errand
) -> httpx.Response:
    async def with_token(*, renew: bool) -> httpx.Response:
        token = await tokens.access_token(options, errand, renew=renew)
        headers = {"Authorization": f"Bearer {token}"}
        return await tokens.patiently(
            lambda: api.send(errand.service, "GET", url, params=query, headers=headers)
        )

    response = await with_token(renew=False)
    return await with_token(renew=True) if response.status_code == 401 else response


def _page(response: httpx.Response, calendar_id: str) -> Listing:
    reasons = tokens.reasons(response)
    if tokens.is_passing(response):
        raise tokens.unavailable(response)
    if "accessNotConfigured" in reasons:
        raise Problem("The Google Calendar API is off. Enable it in your OAuth client's project.")
    if reasons & {"quotaExceeded", "dailyLimitExceeded"}:
        raise Problem("The quota of your Google project is used up. Try again later.")
    if response.status_code in {401, 403}:
        raise Problem(
            f"Google refuses access to the calendar {quoted(calendar_id)}. "
            "Add the source again, and allow it to see your events."
        )
    if response.status_code == 404:
        raise Problem(
            f"This Google account has no calendar {quoted(calendar_id)}. "
            "Give the Calendar ID from the calendar's settings, not its name."
        )
    return api.parsed(Listing, response)
