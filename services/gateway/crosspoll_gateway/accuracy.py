"""Rows of the feedback view, oldest first, as figures."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from statistics import fmean
from typing import Any, TypeVar

from crosspoll_client.calibration import (
    CalibrationMetric,
    CategoryAccuracy,
    Tally,
    TopicAccuracy,
    WeekAccuracy,
)
from crosspoll_events.feedback import WEIGHT_OF
from crosspoll_events.settings import Settings

Row = Mapping[str, Any]
K = TypeVar("K", bound=Hashable)

USUAL_TENTHS = (7, 8, 9)
MOST_TOPICS = 50


def tally(rows: Sequence[Row]) -> Tally:
    counts = Counter(row["evidence"] for row in rows)
    weight = sum(WEIGHT_OF[evidence] * count for evidence, count in counts.items())
    return Tally(
        wanted=counts["wanted"],
        unwanted=counts["unwanted"],
        ignored=counts["ignored"],
        accept_rate=round(counts["wanted"] / weight, 4) if weight else None,
    )


def buckets(rows: Sequence[Row]) -> Iterator[CalibrationMetric]:
    """The three above the usual gate, and any lower one that has an outcome."""
    tests = [row for row in rows if row["tests_confidence"]]
    tenths = _grouped(tests, lambda row: min(int(row["confidence"] * 10), 9))
    for tenth in sorted({*tenths, *USUAL_TENTHS}):
        inside = tenths.get(tenth, [])
        predicted = error = None
        if (actual := tally(inside).accept_rate) is not None:
            weights = [WEIGHT_OF[row["evidence"]] for row in inside]
            predicted = round(fmean([row["confidence"] for row in inside], weights), 4)
            error = round(abs(predicted - actual), 4)
        yield CalibrationMetric(
            bucket=f"{tenth / 10:.1f}-{(tenth + 1) / 10:.1f}",
            predicted_accept_rate=predicted,
            actual_accept_rate=actual,
            sample_size=len(inside),
            calibration_error=error,
        )


def by_category(rows: Sequence[Row]) -> Iterator[CategoryAccuracy]:
    for category, inside in sorted(_grouped(rows, lambda row: str(row["category"])).items()):
        yield CategoryAccuracy(category=category, **dict(tally(inside)))


def by_topic(rows: Sequence[Row]) -> Iterator[TopicAccuracy]:
    topics = _grouped(rows, lambda row: str(row["topic_key"])).values()
    ranked = sorted(topics, key=lambda inside: (len(inside), inside[-1]["time"]), reverse=True)
    for inside in ranked[:MOST_TOPICS]:
        latest = inside[-1]
        yield TopicAccuracy(
            topic_key=latest["topic_key"], title=latest["title"], **dict(tally(inside))
        )


def by_week(rows: Sequence[Row], settings: Settings) -> Iterator[WeekAccuracy]:
    def monday(row: Row) -> date:
        day = settings.day_of(row["time"])
        return day - timedelta(days=day.weekday())

    for week, inside in sorted(_grouped(rows, monday).items()):
        yield WeekAccuracy(week=week, **dict(tally(inside)))


def _grouped(rows: Sequence[Row], key: Callable[[Row], K]) -> dict[K, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
