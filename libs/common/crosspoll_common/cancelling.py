"""Libraries lose cancellations: nats-py as it flushes, and `wait_for` before Python 3.12.

A task group cancels its tasks once, and would then wait for such a task for ever.
"""

import asyncio
from collections.abc import Collection
from typing import Any


def raise_if_cancelled() -> None:
    """For an endless loop that must stop while its process goes on."""
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError


async def cancel_insistently(tasks: Collection[asyncio.Task[Any]], every: float = 3) -> None:
    """For the end of a process: until these end, whatever outlives a cancellation gets another."""
    running = {task for task in tasks if task.cancel()}
    while running := running and (await asyncio.wait(running, timeout=every))[1]:
        for task in asyncio.all_tasks():
            if task.cancelling() and task is not asyncio.current_task():
                task.cancel()
