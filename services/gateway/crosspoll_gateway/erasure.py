"""Erasing a person. A request only logs the tombstone; any gateway then does the rest."""

import asyncio
import time
from contextlib import suppress
from datetime import timedelta

import asyncpg
import structlog

from crosspoll_client.people import Erasure
from crosspoll_common import clock, erasing
from crosspoll_common.database import exclusively
from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.records import Record
from crosspoll_common.resources import Resources
from crosspoll_common.service import SERVICES
from crosspoll_common.tombstone_file import keep_tombstones, parse_tombstone, read_tombstones
from crosspoll_common.tombstones import TOMBSTONES
from crosspoll_events.accounts import UserErased
from crosspoll_events.simulations import MiroFishAbandoned
from crosspoll_events.subjects import SYSTEM_USER
from crosspoll_gateway import accounts, retention
from crosspoll_gateway.inbox import submit

logger = structlog.get_logger()

PATIENCE_SECONDS = 15
# Deleting before every service has stopped writing means deleting twice.
WAIT_FOR_SERVICES = timedelta(seconds=5)
LONGEST_PAUSE_SECONDS = 5
SWEEP_AGAIN_SECONDS = 3_600
RELEASED_WITHIN = timedelta(minutes=10)


async def erase(resources: Resources, user: str) -> Erasure:
    """Waits a while for the end, which comes whether or not anyone waits."""
    log = resources.log
    if not (tombstone := await log.tombstones.of(user)):
        await _abandon_simulations(resources, user)
        erased = UserErased(account_id=await accounts.account_id(resources, user))
        tombstone = await log.at(await submit(resources, user, erased))
        assert tombstone
    give_up = time.monotonic() + PATIENCE_SECONDS
    while not (erasure := await progress(resources, tombstone)).finished:
        if time.monotonic() > give_up:
            break
        await asyncio.sleep(0.1)
    return erasure


async def _abandon_simulations(resources: Resources, user: str) -> None:
    """Before the tombstone, after which nothing says which of MiroFish's runs were theirs.

    One that was stopped or has failed may not have been let go of yet.
    """
    query = """
        SELECT progress #>> '{ids,simulationId}' FROM analyst.simulations_v1
        WHERE user_id = $1 AND progress #>> '{ids,simulationId}' <> ''
          AND (ended_at IS NULL OR ended_at > $2)
    """
    with suppress(asyncpg.UndefinedTableError):  # The analyst has never run against this database.
        for [run] in await resources.postgres.fetch(query, user, clock.now() - RELEASED_WITHIN):
            await submit(resources, SYSTEM_USER, MiroFishAbandoned(mirofish_id=run))


async def erasures(resources: Resources) -> list[Erasure]:
    return [await progress(resources, record) for record in await resources.log.tombstones.all()]


async def progress(resources: Resources, tombstone: Record) -> Erasure:
    log, user, event = resources.log, tombstone.user, parse_tombstone(tombstone.body)
    in_force = await log.tombstones.of(user)
    behind = await erasing.services_behind(resources, in_force, SERVICES) if in_force else ()
    finished = not in_force  # The owner's erasure ends with their new account.
    if in_force and user != accounts.OWNER:
        finished = not (behind or await erasing.has_events(log, user))
    return Erasure(
        user=user,
        account_id=event.data.account_id,
        erased_at=event.time,
        finished=finished,
        waiting_for=behind,
    )


async def sweep_for_ever(resources: Resources) -> None:
    while True:
        try:
            await _sweep_for_an_hour(resources)
        except Exception as error:  # A backup is running, or a server is down.
            logger.info("erasure put off", why=describe(error))
            await asyncio.sleep(LONGEST_PAUSE_SECONDS)


async def _sweep_for_an_hour(resources: Resources) -> None:
    """It starts with everyone who was ever erased, for what a slow request may have left since."""
    log, until = resources.log, time.monotonic() + SWEEP_AGAIN_SECONDS
    waiting, pause = await log.tombstones.all(), 0.05
    await _reconcile_file(resources, waiting)
    async with log.follow([TOMBSTONES], waiting[-1].sequence if waiting else 0) as reader:
        while time.monotonic() < until:
            if waiting := [each for each in waiting if not await _sweep(resources, each)]:
                await asyncio.sleep(pause := min(pause * 2, LONGEST_PAUSE_SECONDS))
            if waiting and not await log.next(TOMBSTONES, reader.position):
                continue
            if new := await reader.take():
                await _reconcile_file(resources, new)
                waiting, pause = [*new, *waiting], 0.05


async def _sweep(resources: Resources, tombstone: Record) -> bool:
    """Returns whether that was the last sweep needed: no service can write for them any more."""
    log, user = resources.log, tombstone.user
    if await log.tombstones.of(user) != tombstone:
        return True
    if behind := await erasing.services_behind(resources, tombstone, SERVICES):
        is_recent = abs(clock.now() - parse_tombstone(tombstone.body).time) < WAIT_FOR_SERVICES
        if is_recent or not await erasing.has_events(log, user):
            return False
    async with exclusively(resources.postgres, retention.LOCK):
        if await log.tombstones.of(user) == tombstone:  # Or another replica has just finished.
            await erasing.remove(resources, user, SERVICES)
            if user == accounts.OWNER and not behind:
                await accounts.open_account(resources, user, operator=True)
    return not behind


async def _reconcile_file(resources: Resources, logged: list[Record]) -> None:
    """The file learns from the log. A log put back from a disk's snapshot learns from the file."""
    if not (path := resources.config.tombstones_file):
        return
    with suppress(Problem):  # `doctor` tells of it. The erasure itself must go on.
        await asyncio.to_thread(keep_tombstones, path, [parse_tombstone(r.body) for r in logged])
    with suppress(Problem):
        for kept in await asyncio.to_thread(read_tombstones, path):
            account_id = await accounts.account_id(resources, kept.user)
            is_back = account_id and account_id == kept.data.account_id
            if is_back and not await resources.log.tombstones.of(kept.user):
                await submit(resources, kept.user, kept.data)
