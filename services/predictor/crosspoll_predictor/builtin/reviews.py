"""The rule about reviews that wait."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

from crosspoll_events.activities import FOCUS_ENDS
from crosspoll_events.frames import ContextFrame
from crosspoll_events.predictions import Action
from crosspoll_events.routines import Expectation
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.phrases import counted, excerpt, listing
from crosspoll_predictor.candidates import Candidate

POMODOROS_IN_A_STRETCH = 3
PAUSE_LASTS = timedelta(minutes=30)
LIKELY = 0.5
AFTER_FOCUS = "after focus"
_FOCUS = re.compile(r"pomodoro|focus|deep work", re.I)
_REVIEWING = re.compile(r"\b(code review|pull request|prs?\b)|^reviews?$", re.I)


class Moment(NamedTuple):
    name: str
    start: datetime
    end: datetime
    reasoning: str
    opening: str = ""
    closing: str = ""
    habits: tuple[Expectation, ...] = ()


def reviews_waiting(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    """At the day's first pause after focused work, and once each working day."""
    if not (reviews := frame.tasks.reviews):
        return
    waiting = f"{counted(len(reviews), 'review')} {'is' if len(reviews) == 1 else 'are'} waiting"
    named = listing([f"{review.reference} {excerpt(review.title, 50)}" for review in reviews], 3)
    pause, daily = _pause(frame), _daily(frame, settings)
    # It is never due. It keeps the key on offer between pauses, so that a day has one such card.
    no_pause = Moment(AFTER_FOCUS, frame.timestamp, frame.timestamp, "")
    # The day's mention, if it is still to come, keeps out of a pause's way.
    for moment in filter(None, (pause or no_pause, daily)):
        start = max(moment.start, pause.end) if pause and moment is daily else moment.start
        yield Candidate(
            key=f"{settings.day_of(frame.timestamp)}:{moment.name}",
            topic=f"reviews:{moment.name}",
            not_before=start,
            expires_at=moment.end,
            title=waiting,
            text=f"{moment.opening}{waiting} for you: {named}.{moment.closing}",
            url=reviews[0].url,
            action=Action(type="suggest", payload={"prs": [each.reference for each in reviews]}),
            reasoning=moment.reasoning,
            based_on=("review requests", *(["routines"] if moment.habits else [])),
            category="suggestion",
            probability=0.8,
            pattern_ids=tuple(habit.pattern.id for habit in moment.habits),
            keeps_current=moment is not no_pause,
        )


def _pause(frame: ContextFrame) -> Moment | None:
    recent = [a for a in frame.routine.recent if a.kind != "cue" or a.action == FOCUS_ENDS]
    stretch = list(takewhile(lambda activity: _FOCUS.search(activity.action), reversed(recent)))
    if not stretch or (len(stretch) < POMODOROS_IN_A_STRETCH and stretch[0].action != FOCUS_ENDS):
        return None
    ended = stretch[0].until or stretch[0].time
    if frame.timestamp >= ended + PAUSE_LASTS:
        return None
    habits = tuple(
        each
        for each in frame.routine.expected
        if each.probability >= LIKELY and _FOCUS.search(each.pattern.trigger.after)
    )
    return Moment(
        AFTER_FOCUS,
        ended,
        ended + PAUSE_LASTS,
        "You have just finished a stretch of focused work.",
        opening="That was a good stretch of focus. ",
        closing=" Review now, or take a break first?",
        habits=habits,
    )


def _daily(frame: ContextFrame, settings: Settings) -> Moment | None:
    now, ends = frame.timestamp, frame.temporal.work_ends_at
    if not ends:
        return None
    for each in frame.routine.expected:
        is_today = settings.day_of(each.not_before) == settings.day_of(now)
        if is_today and each.probability >= LIKELY and _REVIEWING.search(each.pattern.action):
            reasoning = "You usually do reviews about now."
            return Moment("daily", each.not_before, ends, reasoning, habits=(each,))
    start = max(settings.at(settings.day_of(now), settings.reminders.reviews_at), now)
    if meeting := frame.calendar.current:
        start = max(start, meeting.end)
    return Moment("daily", start, ends, "They were asked of you, and it is a working day.")
