"""Looks for what is wrong with a running stack."""

from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import timedelta
from typing import Literal

from fastapi import HTTPException

from crosspoll_client.operating import Finding
from crosspoll_common import clock
from crosspoll_common.batch import MAX_EVENT_BYTES
from crosspoll_common.checkpoints import Checkpoint
from crosspoll_common.errors import Problem
from crosspoll_common.log import EVENTS
from crosspoll_common.resources import Resources
from crosspoll_common.tombstone_file import read_tombstones
from crosspoll_events.predictions import RuleFailed
from crosspoll_events.subjects import event_filter
from crosspoll_gateway import erasure, oidc, retention
from crosspoll_gateway.status import started_services, status
from crosspoll_outside.people import People
from crosspoll_outside.readiness import lacking
from crosspoll_outside.settings import NAMES

OLDEST_NATS = (2, 10)
CLOCKS_AGREE_WITHIN = timedelta(seconds=2)
LAG_SECONDS_THAT_HURT = 30
LATELY = timedelta(days=1)


async def examine(resources: Resources) -> list[Finding]:
    findings = []
    for name, examination in _EXAMINATIONS.items():
        try:
            findings += [finding async for finding in examination(resources)]
        except Exception as error:
            detail = f"It cannot be checked ({type(error).__name__}). Is its server running?"
            findings.append(Finding(check=name, level="failure", detail=detail))
    return findings


def _finding(
    check: str,
    well: bool,
    if_well: str,
    if_not: str,
    level: Literal["warning", "failure"] = "failure",
) -> Finding:
    return Finding(check=check, level="ok" if well else level, detail=if_well if well else if_not)


async def _nats(resources: Resources) -> AsyncIterator[Finding]:
    log, wanted = resources.log, resources.config.nats_replicas
    version, stream = log.nats.connected_server_version, await log.jetstream.stream_info(EVENTS)
    yield _finding(
        "nats",
        (version.major, version.minor) >= OLDEST_NATS,
        f"{version.major}.{version.minor}.{version.patch}, with {stream.state.messages:,} events "
        f"in {stream.state.bytes / 1e6:,.1f} MB",
        "It is older than 2.10. Upgrade it.",
    )
    if log.max_event_bytes < MAX_EVENT_BYTES:
        detail = "A large calendar will not fit in an event. Set max_payload: 8MB on the server."
        yield Finding(check="nats", level="warning", detail=detail)
    peers = (stream.cluster.replicas or []) if stream.cluster else []
    if (copies := 1 + sum(bool(peer.current) for peer in peers)) < wanted:
        detail = f"The log has {copies} of {wanted} copies. Bring the other NATS nodes back."
        yield Finding(check="nats", level="warning", detail=detail)


async def _postgres(resources: Resources) -> AsyncIterator[Finding]:
    before = clock.now()
    [(version, time)] = await resources.postgres.fetch(
        "SELECT current_setting('server_version'), now()"
    )
    yield Finding(check="postgres", level="ok", detail=version)
    yield _finding(
        "clock",
        before - CLOCKS_AGREE_WITHIN < time < clock.now() + CLOCKS_AGREE_WITHIN,
        "the gateway and Postgres agree",
        f"The gateway and Postgres differ by {abs(time - before)}. Turn time synchronisation on.",
        "warning",
    )


async def _redis(resources: Resources) -> AsyncIterator[Finding]:
    yield Finding(
        check="redis", level="ok", detail=str((await resources.redis.info())["redis_version"])
    )


async def _services(resources: Resources) -> AsyncIterator[Finding]:
    current, started = await status(resources), await started_services(resources)
    for service in current.services:
        troubles = []
        if service.name in started:
            rows = await resources.postgres.fetch(f"SELECT * FROM {service.name}.progress_v1")
            try:
                for checkpoint in set(map(Checkpoint.of, rows)):
                    await checkpoint.check(service.name, resources.log)
            except Problem as mismatch:
                troubles.append(str(mismatch))
        if unowned := current.partitions - service.partitions_owned:
            troubles.append(f"{unowned} partitions have no owner. Start it, or see why it stops.")
        if service.lag_seconds > LAG_SECONDS_THAT_HURT:
            troubles.append(f"It is {service.lag_seconds:.0f} s behind. See its log; add replicas.")
        if service.parked_users:
            troubles.append(f"Users parked: {service.parked_users}. See `crosspoll parked list`.")
        well = f"its checkpoint matches the log; {service.lag_events} events wait"
        yield _finding(service.name, not troubles, well, " ".join(troubles))


