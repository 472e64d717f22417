"""Reads the CPU and the battery, for the safeguards."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf

import psutil

from crosspoll_events.scheduling import SafeguardsRead
from crosspoll_learning_scheduler.cgroups import Quota, tightest_quota

SAMPLE_SECONDS = 1.0
SHARED_FOR_SECONDS = 2.0


def read_machine() -> SafeguardsRead:
    """It blocks while it samples the CPU."""
    return SafeguardsRead(
        cpu_percent=cpu_percent(tightest_quota()), battery_percent=battery_percent()
    )


def cpu_percent(quota: Quota | None) -> float:
    if not quota:
        return psutil.cpu_percent(SAMPLE_SECONDS)
    began, before = time.monotonic(), quota.seconds_used()
    time.sleep(SAMPLE_SECONDS)
    cores_used = (quota.seconds_used() - before) / (time.monotonic() - began)
    return min(round(100 * cores_used / min(quota.cores, os.cpu_count() or inf), 1), 100)


def battery_percent() -> float | None:
    """None on mains power, and where there is no battery that can be read."""
    with suppress(AttributeError, OSError, NotImplementedError):
        if (battery := psutil.sensors_battery()) and not battery.power_plugged:
            return float(round(battery.percent, 1))
    return None


class Machine:
    """Shares a reading among the users who come due together, and counts them."""

    def __init__(
        self,
        read: Callable[[], SafeguardsRead] = read_machine,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._read, self._clock = read, clock
        self._reading: SafeguardsRead | None = None
        self._read_at = -inf
        self._lock = asyncio.Lock()

    async def reading(self) -> SafeguardsRead:
        async with self._lock:
            if (last := self._reading) and self._clock() - self._read_at < SHARED_FOR_SECONDS:
                self._reading = last.model_copy(update={"shared_with": last.shared_with + 1})
            else:
                self._reading = await asyncio.to_thread(self._read)
                self._read_at = self._clock()
            return self._reading
