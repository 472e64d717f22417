"""Rules about a day as a whole."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from crosspoll_events.agenda import CalendarEvent, Task
from crosspoll_events.frames import ContextFrame
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.phrases import clock, counted, listing, name
from crosspoll_predictor.candidates import Candidate

BRIEF_USEFUL_FOR = timedelta(hours=4)
ITEMS_IN_A_BRIEF = 12
EARLY_BY = timedelta(hours=1)
NEVER_EARLY_FROM = "10:00"
ASSUMED_USUAL_START = "09:00"


def morning_brief(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    """Only for today: midnight brings a new frame, and tomorrow's brief with it."""
    today = settings.day_of(frame.timestamp)
    at, midnight = (
        settings.at(today, settings.reminders.morning_brief_at),
        settings.at(today, days_later=1),
    )
    if not any(source.first_read_at <= at for source in frame.observations):
        return  # A calendar that was added since is not news.
    due = [task for task in frame.tasks.due_soon if task.due and task.due < midnight]
    lines = list(_brief(frame.calendar.today_remaining, due, frame.tasks.overdue, settings))
    if lines:
        yield Candidate(
            key=today.isoformat(),
            topic="series:morning-brief",
            not_before=at,
            expires_at=min(at + BRIEF_USEFUL_FOR, midnight),
            title=f"Your {today:%A}",
            text="\n".join(lines),
            reasoning=f"The morning brief comes at {settings.reminders.morning_brief_at}.",
            based_on=(
                *(("calendar",) if frame.calendar.today_remaining else ()),
                *(("tasks",) if due or frame.tasks.overdue else ()),
            ),
        )


def early_start(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    today = settings.day_of(frame.timestamp)
    midnight = settings.at(today, days_later=1)
    first = next(
        (e for e in frame.calendar.tomorrow_preview if e.is_meeting and e.start >= midnight), None
    )
    usual = frame.calendar.usual_start or ASSUMED_USUAL_START
    if not first or first.start > settings.at(today, usual, days_later=1) - EARLY_BY:
        return
    if (at := clock(first.start, settings)) < NEVER_EARLY_FROM:
        yield Candidate(
            key=f"{first.start.timestamp():.0f}",
            topic=f"series:{first.series_id}:early",
            not_before=settings.at(today, settings.reminders.early_start_at),
            expires_at=midnight,
            title=f"Early start tomorrow: {at}",
            text=f"Tomorrow starts early, with {name(first)} at {at}.",
            reasoning=f"That is an hour or more before a usual start at {usual}.",
            based_on=("calendar",),
            category="reminder",
        )


def _brief(
    events: Sequence[CalendarEvent],
    due: Sequence[Task],
    overdue: Sequence[Task],
    settings: Settings,
) -> Iterator[str]:
    meetings = [f"{clock(e.start, settings)} {name(e)}" for e in events if e.is_meeting]
    if not (meetings or due):
        return  # Neither an all-day event nor the same overdue tasks again is worth a card.
    if meetings:
        yield f"{counted(len(meetings), 'meeting')} today: {listing(meetings, ITEMS_IN_A_BRIEF)}."
    if all_day := [event.summary for event in events if event.all_day and event.summary]:
        yield f"All day: {listing(all_day, ITEMS_IN_A_BRIEF)}."
    if due:
        yield f"Due today: {listing([task.title for task in due], ITEMS_IN_A_BRIEF)}."
    if overdue:
        yield f"Overdue: {listing([task.title for task in overdue], 3)}."
