"""What gateways and the loader do about a tombstone, with nobody asking."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import timedelta

import pytest
from nats.js import api

from crosspoll_cli.loading.archive import Archive
from crosspoll_cli.loading.loader import load
from crosspoll_common import clock, erasing
from crosspoll_common.database import migrate
from crosspoll_common.deliveries import DELIVERY, KEPT_FOR
from crosspoll_common.errors import Problem
from crosspoll_common.exports import as_line, exported
from crosspoll_common.resources import connect
from crosspoll_common.tombstone_file import keep_tombstones, read_tombstones
from crosspoll_events.accounts import UserAdded, UserErased
from crosspoll_events.envelope import new_input
from crosspoll_events.subjects import event_filter
from crosspoll_gateway import accounts, erasure
from tests.integration.runtime.traces import in_files
from tests.support.servers import eventually, logged


@asynccontextmanager
async def gateways(resources, count=2):
    sweeping = [asyncio.create_task(erasure.sweep_for_ever(resources)) for _ in range(count)]
    try:
        yield
    finally:
        for task in sweeping:
            task.cancel()
        await asyncio.wait(sweeping)


async def added(resources, user):
    """Returns the tombstone that erasing them a minute ago would have logged."""
    await accounts.add_user(resources, user, operator=False)
    erased = UserErased(account_id=await accounts.account_id(resources, user))
    return new_input(erased, user=user, time=clock.now() - timedelta(minutes=1), source="gateway")


async def until_finished(resources):
    async def finished():
        erasures = await erasure.erasures(resources)
        return erasures and all(each.finished for each in erasures)

    await eventually(finished)


async def test_replicas_finish_an_erasure_that_a_crash_cut_short(resources):
    for user in ("ana", "owner"):
        await resources.log.append(await added(resources, user))
    await resources.log.erase(1)
    assert not await accounts.add_user(resources, "ana", operator=False)
    async with gateways(resources):
        await until_finished(resources)
    assert not await erasing.has_events(resources.log, "ana")
    [afresh] = await logged(resources, UserAdded)
    assert (afresh.user, afresh.data.operator) == ("owner", True)


async def test_a_service_that_is_down_delays_the_end_but_not_the_deletion(resources):
    async with resources.postgres.acquire() as connection:
        await migrate(connection, "safety", "crosspoll_safety")
    await resources.log.append(await added(resources, "owner"))

    async def deleted():
        return not await erasing.has_events(resources.log, "owner")

    async with gateways(resources):
        await eventually(deleted)
        [progress] = await erasure.erasures(resources)
        assert (progress.finished, progress.waiting_for) == (False, ("safety",))
        await resources.postgres.execute("UPDATE safety.partitions SET checkpoint = 100")
        await until_finished(resources)


async def test_a_log_put_back_from_a_snapshot_learns_of_erasures_from_the_file(resources, tmp_path):
    file = tmp_path / "tombstones.jsonl"
    keep_tombstones(file, [await added(resources, "ana")])
    await added(resources, "ben")
    config = resources.config.model_copy(update={"tombstones_file": file})
    async with gateways(replace(resources, config=config), 1):
        await until_finished(resources)
    assert [event.user for event in await logged(resources, UserAdded)] == ["ben"]


async def test_an_import_leaves_out_the_erased_but_not_a_namesake(resources, tmp_path):
    ana, _ = await added(resources, "ana"), await added(resources, "owner")
    former_owner = ana.model_copy(
        update={"id": "other", "user": "owner", "data": UserErased(account_id="a former one")}
    )
    export = tmp_path / "older.jsonl"
    async for records in resources.log.read([event_filter()], 0, 4):
        export.write_bytes(b"\n".join(as_line(exported(record)) for record in records))
    for tombstone in (ana, former_owner):
        await resources.log.append(tombstone)

    def crash():
        raise InterruptedError

    async def run_import(on_emptied):
        archive = Archive(export)
        archive.check()
        await load(archive, resources.config, [], replace=True, on_emptied=on_emptied, advance=int)

    with pytest.raises(InterruptedError):
        await run_import(crash)
    await run_import(lambda: None)
    async with connect(resources.config) as loaded:
        assert not await erasing.has_events(loaded.log, "ana")
        assert await loaded.log.tombstones.of("ana")
        assert await accounts.user_exists(loaded, "owner")


async def test_deliveries_are_overwritten_when_erased_and_when_they_expire(resources, servers):
    jetstream, files = resources.log.jetstream, servers.folder / "nats"
    for user in ("ana", "anabel"):
        await jetstream.publish(f"deliver.{user}.acc", f"a card for {user}.".encode())
        config = api.ConsumerConfig(durable_name=user, filter_subject=f"deliver.{user}.acc")
        await jetstream.add_consumer(DELIVERY, config)
    await resources.deliveries.erase("ana")
    await resources.deliveries.expire(clock.now())
    assert [consumer.name for consumer in await jetstream.consumers_info(DELIVERY)] == ["anabel"]
    assert not in_files(files, "a card for ana.")
    assert in_files(files, "a card for anabel.")
    await resources.deliveries.expire(clock.now() + KEPT_FOR)
    assert not in_files(files, "a card for anabel.")


def test_a_file_that_holds_no_tombstones_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("ana")
    with pytest.raises(Problem, match="other than tombstones"):
        read_tombstones(tmp_path / "notes.txt")
