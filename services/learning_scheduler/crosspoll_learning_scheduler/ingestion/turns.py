"""Whose turn it is: among topics, among stale pages, and for a service's allowance."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from crosspoll_events.interests import Followed
from crosspoll_events.knowledge import Holding

MOST_TOPICS = 3
MOST_REFRESHED = 10
SHARE_OF_AN_ALLOWANCE = 0.25
REST = timedelta(days=1)
"""For a page that could not be read."""

_DAY_SECONDS = 86_400


def topics_due(
    topics: Sequence[Followed], last_turns: Mapping[str, datetime], now: datetime
) -> list[Followed]:
    """One that never had a turn leads. Then one of twice the weight waits half as long."""

    def claim(topic: Followed) -> tuple[float, float]:
        last = last_turns.get(topic.id)
        return topic.weight * (now - last).total_seconds() if last else math.inf, topic.weight

    return sorted(topics, key=claim, reverse=True)[:MOST_TOPICS]


def searches_spared(daily: int, people: int, hours: int, now: datetime) -> int:
    """For one person's run, of a service that allows all of them so many a day; 0 is no limit.

    A share of less than one search a run is saved up, so that some runs get one.
    """
    if not daily:
        return MOST_TOPICS
    rate = SHARE_OF_AN_ALLOWANCE * daily / max(1, people) / _DAY_SECONDS
    end = now.timestamp()
    start = end - min(hours * 3_600, _DAY_SECONDS)
    return min(MOST_TOPICS, math.floor(rate * end) - math.floor(rate * start))


def is_resting(missed_at: datetime | None, now: datetime) -> bool:
    return missed_at is not None and now - missed_at < REST


def refreshes_due(
    stale: Sequence[Holding], missed: Mapping[str, datetime], now: datetime
) -> list[Holding]:
    """The stalest first, but those that failed go behind the rest, and take turns there."""
    rested = [each for each in stale if not is_resting(missed.get(each.document_id), now)]
    failed = [each for each in rested if each.document_id in missed]
    failed.sort(key=lambda each: missed[each.document_id])
    return [*(each for each in rested if each.document_id not in missed), *failed][:MOST_REFRESHED]
