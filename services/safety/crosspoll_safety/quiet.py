"""Quiet hours, by the clock on the person's wall."""

from datetime import UTC, datetime, time, timedelta

from crosspoll_events.settings import Settings


def is_quiet(settings: Settings, instant: datetime) -> bool:
    hours = settings.delivery.quiet_hours
    clock = f"{instant.astimezone(settings.zone):%H:%M}"
    if hours.start <= hours.end:
        return hours.enabled and hours.start <= clock < hours.end
    return hours.enabled and not hours.end <= clock < hours.start


def quiet_until(settings: Settings, instant: datetime) -> datetime | None:
    """When the quiet hours that `instant` is in come to an end; None if it is not in them."""
    if not is_quiet(settings, instant):
        return None
    end, today = time.fromisoformat(settings.delivery.quiet_hours.end), settings.day_of(instant)
    # When the clocks go back, the end can come twice.
    endings = (
        datetime.combine(today + timedelta(days), end.replace(fold=fold), settings.zone)
        for days in (0, 1)
        for fold in (0, 1)
    )
    return min(at for ending in endings if (at := ending.astimezone(UTC)) > instant)
