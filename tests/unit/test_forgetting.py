"""A snapshot must not keep what retention takes out of the log."""

from datetime import UTC, datetime, timedelta

from crosspoll_cli.previewing import simulate
from crosspoll_collector.rules import forget
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.settings import DEFAULT_SETTINGS
from tests.support.calendars import calendar, meeting
from tests.unit.days.life import Life

START = datetime(2026, 3, 17, 9, tzinfo=UTC)


def test_no_state_holds_a_meeting_that_is_past_its_retention():
    files = {"work.ics": calendar()}
    life = simulate(files, DEFAULT_SETTINGS, START)
    files["work.ics"] = calendar(meeting("Oncologist", START + timedelta(hours=1)))
    life.run_until(START + timedelta(minutes=50))
    files["work.ics"] = b"<html>Sign in</html>"
    life.run_until(START + timedelta(minutes=62))

    def holders():
        return {name for name, user in life.users.items() if "Oncologist" in user.state.dump()}

    def expire(before):
        expired = HistoryExpired(before=dict.fromkeys(dict(DEFAULT_SETTINGS.retention), before))
        for rules in life.services:
            rules.forget(life.users[rules.name].state, expired)

    expire(START)
    assert holders() == {"collector", "predictor", "router"}
    expire(START + timedelta(days=3))
    assert holders() == set()


def test_no_state_holds_an_old_completed_task_of_a_person_who_is_still_active():
    task = {"title": "Call the oncologist", "completedAt": "2025-06-01T08:30"}
    life = Life({}, start="2025-06-01 09:00").push({"type": "tasks", "tasks": [task]})
    life.down("10:00", "2026-06-01 09:00").did("run")

    expired = HistoryExpired(before=dict.fromkeys(dict(DEFAULT_SETTINGS.retention), START))
    for rules in life.simulation.services:
        rules.forget(life.state(rules.name), expired)
    life.did("swim").did("rest")

    users = life.simulation.users
    assert {name for name, user in users.items() if "oncologist" in user.state.dump()} == set()


def test_no_state_holds_the_last_weather_that_a_silent_phone_pushed():
    life = Life({}, start="2025-06-01 09:00").push({"type": "weather", "condition": "haar"})
    state = life.state("collector")

    def holds_it_after_expiring(before):
        cutoffs = dict.fromkeys(dict(DEFAULT_SETTINGS.retention), before)
        forget(state, HistoryExpired(before=cutoffs))
        return "haar" in state.dump()

    assert holds_it_after_expiring(START - timedelta(days=365))
    assert not holds_it_after_expiring(START)
