"""Finds activities in what the sources report, and in the passing of time."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta

from crosspoll_collector.state import PLACES, CollectorState
from crosspoll_collector.weather import weather_at
from crosspoll_events.activities import (
    FOCUS_ENDS,
    MEETING_ENDS,
    MEETING_IS_NEAR,
    RAIN_STARTS,
    Activity,
)
from crosspoll_events.agenda import CalendarEvent, Task
from crosspoll_events.frames import Weather
from crosspoll_events.sources import SourceRead

NEAR = timedelta(minutes=30)
LONGEST_CATCH_UP = timedelta(days=2)
MOST_RECENT = 8
MOST_PEOPLE_NAMED = 2


def remember(state: CollectorState, activities: Sequence[Activity], *, imported: bool) -> None:
    """Whoever saw them, they tell the work hours, and live ones go in the frame."""
    for activity in activities:
        is_passage = activity.kind in ("arrival", "departure")
        if activity.kind == "work" or (
            is_passage and state.whereabouts.is_workplace(activity.place)
        ):
            end = activity.until or activity.time
            state.work_days.note_work(activity.time, end, state.settings.zone)
    if not imported:
        distinct = {activity.id: activity for activity in (*state.recent, *activities)}
        state.recent = sorted(distinct.values(), key=lambda activity: activity.time)[-MOST_RECENT:]


def notice(
    state: CollectorState, activities: Iterable[Activity], source_id: str, *, past: bool = False
) -> None:
    seen = [activity.model_copy(update={"source_id": source_id}) for activity in activities]
    if seen:
        (state.noticed_history if past else state.noticed).extend(seen)
        remember(state, seen, imported=past)


def notice_time_passing(state: CollectorState, now: datetime) -> None:
    notice(state, state.whereabouts.settle(now, state.settings.zone), PLACES)
    since = max(state.cued_until or now, now - LONGEST_CATCH_UP)
    state.cued_until = max(since, now) if since - now < LONGEST_CATCH_UP else now
    for event in state.agenda:
        if event.start - NEAR > now:
            break
        if event.end > since and (cues := [c for c in _cues(event) if since < c.time <= now]):
            notice(state, cues, _source_of(state, event))
            if event.is_meeting and event.people_count and event.end <= now:
                state.work_days.note_meeting(event.start, event.end, state.settings.zone)
    weather = weather_now(state, now)
    if weather and weather.wet and state.wet is False:
        source = next(read.source_id for read in state.contents() if read.forecast)
        notice(state, [Activity(time=now, action=RAIN_STARTS, kind="cue")], source)
    state.wet = weather.wet if weather else None


def notice_completed(
    state: CollectorState, before: SourceRead | None, read: SourceRead, now: datetime
) -> None:
    """A list that gives only the day counts for what is ticked off as we watch."""
    known = {task.id: task for task in before.tasks} if before else {}
    done = []
    for task in read.tasks:
        was = known.get(task.id)
        if task.completed and not (was and was.completed and was.completed_at == task.completed_at):
            if _says_when(task, state) and task.completed_at:
                done.append((min(task.completed_at, now), task))
            elif was:
                done.append((now, task))
    done.sort(key=lambda pair: pair[0])
    activities = (Activity(time=at, action=task.title, kind="task") for at, task in done)
    notice(state, activities, read.source_id, past=before is None)


def weather_now(state: CollectorState, now: datetime) -> Weather | None:
    return next(filter(None, (weather_at(forecast, now) for forecast in state.forecasts())), None)


def _says_when(task: Task, state: CollectorState) -> bool:
    at = task.completed_at
    return at is not None and at.astimezone(state.settings.zone).time() != time()


def _cues(event: CalendarEvent) -> Iterator[Activity]:
    if not event.is_on or event.all_day:
        return
    if event.is_meeting:
        yield Activity(time=event.start - NEAR, action=MEETING_IS_NEAR, kind="cue")
        yield Activity(time=event.start - NEAR, action=f"{_which(event)} is near", kind="cue")
        yield Activity(time=event.end, action=MEETING_ENDS, kind="cue")
    elif event.kind == "focus":
        yield Activity(time=event.end, action=FOCUS_ENDS, kind="cue")


def _which(meeting: CalendarEvent) -> str:
    if 0 < meeting.people_count <= MOST_PEOPLE_NAMED:
        names = sorted(person.name or person.email for person in meeting.people)
        return f"a meeting with {' and '.join(names)}"
    return f"“{meeting.summary}”"


def _source_of(state: CollectorState, event: CalendarEvent) -> str:
    """If several calendars hold it, one that is local-only, or else the one that named it."""
    copies = state.copies_of(event)

    def claim(source_id: str) -> tuple[bool, bool]:
        return source_id in state.local_only, _which(copies[source_id]) == _which(event)

    return max(copies, key=claim, default="")
