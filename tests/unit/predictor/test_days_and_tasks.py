import pytest

from crosspoll_events.predictions import PredictionWithdrawn
from crosspoll_predictor.builtin.days import early_start, morning_brief
from crosspoll_predictor.builtin.tasks import task_due, task_overdue
from tests.unit.collector.samples import at, event, task
from tests.unit.predictor.samples import made, predictor, see, texts

REVIEW = event("Review", at("10:00"))
HOLIDAY = event("Holiday", at("00:00"), minutes=24 * 60, all_day=True)
TODAY = task("Send figures", at("00:00"), all_day=True)
YESTERDAY = task("Book the room", at("00:00", day=-1), all_day=True)
TIMED = task("Call the bank", at("14:30"))


def test_the_brief_sums_up_the_day_once():
    day = HOLIDAY, REVIEW, event("Focus", at("11:00"), kind="focus"), event("Lunch", at("12:00"))
    tasks = {"due": [TODAY, task("Not yet", at("09:00", day=1))], "overdue": [YESTERDAY]}
    scenario = see(predictor(morning_brief), at("08:00"), *day, **tasks)

    assert texts(scenario) == [
        "2 meetings today: 10:00 Review and 12:00 Lunch.\n"
        "All day: Holiday.\n"
        "Due today: Send figures.\n"
        "Overdue: Book the room."
    ]
    see(scenario, at("09:00"), *day, **tasks).then_nothing()


def test_a_day_with_no_meeting_or_deadline_of_its_own_has_no_brief():
    since_sunday = event("Conference", at("09:00", day=-1), minutes=3 * 24 * 60)
    scenario = predictor(morning_brief)

    see(scenario, at("08:00"), since_sunday, HOLIDAY, overdue=[YESTERDAY]).then_nothing()


def test_a_calendar_that_is_added_after_the_brief_was_due_gets_none():
    see(predictor(morning_brief), at("08:30"), REVIEW, added=at("08:30")).then_nothing()


@pytest.mark.parametrize(("now", "briefs"), [("11:59", 1), ("12:00", 0)])
def test_a_brief_may_be_up_to_four_hours_late(now, briefs):
    assert len(made(see(predictor(morning_brief), at(now), event("Talk", at("16:00"))))) == briefs


@pytest.mark.parametrize(
    ("start", "usual", "early"),
    [
        ("08:00", None, True),
        ("08:01", None, False),
        ("07:00", "07:30", False),
        ("09:30", "11:00", True),
        ("10:00", "14:00", False),
        ("00:05", None, False),
    ],
)
def test_a_start_is_early_if_an_hour_before_the_usual(start, usual, early):
    tomorrow = [event("Flight", at(start, day=1))]

    scenario = see(predictor(early_start), at("20:00"), tomorrow=tomorrow, usual_start=usual)

    assert texts(scenario) == [f"Tomorrow starts early, with Flight at {start}."] * early


def test_a_late_night_does_not_hide_an_early_start():
    tomorrow = [event("Deploy", at("00:05", day=1)), event("Flight", at("06:00", day=1))]

    scenario = see(predictor(early_start), at("20:00"), tomorrow=tomorrow)

    assert texts(scenario) == ["Tomorrow starts early, with Flight at 06:00."]


@pytest.mark.parametrize(
    ("rule", "tasks", "clock", "text"),
    [
        (task_due, {"due": [TODAY]}, "09:00", "“Send figures” is due today."),
        (task_due, {"due": [TIMED]}, "13:30", "“Call the bank” is due at 14:30."),
        (
            task_overdue,
            {"overdue": [YESTERDAY]},
            "09:00",
            "“Book the room” is overdue: it was due on Sun 31 May.",
        ),
        (
            task_overdue,
            {"overdue": [task("Pay", at("07:00"))]},
            "07:15",
            "“Pay” is overdue: it was due on Mon 1 Jun at 07:00.",
        ),
    ],
)
def test_a_deadline_is_told_at_its_time(rule, tasks, clock, text):
    scenario = see(predictor(rule), at("07:00"), **tasks)

    assert scenario.due == at(clock)
    assert texts(see(scenario, at(clock), **tasks)) == [text]


def test_finishing_a_task_withdraws_its_card():
    scenario = see(predictor(task_due), at("09:00"), due=[TODAY])

    see(scenario, at("10:00")).then(PredictionWithdrawn)


def test_an_overdue_task_is_told_once_for_each_deadline():
    scenario = see(predictor(task_overdue), at("09:00"), overdue=[YESTERDAY])
    put_off = task(YESTERDAY.title, at("00:00", day=30), all_day=True)

    for day in (1, 2, 30):
        see(scenario, at("09:00", day), overdue=[YESTERDAY]).then_nothing()
    assert len(made(see(scenario, at("09:00", day=31), overdue=[put_off]))) == 1


def test_a_deadline_of_another_year_says_so():
    old = task("Renew", at("00:00", day=-365), all_day=True)

    [text] = texts(see(predictor(task_overdue), at("09:00"), overdue=[old]))

    assert text.endswith("Sun 1 Jun 2025.")


def test_an_old_deadline_that_only_now_fits_in_the_frame_is_not_news():
    see(predictor(task_overdue), at("09:00", day=10), overdue=[YESTERDAY]).then_nothing()
