import asyncio
from datetime import timedelta

from crosspoll_common import clock
from crosspoll_events.envelope import new_input
from crosspoll_events.runtime import RetentionApplied
from crosspoll_gateway import retention, wiring
from tests.support.servers import eventually, logged, running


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
