"""How each service is doing, read from outside it, so that it works when the service is down."""

from collections import defaultdict
from collections.abc import Sequence

from crosspoll_client.operating import ParkedEvent, ServiceStatus, Status
from crosspoll_common import clock
from crosspoll_common.exports import time_of
from crosspoll_common.log import EventLog
from crosspoll_common.resources import Resources
from crosspoll_common.service import SERVICES
from crosspoll_events.subjects import PARTITIONS, event_filter


async def status(resources: Resources) -> Status:
    parked, started = await parked_events(resources), await started_services(resources)
    services = []
    for name in SERVICES:
        query = f"SELECT * FROM {name}.progress_v1"
        rows = await resources.postgres.fetch(query) if name in started else []
        partitions_at = defaultdict(list)
        for row in rows:
            partitions_at[row["checkpoint"]].append(row["partition"])
        inputs = sorted({kind for row in rows for kind in row["inputs"]})
        lags = [await _lag(resources.log, inputs, *group) for group in partitions_at.items()]
        owners = [row["owner"] for row in rows if row["owner"]]
        services.append(
            ServiceStatus(
                name=name,
                replicas=tuple(sorted(set(owners))),
                partitions_owned=len(owners),
                checkpoint=max(partitions_at, default=0),
                lag_events=sum(events for events, _ in lags),
                lag_seconds=max((seconds for _, seconds in lags), default=0),
                parked_users=sum(event.service == name for event in parked),
            )
        )
    end = await resources.log.last_sequence()
    return Status(last_sequence=end, partitions=PARTITIONS, services=tuple(services))


async def parked_events(resources: Resources) -> list[ParkedEvent]:
    return [
        ParkedEvent.model_validate({"service": name, "user": row["user_id"], **dict(row)})
        for name in await started_services(resources)
        for row in await resources.postgres.fetch(
            f"SELECT * FROM {name}.parked_v1 ORDER BY sequence"
        )
    ]


async def started_services(resources: Resources) -> list[str]:
    """Those that have run at least once against this database."""
    query = "SELECT name FROM unnest($1::text[]) AS name WHERE to_regnamespace(name) IS NOT NULL"
    return [row["name"] for row in await resources.postgres.fetch(query, SERVICES)]


async def _lag(
    log: EventLog, inputs: Sequence[str], checkpoint: int, partitions: Sequence[int]
) -> tuple[int, float]:
    if not inputs:
        return 0, 0
    each = [None] if len(partitions) == PARTITIONS else partitions
    filters = [event_filter(partition=number, type_name=kind) for number in each for kind in inputs]
    count, oldest = await log.count_after(filters, checkpoint)
    waiting_since = oldest and time_of(oldest)
    return count, round(
        max((clock.now() - waiting_since).total_seconds(), 0), 1
    ) if waiting_since else 0
