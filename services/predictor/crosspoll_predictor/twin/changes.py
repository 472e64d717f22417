"""What counts as a meaningful change. The passing of time alone never does."""

import hashlib
from collections.abc import Iterator
from datetime import timedelta

from crosspoll_events.activities import FOCUS_ENDS, MEETING_ENDS
from crosspoll_events.frames import ContextFrame

MEETING_IS_NEAR = timedelta(minutes=30)
RECENT = timedelta(hours=2)


def changes_in(frame: ContextFrame) -> dict[str, bool]:
    """A digest of each thing that is worth one call, and whether it is pressing."""
    return {_digest(thing): False for thing in _small(frame)} | {
        _digest(thing): True for thing in _pressing(frame)
    }


def signals_in(frame: ContextFrame) -> list[str]:
    """Their digests. Unlike the rest they hold no time, so the same one can be news again."""
    return [_digest(signal) for signal in _signals(frame)]


def _pressing(frame: ContextFrame) -> Iterator[object]:
    for meeting in frame.calendar.next:
        if meeting.start - frame.timestamp <= MEETING_IS_NEAR:
            yield "near", meeting.id, meeting.start.timestamp()
    for change in frame.calendar.changes:
        yield change.kind, change.meeting.id, change.meeting.start.timestamp()
    for activity in frame.routine.recent:
        if activity.kind in ("arrival", "departure") and frame.timestamp - activity.time < RECENT:
            yield activity.id
    yield from _signals(frame)


def _signals(frame: ContextFrame) -> Iterator[object]:
    return ((signal.name, signal.text) for signal in frame.environment.signals)


def _small(frame: ContextFrame) -> Iterator[object]:
    """These come often, so several share a call."""
    for activity in frame.routine.recent:
        counts = activity.kind != "cue" or activity.action in (MEETING_ENDS, FOCUS_ENDS)
        if counts and frame.timestamp - activity.time < RECENT:
            yield activity.id
    for task in (*frame.tasks.due_soon, *frame.tasks.overdue):
        yield "due", task.id, task.due and task.due.timestamp()
    yield from (("review", review.id) for review in frame.tasks.reviews)
    yield from (("question", message.id) for message in frame.conversation.unanswered)
    for message in frame.conversation.last_messages:
        if message.role != "assistant" and frame.timestamp - message.time < RECENT:
            yield "message", message.id
    if (weather := frame.environment.weather) and weather.wet_from:
        yield "rain", int(weather.wet_from.timestamp() // (6 * 3_600))  # Forecasts wobble.


def _digest(thing: object) -> str:
    return hashlib.sha256(ascii(thing).encode()).hexdigest()[:10]
