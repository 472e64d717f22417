from datetime import timedelta

import pytest

from crosspoll_collector.rules import RULES
from crosspoll_common.testing import given
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.predictions import FrameCameDue
from crosspoll_events.settings import Settings
from crosspoll_events.sources import CollectorWoke, SourceRead, SourceRemoved, SyncRequested
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import added, asked, at, collector, event, frame_of, read

REVIEW = event("Review", at("15:00"))


def fail(scenario, times=1):
    for _ in range(times):
        scenario.when_due()
        scenario.when(asked(scenario).failed("It answered 503."))
    return scenario


def test_a_feed_is_read_every_five_minutes_and_an_upload_once_a_day():
    feed, upload = collector().state, collector(via="upload").state

    assert feed.next_sync(feed.sources["work"]) == at("09:05")
    assert upload.next_sync(upload.sources["work"]) == at("09:00", day=1)


def test_a_file_reads_as_unchanged_all_day_and_anew_the_next():
    content = calendar(meeting("Review", at("15:00")))
    scenario = given(RULES, added(), now=at("09:00"))
    scenario.when(asked(scenario).interpret(content, "work.ics", scenario.now)).when_due()
    sync = asked(scenario)

    assert sync.interpret(content, "work.ics", at("23:59")) == sync.unchanged()
    assert isinstance(sync.interpret(content, "work.ics", at("00:00", day=1)), SourceRead)


def test_a_failed_first_read_adds_nothing():
    scenario = given(RULES, added(), now=at("09:00"))

    scenario.when(asked(scenario).failed("It is a sign-in page.")).then_nothing()

    assert (scenario.state.sources, scenario.due) == ({}, None)


def test_one_failure_is_soon_retried_in_silence():
    scenario = fail(collector(REVIEW))

    scenario.then_nothing()
    assert scenario.due == scenario.now + timedelta(seconds=30)


def test_a_broken_feed_keeps_its_data_and_changes_the_frame_once():
    scenario = fail(collector(REVIEW), times=3)

    frame = frame_of(scenario)
    assert frame.calendar.next == (REVIEW,)
    assert frame.observations[0].problem == "It answered 503."
    fail(scenario).then_nothing()


def test_a_good_read_mends_a_broken_feed():
    scenario = fail(collector(REVIEW), times=3).when_due()

    [source] = frame_of(scenario.when(asked(scenario).unchanged())).observations

    assert (source.broken_at, source.problem) == (None, None)


def test_a_bad_upload_leaves_the_last_one_in_place():
    scenario = collector(REVIEW, via="upload").when(added(via="upload", location="bad"))

    scenario.when(asked(scenario).failed("It is a sign-in page.")).then_nothing()

    source = scenario.state.sources["work"]
    assert (source.address.sealed_location, source.problem) == ("sealed", None)
    assert scenario.state.agenda == [REVIEW]


def test_a_bad_upload_does_not_put_off_the_read_that_a_new_zone_needs():
    scenario = collector(REVIEW, via="upload")
    scenario.when(SettingsChanged(settings=Settings(timezone="Asia/Tokyo")), added(via="upload"))

    assert scenario.when(asked(scenario).failed("It is a sign-in page.")).due == at("09:05")


def test_a_good_upload_takes_the_place_of_the_last():
    scenario = collector(REVIEW, via="upload").when(added(via="upload", location="new"))

    assert frame_of(scenario.when(read(scenario))).calendar.next == ()
    assert scenario.state.sources["work"].address.sealed_location == "new"


@pytest.mark.parametrize("since", [SyncRequested, SourceRemoved])
def test_the_answer_to_a_superseded_read_is_ignored(since):
    scenario = collector().when_due()
    late = read(scenario, REVIEW)

    scenario.when(since(source_id="work"), late).then_nothing()

    assert scenario.state.agenda == []


@pytest.mark.parametrize("firing", [CollectorWoke, FrameCameDue])
@pytest.mark.parametrize("via", ["url", "upload"])
def test_after_a_sleep_every_source_is_read_before_the_next_frame(firing, via):
    scenario = collector(REVIEW, via=via).when(added("home"))
    scenario.when(read(scenario, source="home"))

    scenario.after(hours=5).when(firing(overslept=True)).then_nothing()
    scenario.when(read(scenario, source="home")).then_nothing()

    assert frame_of(scenario.when(read(scenario))).calendar.next == ()


def test_a_source_that_fails_after_a_sleep_does_not_hold_up_the_frame():
    scenario = collector(REVIEW).after(hours=5).when(FrameCameDue(overslept=True))

    assert frame_of(scenario.when(asked(scenario).failed("No network."))).calendar.next == (REVIEW,)


def test_a_routine_read_does_not_hold_up_a_reminder():
    scenario = collector(REVIEW).when_due().after(seconds=10).when(FrameCameDue())

    assert scenario.jobs
    assert frame_of(scenario).calendar.next == (REVIEW,)


def test_a_clock_that_was_set_back_does_not_stop_the_reads():
    assert collector().after(days=-2).when(CollectorWoke()).jobs
