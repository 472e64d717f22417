import asyncio
from contextlib import suppress

from crosspoll_common.cancelling import cancel_insistently


async def test_a_task_in_a_group_that_lost_its_cancellation_gets_another():
    started, gave_up = asyncio.Event(), []

    async def deaf():
        started.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.sleep(10)
        gave_up.append(True)

    async def parent():
        async with asyncio.TaskGroup() as group:
            group.create_task(deaf())

    task, bystander = asyncio.create_task(parent()), asyncio.create_task(asyncio.sleep(60))
    await started.wait()
    await cancel_insistently([task], every=0.01)
    assert (task.cancelled(), gave_up) == (True, [])
    assert bystander.cancel()
