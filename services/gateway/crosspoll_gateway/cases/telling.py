"""Tells the analyst something, and waits for its views to show it."""

from fastapi import HTTPException

from crosspoll_events.envelope import Event
from crosspoll_gateway.access import Caller
from crosspoll_gateway.cases.reading import SERVICE
from crosspoll_gateway.inbox import submit, taken_in


async def tell(caller: Caller, data: Event) -> None:
    sequence = await submit(caller.resources, caller.user, data)
    if not await taken_in(caller.resources, SERVICE, caller.user, sequence):
        raise HTTPException(504, "It is noted, but the analyst has not got to it yet.")
