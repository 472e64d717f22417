"""`agenda` and `preview`, through the installed command."""

import json
import os

import pytest

from tests.support import forks
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import ME, SIGN_IN_PAGE, entry, invited
from tests.unit.predictor.plugins import install_the_manuals_sample

MONDAY = f"--from 2026-06-01 --to 2026-06-02 --tz Europe/Berlin --me {ME}"
FILES = {
    "work.ics": calendar(
        entry("Fair", "DTSTART;VALUE=DATE:20260601"),
        meeting("Night call", at("01:00"), *invited("NEEDS-ACTION")),
        meeting("Interview [final]", at("08:00"), "LOCATION:Room 4"),
        meeting("Declined", at("09:00"), *invited("DECLINED")),
        meeting("Called off", at("10:00"), "STATUS:CANCELLED"),
    ),
    "todo.txt": b"Send figures due:2026-06-01\n",
    "page.ics": SIGN_IN_PAGE,
    "mars.ics": calendar(entry("Launch", "DTSTART;TZID=Mars/Olympus:20260601T100000")),
    "ticks.ics": calendar(meeting("Tick", at("00:00"), "RRULE:FREQ=SECONDLY")),
}


@pytest.fixture
def crosspoll(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    env = os.environ | {"CROSSPOLL_DATA": str(tmp_path / "data")}

    def run(line, **variables):
        return forks.run([forks.COMMAND, *line.split()], env | variables, tmp_path)

    return run


def test_agenda_lists_what_is_on(crosspoll):
    fair, call, interview = json.loads(crosspoll(f"agenda work.ics {MONDAY} --json").stdout)

    assert fair == {"start": "2026-06-01", "end": "2026-06-02", "allDay": True, "summary": "Fair"}
    assert call["summary"] == "Night call"
    assert (interview["start"], interview["allDay"]) == ("2026-06-01T08:00:00Z", False)


def test_agenda_shows_people_their_own_clock(crosspoll):
    last = crosspoll(f"agenda work.ics {MONDAY}").stdout.splitlines()[-1]

    assert " ".join(last.split()) == "Mon 01 Jun 10:00 10:30 Interview [final]"


def test_preview_gives_what_is_delivered_and_what_is_held_back(crosspoll):
    line = f"preview work.ics todo.txt {MONDAY} --set reminders.meeting_lead_min=5 --json"

    result = json.loads(crosspoll(line).stdout)

    assert [(card["deliveredAt"], card["category"]) for card in result["delivered"]] == [
        ("2026-06-01T06:00:00Z", "info"),
        ("2026-06-01T07:00:00Z", "task"),
        ("2026-06-01T07:55:00Z", "preparation"),
    ]
    assert [card["reason"] for card in result["heldBack"]] == ["quiet_hours"]


def test_the_manuals_sample_rule_speaks_once_installed(crosspoll, tmp_path):
    install_the_manuals_sample(tmp_path)

    *_, card, total = crosspoll(
        f"preview work.ics {MONDAY} --set rules.write_up=on", PYTHONPATH=str(tmp_path)
    ).stdout.splitlines()

    assert card.strip() == "Mon 01 Jun 10:25  Write up Interview [final] while it is fresh."
    assert total == "3 delivered, 1 held back."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("agenda missing.ics", "missing.ics"),
        ("agenda todo.txt", "task list"),
        (f"agenda ticks.ics {MONDAY}", "Tick"),
        ("agenda work.ics --tz Europe/Berln", "Did you mean Europe/Berlin?"),
        ("agenda work.ics --from tomorrow", "--from cannot be 'tomorrow'"),
        ("agenda work.ics --from 2026-06-02 --to 2026-06-01", "--to must be after --from"),
        ("preview work.ics page.ics", "page.ics"),
        (f"preview mars.ics {MONDAY}", "Mars/Olympus"),
        ("preview work.ics --set rules.meeting_son=off", "Did you mean rules.meeting_soon?"),
        ("preview work.ics --from 2026-01-01 --to 2036-01-01", "at most 400 days"),
    ],
)
def test_a_mistake_gets_one_line_that_names_its_cause(crosspoll, line, cause):
    result = crosspoll(f"{line} --json")

    [message] = result.stderr.splitlines()
    assert cause in message
    assert (result.returncode, result.stdout) == (1, "")
