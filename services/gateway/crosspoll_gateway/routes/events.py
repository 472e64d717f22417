"""Reading the log."""

from collections.abc import AsyncGenerator
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import AwareDatetime

from crosspoll_client.fields import Name
from crosspoll_common.errors import Problem
from crosspoll_common.exports import Selection, as_line, exported
from crosspoll_common.records import Record
from crosspoll_events import EVENT_TYPES
from crosspoll_events.subjects import event_filter
from crosspoll_gateway.access import Caller, Signed, is_still_valid
from crosspoll_gateway.http import JsonLines, take_unless_closing

routes = APIRouter(tags=["log"])


@routes.get("/events", response_class=JsonLines)
async def read_events(
    caller: Signed,
    user: Name | None = None,
    types: Annotated[list[str] | None, Query(alias="type")] = None,
    since: AwareDatetime | None = None,
    until: AwareDatetime | None = None,
    correlation: str | None = None,
    after: Annotated[int | None, Query(ge=0, lt=2**63)] = None,
    follow: bool = False,
) -> JsonLines:
    """Events in order, each with its `sequence`. An operator sees everyone's; others, their own.

    With `follow` it never ends, and starts from now unless `after`, `since` or `correlation`
    is given.
    """
    if not caller.operator and user not in (None, caller.user):
        raise HTTPException(403, "Only an operator may read another user's events.")
    if unknown := set(types or ()) - EVENT_TYPES.keys():
        raise Problem(f"There is no event type {min(unknown)!r}. docs/events.md lists them.")
    if user and not await caller.resources.log.last(event_filter(user=user)):
        raise HTTPException(404, f"There is no user {user}. Check the name.")
    whose = user if caller.operator else caller.user
    filters = [event_filter(user=whose, type_name=name) for name in set(types or ())]
    end = await caller.resources.log.last_sequence()
    if after is None:
        after = end if follow and not (since or correlation) else 0
    lines = _lines(
        caller,
        filters or [event_filter(user=whose)],
        Selection(since=since, until=until, correlation=correlation),
        after,
        None if follow else end,
    )
    return JsonLines(lines)


async def _lines(
    caller: Caller, filters: list[str], selection: Selection, after: int, end: int | None
) -> AsyncGenerator[bytes, None]:
    def chosen(records: list[Record]) -> bytes:
        return b"\n".join(
            as_line(event) for event in map(exported, records) if selection.has(event)
        )

    resources = caller.resources
    if end is not None:
        async for records in resources.log.read(filters, after, end):
            yield chosen(records)
        return
    async with resources.log.follow(filters, after) as reader:
        while True:
            records = await take_unless_closing(reader, resources)
            if not await is_still_valid(caller):
                raise Problem("This token no longer works.")
            yield chosen(records)
