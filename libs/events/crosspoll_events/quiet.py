"""Quiet hours, by the clock on the person's wall."""

from datetime import UTC, datetime, timedelta

from crosspoll_events.predictions import Prediction
from crosspoll_events.settings import Settings

MINUTE = timedelta(minutes=1)


def is_quiet(settings: Settings, instant: datetime) -> bool:
    hours, local = settings.delivery.quiet_hours, instant.astimezone(settings.zone)
    clock = f"{local.hour:02}:{local.minute:02}"
    if hours.start <= hours.end:
        return hours.enabled and hours.start <= clock < hours.end
    return hours.enabled and not hours.end <= clock < hours.start


def quiet_until(settings: Settings, instant: datetime) -> datetime | None:
    """When the quiet hours that `instant` is in come to an end; None if it is not in them."""
    if not is_quiet(settings, instant):
        return None
    # Walked to, not worked out: when the clocks change, the end may come twice or be skipped.
    end = instant.astimezone(UTC).replace(second=0, microsecond=0)
    while is_quiet(settings, end):
        end += MINUTE
    return end


def quiet_from(settings: Settings, start: datetime, end: datetime) -> datetime | None:
    """The first instant of that span which is in quiet hours, if any is."""
    instant = start
    while instant < end and not is_quiet(settings, instant):
        instant = instant.astimezone(UTC).replace(second=0, microsecond=0) + MINUTE
    return instant if instant < end else None


def may_wake(settings: Settings, prediction: Prediction, now: datetime) -> bool:
    urgent = prediction.may_wake and prediction.urgency == "immediate"
    return (urgent and settings.delivery.urgent_override_quiet) or prediction.is_awaited(now)
