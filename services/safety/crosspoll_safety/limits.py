"""Rate limits, as one pure function of when cards were sent."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel, Field

from crosspoll_events.settings import SafetySettings

# Longer than any window, so that a clock set back by a day or two still meets its history.
REMEMBERED_FOR = timedelta(days=3)
THROTTLE_FACTOR = 0.5
SHARE_KEPT_FOR_FACTS = 0.2


class Counters(BaseModel):
    sends: dict[str, datetime] = Field(default_factory=dict)
    """When each recent card interrupted, by `send_key`. Until that is known, the latest it can."""

    def record(self, key: str, at: datetime) -> None:
        recent = {k: sent for k, sent in self.sends.items() if at - sent < REMEMBERED_FOR}
        self.sends = recent | {key: at}


def send_key(card_id: str, attempt: int) -> str:
    return f"{card_id}/{attempt}"


@dataclass(frozen=True)
class Limit:
    """At most `cap` cards in any stretch of `span`. It slides, so no change of zone resets it."""

    rail: str
    cap: int
    span: timedelta
    wording: str

    def allows(self, times: Sequence[datetime], at: datetime) -> bool:
        """`times` is sorted, and may reach past `at`: to planned cards, or a clock set back."""
        near = times[bisect_right(times, at - self.span) : bisect_left(times, at + self.span)]
        return self.cap > 0 and all(
            max(last, at) - min(first, at) >= self.span
            for first, last in zip(near, near[self.cap - 1 :], strict=False)
        )

    def opens_at(self, times: Sequence[datetime], now: datetime) -> datetime | None:
        """The first instant from `now` on that it allows, if there is one."""
        departures = (time + self.span for time in times if time + self.span > now)
        return next((at for at in (now, *departures) if self.allows(times, at)), None)


def limits_for(settings: SafetySettings, *, fact: bool, throttled: bool) -> list[Limit]:
    def cap(rail: str, most: int, span: timedelta, period: str) -> Limit:
        if fact:
            return Limit(rail, most, span, f"at most {most} cards {period}")
        share = max(most - max(int(most * SHARE_KEPT_FOR_FACTS), 1), min(most, 1))
        why = "the rest are kept for facts"
        if throttled:
            share = max(int(share * THROTTLE_FACTOR), min(most, 1))
            why = "most recent ones were rejected"
        return Limit(
            rail, share, span, f"suggestions stop at {share} of {most} cards {period}: {why}"
        )

    interval, burst = settings.min_interval_sec, settings.burst_window_sec
    return [
        cap("daily_limit", settings.max_per_day, timedelta(days=1), "in 24 hours"),
        cap("hourly_limit", settings.max_per_hour, timedelta(hours=1), "in an hour"),
        Limit(
            "burst_limit",
            settings.burst_limit,
            timedelta(seconds=burst),
            f"at most {settings.burst_limit} cards in {burst} seconds",
        ),
        Limit(
            "min_interval", 1, timedelta(seconds=interval), f"cards are {interval} seconds apart"
        ),
    ]
