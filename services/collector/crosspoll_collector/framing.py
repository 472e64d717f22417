"""Builds the context frame, and knows when the passing of time will change it."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile

from crosspoll_collector import conversation, weather
from crosspoll_collector.noticing import NEAR, weather_now
from crosspoll_collector.state import CollectorState
from crosspoll_events.agenda import CalendarEvent, Task
from crosspoll_events.frames import (
    CalendarContext,
    ContextFrame,
    EnvironmentContext,
    LocationContext,
    Observation,
    Project,
    RoutineContext,
    TaskContext,
    TemporalContext,
    TimeBlock,
)
from crosspoll_events.settings import Settings

MOST_EVENTS_A_DAY = 150
MOST_ENDED = 12
MOST_TASKS = 50
DAYS_THAT_SHOW_A_HABIT = 3
ROUNDS_OF_A_CHORE = 2
LAST_NIGHT = timedelta(hours=3)
RECENT = timedelta(days=1)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
TIME_BLOCKS: dict[str, TimeBlock] = {
    "00:00": "night",
    "05:00": "early_morning",
    "08:00": "morning",
    "12:00": "afternoon",
    "17:00": "evening",
    "21:00": "night",
}
DEVICE_ON_CHANNEL = {"macos": "macbook", "visionclaw": "glasses"}


def build_frame(state: CollectorState, frame_id: str, user: str, now: datetime) -> ContextFrame:
    calendar = _calendar(state, now)
    coming = {e.id: e for e in (*calendar.today_remaining, *calendar.tomorrow_preview)}.values()
    return ContextFrame(
        id=frame_id,
        timestamp=now,
        user_id=user,
        calendar=calendar,
        tasks=_tasks(state, now),
        location=_location(state, now),
        temporal=_temporal(state, now),
        conversation=conversation.conversation_context(
            state.messages(),
            [event for event in coming if event.is_meeting],
            now,
            state.settings.collection.conversation_lookback,
        ),
        environment=EnvironmentContext(
            weather=weather_now(state, now),
            active_devices=active_devices(state, now),
            signals=tuple(signal for signal in state.signals() if signal.until > now),
        ),
        routine=RoutineContext(recent=tuple(a for a in state.recent if now - a.time < RECENT)),
        observations=tuple(_observations(state)),
        price_moves=tuple(move for move in state.price_moves.values() if move.useful_until > now),
    )


def digest_of(frame: ContextFrame) -> str:
    content = frame.model_dump_json(
        exclude={
            "id": True,
            "timestamp": True,
            "temporal": {"local_time"},
            "environment": {"weather": {"temperature_celsius"}},
            "observations": {"__all__": {"event_id", "read_at"}},
        }
    )
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def active_devices(state: CollectorState, now: datetime) -> tuple[str, ...]:
    channels = {seen.channel for seen in state.connections.values() if seen.until > now}
    return tuple(sorted(DEVICE_ON_CHANNEL.get(channel, channel) for channel in channels))


def turning_points(state: CollectorState, after: datetime) -> Iterator[datetime]:
    """Instants at which the frame may change although no source has, the next one among them."""
    yield from (seen.until for seen in state.connections.values())
    yield from (move.useful_until for move in state.price_moves.values())
    yield from state.whereabouts.turning_points()
    if not (contents := state.contents()):
        return
    today, hours = state.settings.day_of(after), state.work_days.hours()
    yield from (state.settings.at(today, clock) for clock in (*TIME_BLOCKS, hours.start, hours.end))
    yield state.settings.at(today, days_later=1)
    yield from (news.useful_until for news in state.news.values())
    for event in state.agenda:
        if event.end > after and event.is_on:
            yield from (event.start, event.end)
            if event.is_meeting:
                yield event.start - NEAR
            if event.start - NEAR > after and event.is_meeting:
                break  # The agenda is in order, so nothing else turns sooner.
    for read in contents:
        yield from (task.due for task in read.tasks if task.due and not task.completed)
    yield from (signal.until for signal in state.signals())
    yield from conversation.turning_points(state.messages(), after)
    for forecast in state.forecasts():
        yield from weather.turning_points(forecast, after)


def _calendar(state: CollectorState, now: datetime) -> CalendarContext:
    settings = state.settings
    today = settings.day_of(now)
    dawn, midnight, next_midnight = (settings.at(today, days_later=days) for days in (0, 1, 2))
    agenda = [event for event in state.agenda if event.is_on]
    ahead = [event for event in agenda if event.end > now]
    near = list(takewhile(lambda event: event.start < next_midnight, ahead))
    of_today = [event for event in near if event.start < midnight]
    of_tomorrow = [event for event in near if event.start >= midnight or event.end > midnight]
    ended = [e for e in agenda if dawn - LAST_NIGHT < e.end <= now and e.is_meeting]
    return CalendarContext(
        current=next((e for e in reversed(of_today) if e.is_meeting and e.start <= now), None),
        next=tuple(islice((e for e in ahead if e.is_meeting and e.start > now), 3)),
        today_remaining=tuple(of_today[:MOST_EVENTS_A_DAY]),
        tomorrow_preview=tuple(of_tomorrow[:MOST_EVENTS_A_DAY]),
        changes=tuple(news for news in state.news.values() if news.useful_until > now),
        usual_start=_usual_start(agenda, settings, today + timedelta(days=1)),
        ended=tuple(e for e in ended if e.people or e.people_count)[-MOST_ENDED:],
    )


def _usual_start(agenda: Sequence[CalendarEvent], settings: Settings, besides: date) -> str | None:
    zone = settings.zone
    first_starts: dict[date, time] = {}
    for local in (event.start.astimezone(zone) for event in agenda if event.is_meeting):
        first_starts.setdefault(local.date(), local.time())
    starts = sorted(start for day, start in first_starts.items() if day != besides)
    return f"{starts[len(starts) // 4]:%H:%M}" if len(starts) >= DAYS_THAT_SHOW_A_HABIT else None


def _tasks(state: CollectorState, now: datetime) -> TaskContext:
    today = state.settings.day_of(now)
    dawn, horizon = (state.settings.at(today, days_later=days) for days in (0, 2))
    tasks = {task.id: task for read in state.contents() for task in read.tasks}.values()
    done = [task for task in tasks if task.completed]
    to_do = [task for task in tasks if not task.completed]
    overdue: list[Task] = []
    due_soon: list[Task] = []
    for due, task in sorted(((t.due, t) for t in to_do if t.due), key=lambda pair: pair[0]):
        if due < dawn if task.all_day else due <= now:
            overdue.insert(0, task)
        elif due < horizon:
            due_soon.append(task)
    projects = Counter(name for task in to_do for name in task.projects).most_common(MOST_TASKS)
    done.sort(key=lambda task: task.completed_at.timestamp() if task.completed_at else 0)
    reviews = {review.id: review for read in state.contents() for review in read.reviews}
    return TaskContext(
        recent_completed=tuple(reversed(done[-5:])),
        active_projects=tuple(Project(name=name, open_tasks=count) for name, count in projects),
        overdue=tuple(overdue[:MOST_TASKS]),
        recurring=tuple(islice(_recurring(to_do, done), MOST_TASKS)),
        due_soon=tuple(due_soon[:MOST_TASKS]),
        reviews=tuple(islice(reviews.values(), MOST_TASKS)),
    )


def _recurring(to_do: Sequence[Task], done: Sequence[Task]) -> Iterator[Task]:
    """Those that their list repeats, and those that the person keeps writing down again."""
    rounds = Counter(task.title.casefold() for task in done)
    return (t for t in to_do if t.recurring or rounds[t.title.casefold()] >= ROUNDS_OF_A_CHORE)


def _location(state: CollectorState, now: datetime) -> LocationContext:
    location = state.whereabouts.context(now)
    at_work = location.label is not None and state.whereabouts.is_workplace(location.label)
    return location.model_copy(update={"at_work": at_work})


def _temporal(state: CollectorState, now: datetime) -> TemporalContext:
    local, hours = now.astimezone(state.settings.zone), state.work_days.hours()
    clock, is_work_day = f"{local:%H:%M}", local.weekday() in hours.weekdays
    return TemporalContext(
        local_time=clock,
        day_of_week=WEEKDAYS[local.weekday()],
        time_block=TIME_BLOCKS[max(start for start in TIME_BLOCKS if start <= clock)],
        is_work_hours=is_work_day and hours.start <= clock < hours.end,
        is_weekend=local.weekday() >= 5,
        work_ends_at=state.settings.at(local.date(), hours.end) if is_work_day else None,
    )


def _observations(state: CollectorState) -> Iterator[Observation]:
    for source_id, source in state.sources.items():
        if contents := source.contents:
            yield Observation(
                source_id=source_id,
                label=contents.read.title or source.address.label,
                kind=contents.read.kind,
                event_id=contents.event_id,
                read_at=contents.read_at,
                first_read_at=contents.first_read_at,
                broken_at=source.broken_at,
                problem=source.problem if source.broken_at else None,
            )
