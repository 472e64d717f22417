"""Rules about a day as a whole."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from crosspoll_events.agenda import Task
from crosspoll_events.frames import CalendarContext, ContextFrame
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.meetings import CALENDAR
from crosspoll_predictor.builtin.phrases import clock, counted, listing, name
from crosspoll_predictor.candidates import Candidate

BRIEF_LASTS_AT_LEAST = timedelta(hours=1)
BRIEF_LASTS_AT_MOST = timedelta(hours=4)
ITEMS_IN_A_BRIEF = 12
OVERDUE_IN_A_BRIEF = 3
EARLY_BY = timedelta(hours=1)
NIGHT_ENDS = "03:00"  # A meeting before this is a late night, not an early start.
NEVER_EARLY_FROM = "10:00"
ASSUMED_USUAL_START = "09:00"


def morning_brief(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    """Only for today: midnight brings a new frame, and tomorrow's brief with it."""
    today = settings.day_of(frame.timestamp)
    at = settings.at(today, settings.reminders.morning_brief_at)
    midnight = settings.at(today, days_later=1)
    if not any(source.first_read_at <= at for source in frame.observations):
        return  # A calendar that was added since is not news.
    due = [task for task in frame.tasks.due_soon if task.due and task.due < midnight]
    if lines := list(_brief(frame, due, settings)):
        yield Candidate(
            key=today.isoformat(),
            topic="series:morning-brief",
            not_before=at,
            expires_at=min(_brief_ends(frame.calendar, at), midnight),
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
    dawn = settings.at(today, NIGHT_ENDS, days_later=1)
    meetings = (event for event in frame.calendar.tomorrow_preview if event.is_meeting)
    first = next((meeting for meeting in meetings if meeting.start >= dawn), None)
    usual = frame.calendar.usual_start or ASSUMED_USUAL_START
    if not first or first.start > settings.at(today, usual, days_later=1) - EARLY_BY:
        return
    if (at := clock(first.start, settings)) < NEVER_EARLY_FROM:
        yield Candidate(
            key=f"{first.start.timestamp():.0f}",
            topic=f"series:{first.series_id}:early",
            not_before=settings.at(today, settings.reminders.early_start_at),
            expires_at=settings.at(today, days_later=1),
            title=f"Early start tomorrow: {at}",
            text=f"Tomorrow starts early, with {name(first)} at {at}.",
            reasoning=f"That is an hour or more before a usual start at {usual}.",
            based_on=("calendar",),
            category="reminder",
            merge_key=CALENDAR,
        )


def _brief_ends(calendar: CalendarContext, at: datetime) -> datetime:
    """It lasts while a meeting is to come. One that turns up later is news, and no cause for it."""
    late = {
        change.meeting.id
        for change in calendar.changes
        if change.kind in ("added", "moved") and change.noticed_at > at
    }
    starts = [e.start for e in calendar.today_remaining if e.is_meeting and e.id not in late]
    return min(max([at + BRIEF_LASTS_AT_LEAST, *starts]), at + BRIEF_LASTS_AT_MOST)


def _brief(frame: ContextFrame, due: Sequence[Task], settings: Settings) -> Iterator[str]:
    events, today = frame.calendar.today_remaining, settings.day_of(frame.timestamp)
    meetings = [
        f"{clock(event.start, settings)} {name(event)}"
        for event in events
        if event.is_meeting and settings.day_of(event.start) == today
    ]
    if not (meetings or due):
        return  # Neither an all-day event nor the same overdue tasks again is worth a card.
    if meetings:
        yield f"{counted(len(meetings), 'meeting')} today: {listing(meetings, ITEMS_IN_A_BRIEF)}."
    if all_day := [event.summary for event in events if event.all_day and event.summary]:
        yield f"All day: {listing(all_day, ITEMS_IN_A_BRIEF)}."
    if due:
        yield f"Due today: {listing([task.title for task in due], ITEMS_IN_A_BRIEF)}."
    if overdue := [task.title for task in frame.tasks.overdue]:
        if len(overdue) > OVERDUE_IN_A_BRIEF:  # The frame cuts a long list short, so no count.
            overdue[OVERDUE_IN_A_BRIEF:] = ["more"]
        yield f"Overdue: {listing(overdue, len(overdue))}."
