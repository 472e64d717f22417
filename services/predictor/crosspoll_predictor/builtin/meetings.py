"""Rules about single meetings."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import combinations

from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.frames import ContextFrame, MeetingChange
from crosspoll_events.predictions import Action
from crosspoll_events.preparation import Homework, about, company
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.phrases import clock, day, day_and_clock, guests, name
from crosspoll_predictor.candidates import Candidate

IMMINENT = "imminent"
CALENDAR = "calendar"
CLASH_NOTICE = timedelta(hours=24)
LONGEST_THAT_CLASHES = timedelta(hours=12)  # Longer, it is a trip or a conference.
MOST_CLASHES = 30


def meeting_soon(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    lead = settings.reminders.meeting_lead_min
    for meeting in meetings_in(frame):
        at = clock(meeting.start, settings)
        yield Candidate(
            key=_occurrence(meeting),
            topic=f"series:{meeting.series_id}",
            not_before=meeting.start - timedelta(minutes=lead),
            expires_at=meeting.start,
            title=f"{name(meeting)} at {at}",
            text=" ".join([f"{name(meeting)} starts at {at}.", *_particulars(meeting)]),
            url=meeting.url,
            action=preparing(_homework(meeting, settings), meeting=meeting.model_dump(mode="json")),
            reasoning=f"It is on your calendar, and reminders come {lead} minutes ahead.",
            based_on=("calendar",),
            urgency="immediate",
            category="preparation",
            time_critical=True,
            may_wake=meeting.response in ("own", "accepted"),
            merge_key=IMMINENT,
            keeps_current=True,
        )


def meeting_changed(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    lead = timedelta(minutes=settings.reminders.meeting_lead_min)
    for change in frame.calendar.changes:
        meeting = change.meeting
        starts = (meeting.start, change.previous_start or meeting.start)
        imminent = any(abs(start - change.noticed_at) <= lead for start in starts)
        title, text = _tell(change, settings)
        yield Candidate(
            key=f"{change.kind}:{_occurrence(meeting)}",
            # Not the reminder's topic: finding this news obvious must not silence the reminder.
            topic=f"series:{meeting.series_id}:news",
            not_before=change.noticed_at,
            expires_at=change.useful_until,
            title=title,
            text=text,
            reasoning="Your calendar changed for the next 24 hours.",
            based_on=("calendar",),
            urgency="immediate" if imminent else "soon",
            time_critical=imminent,
            merge_key=IMMINENT if imminent else CALENDAR,
        )


def meetings_clash(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    meetings = [
        m for m in meetings_in(frame) if timedelta(0) < m.end - m.start <= LONGEST_THAT_CLASHES
    ]
    overlapping = ((a, b) for a, b in combinations(meetings, 2) if b.start < a.end)
    clashes = sorted(overlapping, key=lambda pair: pair[1].start)[:MOST_CLASHES]
    # A day's clashes are told together, ahead of its first, so that they make one card.
    notice: dict[date, datetime] = {}
    for first, second in clashes:
        told_at = notice.setdefault(settings.day_of(second.start), second.start - CLASH_NOTICE)
        yield Candidate(
            key=f"{_occurrence(first)}:{_occurrence(second)}",
            topic="clash:" + ":".join(sorted((first.series_id, second.series_id))),
            not_before=told_at,
            expires_at=second.start,
            title=f"{name(first)} clashes with {name(second)}",
            text=(
                f"{name(first)} ({_span(first, settings)}) clashes with {name(second)} "
                f"({_span(second, settings)}) on {day(second.start, settings)}."
            ),
            reasoning="They overlap, and you have declined neither.",
            based_on=("calendar",),
            merge_key=CALENDAR,
        )


def meetings_in(frame: ContextFrame) -> list[CalendarEvent]:
    """Today's that have not ended and tomorrow's, by start."""
    events = (*frame.calendar.today_remaining, *frame.calendar.tomorrow_preview)
    return list({event.id: event for event in events if event.is_meeting}.values())


def preparing(homework: Homework, **payload: object) -> Action:
    carried = homework.model_dump(mode="json", exclude_defaults=True)
    return Action(type="prepare", payload=payload | {"homework": carried})


def _homework(meeting: CalendarEvent, settings: Settings) -> Homework:
    """The query names people, but never by address: it may be allowed to reach a search engine."""
    people = (person.name for person in company(meeting, settings.email))
    names = ", ".join(each for each in people if "@" not in each and each not in meeting.summary)
    query = f"{name(meeting)} with {names}" if names else name(meeting)
    return Homework(query=query, about=about(meeting, settings.email))


def _occurrence(meeting: CalendarEvent) -> str:
    return f"{meeting.id}:{meeting.start.timestamp():.0f}"


def _span(meeting: CalendarEvent, settings: Settings) -> str:
    return f"{clock(meeting.start, settings)} to {clock(meeting.end, settings)}"


def _particulars(meeting: CalendarEvent) -> Iterator[str]:
    if meeting.location and meeting.location != meeting.url:
        yield f"Where: {meeting.location.rstrip('.')}."
    if meeting.others_declined:
        yield "Everyone else has declined."
    elif who := guests(meeting):
        yield f"With {who.rstrip('.')}."
    if meeting.url:
        yield f"Join: {meeting.url}"


def _tell(change: MeetingChange, settings: Settings) -> tuple[str, str]:
    what, when = name(change.meeting), day_and_clock(change.meeting.start, settings)
    match change.kind:
        case "added":
            return f"New: {what}", f"{what} was added for {when}."
        case "moved":
            before = day_and_clock(change.previous_start or change.meeting.start, settings)
            return f"Moved: {what}", f"{what} moved to {when}, from {before}."
        case "cancelled":
            return f"Cancelled: {what}", f"{what} on {when} was cancelled."
        case "removed":
            return f"Cancelled: {what}", f"{what} on {when} was cancelled or removed."
        case "deserted":
            return f"Nobody else is coming: {what}", f"Everyone else declined {what} on {when}."
