import asyncio
from datetime import timedelta

from crosspoll_common import clock
from crosspoll_events.accounts import UserAdded, UserErased
from crosspoll_events.cards import CardAnswered
from crosspoll_events.envelope import new_input
from crosspoll_events.runtime import RetentionApplied
from crosspoll_gateway import retention, wiring
from tests.support.servers import eventually, logged, running, tell


async def test_a_clock_that_leaps_years_ahead_moves_retention_on_by_a_week(resources):
    then = clock.now() - timedelta(days=1_000)
    last_run = RetentionApplied(as_of=then, events_deleted=0)
    await resources.log.append(new_input(last_run, user="system", time=then, source="gateway"))
    async with wiring.service(resources) as gateway, running(gateway, resources):
        daily = asyncio.create_task(retention.run_daily(resources))

        async def next_run():
            return (await logged(resources, RetentionApplied))[1:]

        [run] = await eventually(next_run)
        daily.cancel()
    assert run.data.as_of == then + timedelta(days=7)


async def test_a_run_finds_the_users_of_a_log_that_no_service_has_read(resources, monkeypatch):
    monkeypatch.setattr(retention, "SNAPSHOT_PATIENCE_SECONDS", 0.01)
    async with wiring.service(resources) as gateway, running(gateway, resources):
        pass  # This leaves its tables, empty.
    then = clock.now() - timedelta(days=1_000)
    for user in ("kept", "erased"):
        for data in (UserAdded(operator=False), CardAnswered(card_id="c", answer="dismiss")):
            await resources.log.append(new_input(data, user=user, time=then, source="gateway"))
    await tell(resources, "erased", UserErased())

    expiry = await retention.expire(resources, clock.now())
    assert expiry.users_postponed == ("kept",)


async def test_a_postponed_user_is_tried_again_within_the_day(resources, monkeypatch):
    monkeypatch.setattr(retention, "FIRST_RETRY_SECONDS", 0)
    then = clock.now() - timedelta(days=1_000)
    for data in (UserAdded(operator=False), CardAnswered(card_id="c", answer="dismiss")):
        await resources.log.append(new_input(data, user="ana", time=then, source="gateway"))
    async with wiring.service(resources) as gateway, running(gateway, resources):
        with monkeypatch.context() as impatient:
            impatient.setattr(retention, "SNAPSHOT_PATIENCE_SECONDS", 0.01)
            assert (await retention.expire(resources, clock.now())).users_postponed == ("ana",)
        monkeypatch.setattr(retention, "SERVICES", ["gateway"])
        daily = asyncio.create_task(retention.run_daily(resources))

        async def has_expired():
            return not await logged(resources, CardAnswered)

        await eventually(has_expired)
        daily.cancel()
    assert len(await logged(resources, RetentionApplied)) == 1
