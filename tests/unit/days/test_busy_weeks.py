from datetime import timedelta

import pytest

from crosspoll_events.cards import CardAnswered
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import Life, invited

STARTS = ("09:00", "09:30", "10:00", "11:00", "13:00", "13:30", "14:30", "16:00", "16:30")
GUESTS = invited("ACCEPTED")


def series(_days):
    daily = "RRULE:FREQ=DAILY"
    return {"a.ics": calendar(*(meeting(f"Sync {s}", at(s), daily, *GUESTS) for s in STARTS))}


def one_offs(days, minutes=30):
    meetings = (
        meeting(f"Talk {day} {start}", at(start, day), *GUESTS, minutes=minutes)
        for day in range(days)
        for start in STARTS
    )
    return {"a.ics": calendar(*meetings)}


def with_tasks_and_clashes(days):
    """Some of the tasks' cards are due at the same moment as a reminder, or just before."""
    deadlines = (
        f"Task {day} {clock} due:{at('00:00', day):%Y-%m-%d}{clock}\n"
        for day in range(-10, days)
        for clock in ("", "T10:14", "T10:45", "T14:15")
    )
    return one_offs(days, minutes=45) | {"todo.txt": "".join(deadlines).encode()}


@pytest.mark.parametrize(
    ("files", "days", "reminded", "dismissed"),
    [(series, 20, 180, 45), (one_offs, 3, 27, 7), (with_tasks_and_clashes, 7, 63, 16)],
)
def test_nine_meetings_a_day_each_get_a_punctual_reminder(files, days, reminded, dismissed):
    life = Life(files(days))
    starts = [at(start, day) for day in range(days) for start in STARTS]

    for start in starts[::4]:
        life.simulation.run_until(start - timedelta(minutes=14))
        showing = [delivery for delivery in life.deliveries() if delivery.kind == "card"]
        life.simulation.tell(CardAnswered(card_id=showing[-1].card_id, answer="dismiss"))
    life.simulation.run_until(at("00:00", day=days))

    reminders = life.cards("meeting_soon")
    assert [card.delivered_at + timedelta(minutes=15) for card in reminders] == starts
    assert len(reminders) == reminded
    assert sum(card.status == "rejected" for card in reminders) == dismissed
