"""A line kept after one meeting, and quoted before the next."""

from collections.abc import Iterator
from datetime import timedelta

from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.frames import ContextFrame
from crosspoll_events.predictions import Action
from crosspoll_events.preparation import Homework, NoteOffer, about
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.meetings import meeting_soon, meetings_in, preparing
from crosspoll_predictor.builtin.phrases import clock, excerpt, guests, name, past_day
from crosspoll_predictor.candidates import Candidate

BACK_TO_BACK = timedelta(minutes=15)
FRESH_FOR = timedelta(hours=1)
LONGEST_MEETING = timedelta(hours=12)
LONGEST_QUOTE = 280


def meeting_note(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    """One offer for a run of meetings, once it is over: about the one with the fewest people."""
    calendar = frame.calendar
    attended = filter(_is_attended, (*calendar.ended, *calendar.today_remaining))
    for run in _runs(sorted(attended, key=lambda meeting: meeting.start)):
        over = max(meeting.end for meeting in run)
        meeting = min(reversed(run), key=lambda each: each.people_count or len(each.people))
        what = _with_guests(meeting)
        offer = NoteOffer(title=what, about=about(meeting, settings.email))
        yield Candidate(
            key=meeting.id,
            # Not the reminder's topic: having no use for notes must not silence the reminder.
            topic=f"series:{meeting.series_id}:note",
            not_before=over,
            expires_at=over + FRESH_FOR,
            title=f"A note on {name(meeting)}?",
            text=(
                f"{what} ended at {clock(meeting.end, settings)}. "
                "Keep a one-line note, and it is quoted before the next one."
            ),
            action=Action(type="suggest", payload=offer.model_dump(mode="json")),
            reasoning="You made or accepted the meeting, and no other follows at once.",
            based_on=("calendar",),
            urgency="whenever",
            category="suggestion",
            probability=0.7,
        )


def last_note(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    """It has the reminder's time and title, so that the two make one card."""
    if not frame.recollections:
        return
    for meeting, reminder in zip(meetings_in(frame), meeting_soon(frame, settings), strict=True):
        notes = tuple(each.note for each in frame.recollections if each.meeting_id == meeting.id)
        lines = [
            f"After {note.title} ({past_day(written, frame.timestamp, settings)}), "
            f"you noted: “{excerpt(note.text, LONGEST_QUOTE)}”"
            for note in notes
            if (written := note.published_at)
        ]
        if lines:
            quoting = {
                "topic": f"series:{meeting.series_id}:noted",
                "text": "\n".join(lines),
                "action": preparing(Homework(held=notes)),
                "reasoning": "You kept a note after a meeting of this series, or with its people.",
                "based_on": ("calendar", "your notes"),
                "category": "info",
            }
            yield reminder.model_copy(update=quoting)


def _with_guests(meeting: CalendarEvent) -> str:
    title, who = name(meeting), guests(meeting)
    if not who:
        return title
    return f"{title} ({who})" if " with " in title.casefold() else f"{title} with {who}"


def _is_attended(event: CalendarEvent) -> bool:
    is_with_others = bool(event.people or event.people_count) and not event.others_declined
    is_agreed = event.is_on and event.response in ("own", "accepted")
    is_short = event.end - event.start <= LONGEST_MEETING
    return event.is_meeting and is_agreed and is_with_others and is_short


def _runs(meetings: list[CalendarEvent]) -> list[list[CalendarEvent]]:
    runs: list[list[CalendarEvent]] = []
    for meeting in meetings:
        if runs and meeting.start <= max(each.end for each in runs[-1]) + BACK_TO_BACK:
            runs[-1].append(meeting)
        else:
            runs.append([meeting])
    return runs
