"""Whether a task that is due may start."""

from datetime import datetime, timedelta
from random import Random

from crosspoll_events.learning import LearningTask
from crosspoll_events.scheduling import LearningSkipped, SafeguardsRead, SkipReason
from crosspoll_events.settings import LearningSettings
from crosspoll_learning_scheduler.state import Schedule

STARTS_ON_ONE_READING = 5
"""A reading cannot show the load of the runs that it is about to let through."""
PAUSES = tuple(timedelta(minutes=minutes) for minutes in (5, 10, 20, 40, 60))
"""After each skip in a row. The last one is kept to."""


def skip(
    schedule: Schedule,
    tasks: tuple[LearningTask, ...],
    reading: SafeguardsRead,
    settings: LearningSettings,
    now: datetime,
    seed: str,
) -> LearningSkipped | None:
    objection = _of_the_person(schedule, settings, now) or _of_the_machine(reading, settings)
    if not objection:
        return None
    reason, explanation = objection
    pause = PAUSES[min(schedule.skips, len(PAUSES) - 1)]
    # Users who were skipped together must not all come back together.
    retry_at = now + pause * Random(seed).uniform(0.5, 1)
    return LearningSkipped(
        tasks=tasks,
        reason=reason,
        explanation=explanation,
        times=schedule.skips + 1,
        retry_at=max(retry_at, _idle_from(schedule, settings) or now),
    )


def _idle_from(schedule: Schedule, settings: LearningSettings) -> datetime | None:
    return schedule.used_at and schedule.used_at + timedelta(minutes=settings.idle_min)


def _of_the_person(
    schedule: Schedule, settings: LearningSettings, now: datetime
) -> tuple[SkipReason, str] | None:
    if schedule.has_open_case(now):
        return "in_use", "A question of yours was being answered."
    if (idle_from := _idle_from(schedule, settings)) and now < idle_from:
        limit = f"learning.idle_min is {settings.idle_min}"
        return "in_use", f"You had just asked or answered something, and {limit}."
    return None


def _of_the_machine(
    reading: SafeguardsRead, settings: LearningSettings
) -> tuple[SkipReason, str] | None:
    """A limit at the end of its range is no limit."""
    battery, least = reading.battery_percent, settings.min_battery_percent
    if least > 0 and battery is not None and battery <= least:
        limit = f"learning.min_battery_percent is {least}"
        return "battery", f"The battery was at {battery:.0f}%, and {limit}."
    cpu, most = reading.cpu_percent, settings.max_cpu_percent
    if most < 100 and cpu >= most:
        return "cpu", f"The CPU was at {cpu:.0f}%, and learning.max_cpu_percent is {most}."
    if reading.shared_with >= STARTS_ON_ONE_READING:
        return "crowded", "Other people's learning had just started."
    return None