async def _sources(resources: Resources) -> AsyncIterator[Finding]:
    rows = await resources.postgres.fetch(
        "SELECT user_id, sealed_location, problem FROM collector.sources_v1"
    )
    locked = sum(not resources.secrets.fits(row["sealed_location"], row["user_id"]) for row in rows)
    yield _finding(
        "key",
        not locked,
        f"it opens all {len(rows)} sources",
        f"{locked} sources were encrypted under another key. Restore that key, or add them again.",
    )
    failing = sorted({row["user_id"] for row in rows if row["problem"]})
    yield _finding(
        "sources",
        not failing,
        "none is failing",
        f"Some fail for {', '.join(failing[:10])}. `crosspoll source list` tells each user why.",
        "warning",
    )


async def _outside(resources: Resources) -> AsyncIterator[Finding]:
    people = People(resources.log)
    for service, name in NAMES.items():
        if users := sorted(await people.using(service)):
            variable = await lacking(resources.log.nats, service)
            yield _finding(
                "outside",
                not variable,
                f"{name} is set up",
                f"{service} is in research.outside for {', '.join(users[:10])}, but no running "
                f"service has {variable}. Set it, and restart.",
                "warning",
            )


async def _sign_in(resources: Resources) -> AsyncIterator[Finding]:
    if not (sign_in := oidc.configured(resources)):
        return
    address = resources.config.public_url.rstrip("/")
    try:
        await sign_in.provider.check((address or "http://localhost") + oidc.CALLBACK)
    except HTTPException as failure:
        yield Finding(check="sign-in", level="failure", detail=failure.detail)
    else:
        back = address + oidc.CALLBACK
        detail = f"{sign_in.terms.name} knows this client. It must allow the redirect to {back}"
        yield Finding(check="sign-in", level="ok", detail=detail)


async def _rules(resources: Resources) -> AsyncIterator[Finding]:
    record = await resources.log.last(event_filter(type_name=RuleFailed.name))
    event = record.event() if record else None
    if event and isinstance(failed := event.data, RuleFailed) and clock.now() - event.time < LATELY:
        detail = f"{failed.rule} failed: {failed.error}. Mend it, or set rules.{failed.rule}=off."
        yield Finding(check="rules", level="warning", detail=detail)


async def _retention(resources: Resources) -> AsyncIterator[Finding]:
    last = await retention.last_run(resources.log)
    yield _finding(
        "retention",
        last is not None and clock.now() - last.time < 2 * retention.RUN_EVERY,
        f"it last ran at {last.time:%Y-%m-%d %H:%M} UTC" if last else "",
        "It has not run in the last two days. Try `crosspoll expire`.",
        "warning",
    )


async def _erasures(resources: Resources) -> AsyncIterator[Finding]:
    if not (erasures := await erasure.erasures(resources)):
        return
    unfinished = [each.user for each in erasures if not each.finished]
    yield _finding(
        "erasure",
        not unfinished,
        f"all {len(erasures)} have finished",
        f"It has not finished for {', '.join(unfinished[:10])}. See `crosspoll user erased`.",
        "warning",
    )
    if path := resources.config.tombstones_file:
        kept = set()
        with suppress(Problem):
            kept = {tombstone.data.account_id for tombstone in read_tombstones(path)}
        if any(each.account_id not in kept for each in erasures):
            detail = f"{path} lacks tombstones. Let the gateway write it, or delete it if damaged."
            yield Finding(check="erasure", level="warning", detail=detail)


_EXAMINATIONS = {
    "nats": _nats,
    "postgres": _postgres,
    "redis": _redis,
    "services": _services,
    "sources": _sources,
    "outside": _outside,
    "sign-in": _sign_in,
    "rules": _rules,
    "retention": _retention,
    "erasure": _erasures,
}
