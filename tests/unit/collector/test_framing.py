import pytest

from crosspoll_collector.rules import RULES
from crosspoll_common.testing import given
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.briefing import Briefing
from crosspoll_events.frames import FrameBuilt, PresenceChanged
from crosspoll_events.predictions import FrameCameDue
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings
from crosspoll_events.sources import DeviceSighted
from tests.unit.collector.samples import asked, at, collector, event, frame_of, read, task


def ids(items):
    return [item.id for item in items]


def frames_until(scenario, end):
    """When frames are built while the source does not change."""
    times = []
    while scenario.due < end:
        decisions = scenario.when_due().decisions
        times += [built.frame.timestamp for built in decisions if isinstance(built, FrameBuilt)]
        if scenario.jobs:
            scenario.when(asked(scenario).unchanged()).then_nothing()
    return times


def test_there_is_no_frame_and_no_timer_without_a_source():
    scenario = given(RULES, SettingsChanged(settings=Settings()), now=at("09:00"))

    scenario.then_nothing()
    assert scenario.due is None


def test_48_syncs_that_find_nothing_new_give_no_frame():
    review = event("Review", at("10:00", day=1))
    scenario = collector(review, now=at("12:00"))

    for _ in range(48):
        scenario.when_due().then_nothing()
        scenario.when(read(scenario, review)).then_nothing()

    assert scenario.now == at("16:00")


def test_a_new_room_gives_a_frame():
    scenario = collector(event("Review", at("10:00"))).when_due()
    scenario.when(read(scenario, event("Review", at("10:00"), location="Room 4")))

    assert frame_of(scenario).calendar.next[0].location == "Room 4"


def test_the_predictor_gets_a_frame_when_it_asks_though_nothing_changed():
    scenario = collector().after(minutes=1).when(FrameCameDue())

    assert frame_of(scenario).timestamp == at("09:01")


def test_time_alone_gives_a_frame_exactly_when_it_changes_the_content():
    scenario = collector(
        event("Workshop", at("09:32"), minutes=121),
        event("Call", at("10:07")),
        event("Skipped", at("10:11"), response="declined"),
        task("Pay", at("11:01")),
    )

    nearing = ["09:02", "09:37"]
    turns = sorted([*nearing, "09:32", "10:07", "10:37", "11:01", "11:33", "12:00"])
    assert frames_until(scenario, at("13:00")) == list(map(at, turns))


def test_the_calendar_is_split_into_now_next_today_and_tomorrow():
    scenario = collector(
        event("Over", at("08:00")),
        event("Now", at("08:45")),
        event("Focus", at("10:00"), kind="focus"),
        event("Declined", at("11:00"), response="declined"),
        event("Cancelled", at("12:00"), cancelled=True),
        event("Overnight", at("23:45")),
        event("Midnight", at("00:00", day=1), minutes=0),
        *(event(f"Day {day}", at("10:00", day)) for day in (2, 3)),
    )

    calendar = frame_of(scenario).calendar
    assert calendar.current.id == "Now"
    assert ids(calendar.next) == ["Overnight", "Midnight", "Day 2"]
    assert ids(calendar.today_remaining) == ["Now", "Focus", "Overnight"]
    assert ids(calendar.tomorrow_preview) == ["Overnight", "Midnight"]


@pytest.mark.parametrize(
    ("starts", "usual"),
    [(["09:00", "09:00"], None), (["06:00", "09:30", "10:00", "14:00"], "09:30")],
)
def test_the_usual_start_needs_three_days_and_overlooks_an_odd_one(starts, usual):
    past = [event(f"Day {day}", at(clock, -day)) for day, clock in enumerate(starts, 1)]

    frame = frame_of(collector(*past, event("Tomorrow", at("05:00", day=1))))

    assert frame.calendar.usual_start == usual


def test_a_task_that_was_done_twice_and_is_open_again_recurs_and_the_twin_is_told():
    def done(title, day):
        fields = {"id": f"{title} {day}", "completed": True, "completed_at": at("08:00", day=day)}
        return task(title, None).model_copy(update=fields)

    past = done("water plants", -4), done("Water plants", -2), done("Call Ana", -1)
    scenario = collector(*past, task("Water plants", None), task("Call Ana", None))
    frame = scenario.decisions[-1].frame

    assert ids(frame.tasks.recurring) == ["Water plants"]
    assert '"recurring":["Water plants"]' in Briefing(DEFAULT_SETTINGS).of(frame)


def test_tasks_are_sorted_by_their_deadlines():
    scenario = collector(
        task("Yesterday", at("00:00", day=-1), all_day=True, projects=["tax"]),
        task("At eight", at("08:00"), projects=["tax"]),
        task("Today", at("00:00"), all_day=True),
        task("Next week", at("00:00", day=7), all_day=True, recurring=True),
        task("Done", at("08:00"), completed=True),
        task("Some day", None),
    )

    tasks = frame_of(scenario).tasks
    assert ids(tasks.overdue) == ["At eight", "Yesterday"]
    assert ids(tasks.due_soon) == ["Today"]
    assert (ids(tasks.recurring), ids(tasks.recent_completed)) == (["Next week"], ["Done"])
    assert [(project.name, project.open_tasks) for project in tasks.active_projects] == [("tax", 2)]


def test_the_time_of_day_is_the_persons():
    scenario = collector().when(SettingsChanged(settings=Settings(timezone="America/Los_Angeles")))

    temporal = frame_of(scenario.when(asked(scenario).unchanged())).temporal

    assert (temporal.local_time, temporal.time_block) == ("02:00", "night")
    assert not temporal.is_work_hours


def test_a_device_is_active_until_its_sighting_runs_out():
    scenario = collector().when(
        DeviceSighted(channel="macos", connection_id="1", until=at("09:02"))
    )

    scenario.then(PresenceChanged(active_devices=["macbook"]), FrameBuilt)
    scenario.when_due().then(PresenceChanged(), FrameBuilt)
    assert scenario.now == at("09:02")
