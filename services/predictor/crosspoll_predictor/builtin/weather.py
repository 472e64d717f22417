"""The rule about rain."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from crosspoll_events.frames import ContextFrame
from crosspoll_events.predictions import Action
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.meetings import meetings_in
from crosspoll_predictor.builtin.phrases import clock, name, sentence
from crosspoll_predictor.candidates import Candidate

NOTICE = timedelta(minutes=20)
JOURNEY = timedelta(minutes=45)
TRAVEL = timedelta(minutes=30)
LIKELY = 0.5
TRAFFIC = "traffic"
_STREET_ADDRESS = re.compile(r"\d.*,.*\w\w|,.*\w\w.*\b\d{4,5}\b")
_INDOORS = re.compile(r"\b(room|floor|raum|salle|zoom|teams)\b|://", re.I)


class Leaving(NamedTuple):
    at: datetime
    topic: str
    words: str
    probability: float
    """That the card is wanted. Rain is no certainty, and nor is leaving."""
    based_on: str
    pattern_ids: tuple[str, ...] = ()


def rain_before_leaving(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    weather, now = frame.environment.weather, frame.timestamp
    if not weather or not (starts := now if weather.wet else weather.wet_from):
        return
    caught = (each for each in _leavings(frame, settings) if starts <= each.at + JOURNEY)
    if not (leaving := min(caught, key=lambda each: each.at, default=None)):
        return
    if weather.wet:
        title = f"{weather.condition.capitalize()} outside"
    else:
        title = f"{weather.wet_condition.capitalize()} from {clock(starts, settings)}"
    traffic = [sentence(s.text) for s in frame.environment.signals if s.name == TRAFFIC]
    local = leaving.at.astimezone(settings.zone)
    yield Candidate(
        key=f"{local:%F %p}",  # Once for the way out, and once for the way back.
        topic=f"rain:{leaving.topic}",
        not_before=leaving.at if frame.location.commuting else leaving.at - NOTICE,
        expires_at=leaving.at + NOTICE,
        title=title,
        text=" ".join([f"{title}, {leaving.words}.", *traffic]),
        action=Action(payload={"weather": True, "traffic": bool(traffic)}),
        reasoning="You are likely to be outside when it comes down.",
        based_on=(weather.credit or "weather", leaving.based_on, *([TRAFFIC] if traffic else [])),
        urgency="immediate",
        probability=leaving.probability,
        pattern_ids=leaving.pattern_ids,
        keeps_current=True,
    )


def _leavings(frame: ContextFrame, settings: Settings) -> Iterator[Leaving]:
    now, location = frame.timestamp, frame.location
    if location.commuting:
        if not (frame.environment.weather and frame.environment.weather.wet):  # They know.
            yield Leaving(now, "on the way", "while you are on your way", 0.85, "location")
        return
    learned = [
        each
        for each in frame.routine.expected
        if each.pattern.kind == "departure" and each.probability >= LIKELY
    ]
    for each in learned:
        words = f"and you usually {each.pattern.action} about {clock(each.usual_at, settings)}"
        yield Leaving(
            each.usual_at, each.pattern.action, words, 0.8, "routines", (each.pattern.id,)
        )
    ends, may_be_at_work = frame.temporal.work_ends_at, location.at_work or not location.label
    if ends and now < ends + NOTICE and may_be_at_work and not learned:
        words = f"and your work day ends about {clock(ends, settings)}"
        yield Leaving(ends, "after work", words, 0.8 if location.at_work else 0.7, "work hours")
    for meeting in meetings_in(frame):
        is_out = _STREET_ADDRESS.search(meeting.location) and not _INDOORS.search(meeting.location)
        if is_out and now < meeting.start - TRAVEL + NOTICE:
            words = f"and {name(meeting)} is at {meeting.location.rstrip('.')}"
            yield Leaving(meeting.start - TRAVEL, meeting.series_id, words, 0.75, "calendar")
