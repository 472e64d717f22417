"""What only an operator may do."""

import json
from collections.abc import AsyncGenerator, Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query
from redis import RedisError

from crosspoll_client.fields import Name
from crosspoll_client.operating import (
    AllowanceUse,
    Chain,
    Expiry,
    Finding,
    ParkedChoice,
    ParkedEvent,
    Released,
    SpendReport,
    Status,
)
from crosspoll_common import clock, operations, requests
from crosspoll_common.backups import backup_lines
from crosspoll_common.database import exclusively
from crosspoll_common.errors import Problem
from crosspoll_common.resources import Resources
from crosspoll_common.service import SERVICES
from crosspoll_events.runtime import ParkedEventRetried, ParkedEventSkipped
from crosspoll_gateway import chains, deletion, retention, spending
from crosspoll_gateway.access import Operator
from crosspoll_gateway.doctor import examine
from crosspoll_gateway.http import JsonLines
from crosspoll_gateway.inbox import submit, taken_in
from crosspoll_gateway.status import parked_events, status

routes = APIRouter(tags=["operating"])


@routes.get("/status")
async def get_status(caller: Operator) -> Status:
    return await status(caller.resources)


@routes.get("/doctor")
async def doctor(caller: Operator) -> list[Finding]:
    return await examine(caller.resources)


@routes.get("/spend")
async def get_spend(caller: Operator, days: Annotated[int, Query(ge=1, le=90)] = 14) -> SpendReport:
    return await spending.spend_report(caller.resources, days, clock.now())


@routes.get("/allowances")
async def list_allowances(caller: Operator) -> list[AllowanceUse]:
    try:
        return await spending.allowances_used(caller.resources)
    except RedisError:
        raise HTTPException(503, "Redis, which holds the counts, does not answer.") from None


@routes.get("/chain")
async def get_chain(
    caller: Operator,
    name: Annotated[str, Query(alias="id", max_length=50)],
    user: Name | None = None,
) -> Chain:
    """By an event's sequence, or the id of an event, a chain or a card.

    An event's or a chain's id is sought among the latest 200,000 events, or all those of `user`.
    """
    if chain := await chains.chain_of(caller.resources, name, user):
        return chain
    raise HTTPException(404, "No such event was found. If it is an old one, name its user.")


@routes.post("/retention")
async def apply_retention(caller: Operator) -> Expiry:
    await deletion.sweep(caller.resources)
    return await retention.expire(caller.resources, clock.now())


@routes.get("/backup", response_class=JsonLines)
async def backup(caller: Operator) -> JsonLines:
    async def lines() -> AsyncGenerator[bytes, None]:
        # Retention could delete an event that is not yet copied, for a snapshot that never will be.
        async with exclusively(caller.resources.postgres, retention.LOCK):
            async for line in backup_lines(caller.resources):
                yield line

    return JsonLines(lines())


@routes.get("/parked")
async def list_parked(caller: Operator) -> list[ParkedEvent]:
    return await parked_events(caller.resources)


@routes.post("/parked/{how}")
async def release_parked(
    caller: Operator, how: Literal["retry", "skip"], choice: ParkedChoice
) -> Released:
    """Try the event again, or pass over it for good. Either way, those behind it then follow."""
    resources, wanted = caller.resources, choice.model_dump(exclude_none=True).items()
    chosen = [event for event in await parked_events(resources) if wanted <= dict(event).items()]
    release = ParkedEventRetried if how == "retry" else ParkedEventSkipped
    sequences = [
        await submit(resources, event.user, release(service=event.service, sequence=event.sequence))
        for event in chosen
    ]
    for event, sequence in zip(chosen, sequences, strict=True):
        if not await taken_in(resources, event.service, event.user, sequence):
            raise HTTPException(504, f"It is noted, but {event.service} has not got to it yet.")
    affected = {(event.service, event.user) for event in chosen}
    again = [e for e in await parked_events(resources) if (e.service, e.user) in affected]
    return Released(released=tuple(chosen), parked_again=tuple(again))


@routes.post("/replay/{operation}", response_class=JsonLines)
async def replay(
    caller: Operator, operation: Literal["verify", "rebuild"], service: str | None = None
) -> JsonLines:
    """Each service in turn reports its progress, then a result with its `checkpoint`."""
    return JsonLines(_reports(caller.resources, operation, _chosen(service)))


def _chosen(service: str | None) -> Sequence[str]:
    if service is not None and service not in SERVICES:
        raise Problem(f"There is no service {service!r}. They are {', '.join(SERVICES)}.")
    return [service] if service else SERVICES


async def _reports(
    resources: Resources, operation: str, services: Sequence[str]
) -> AsyncGenerator[bytes, None]:
    for service in services:
        subject = operations.subject(service, operation)
        absent = f"The {service} service does not answer. Start it, then try again."
        async for report in requests.ask(resources.log.nats, subject, absent=absent):
            yield json.dumps({"service": service} | report).encode()
