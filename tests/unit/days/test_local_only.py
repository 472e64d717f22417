"""What is kept from hosted models stays so, whenever the person says it."""

from crosspoll_collector.readers import Reading
from crosspoll_events.sources import SourceRemoved, SourceSharingChanged
from tests.support.calendars import calendar, meeting
from tests.support.days import WITH_A_MODEL, calls, silent_twin
from tests.unit.collector.samples import at
from tests.unit.days.life import Life, said
from tests.unit.days.test_twin import idea, twin_that_says

THERAPY = calendar(meeting("Therapy", at("15:00")))
CALL = calendar(meeting("Call", at("15:00")))


def living(files, twin=silent_twin):
    return Life(files, settings=WITH_A_MODEL, twin=twin).until("09:00")


def keep_local(life, name):
    life.simulation.tell(SourceSharingChanged(source_id=name, local_only=True))
    return life


def next_hosted_prompt(life):
    before = len(calls(life))
    life.push({"type": "signal", "name": "lift", "text": "Broken"}, source="building")
    life.until(f"{life.simulation.now.hour + 1}:00")
    return next(filter(None, (call.data.shareable_context for call in calls(life)[before:])))


def test_a_cancellation_leaves_with_its_calendar():
    life = keep_local(living({"private.ics": THERAPY}), "private.ics")
    life.save("private.ics", calendar()).simulation.tell(SourceRemoved(source_id="private.ics"))

    assert life.frame.calendar.changes == ()
    assert "Therapy" not in next_hosted_prompt(life)


def test_news_is_hidden_whatever_kind_of_source_held_the_meeting():
    events = living({"private.ics": THERAPY}).state("collector").agenda
    life = keep_local(living({"planner": Reading("todo", events=tuple(events))}), "planner")

    assert "Therapy" not in next_hosted_prompt(life.save("planner", Reading("todo")))


def test_a_local_only_phone_does_not_hide_a_shared_calendars_news():
    life = keep_local(living({"work.ics": CALL}).owntracks(_type="location", lat=1, lon=1), "phone")
    life.save("work.ics", calendar())

    assert "removed: Call" in calls(life)[-1].data.shareable_context


def test_a_cue_is_not_put_down_to_another_calendar_with_a_meeting_at_that_time():
    life = living({"work.ics": CALL, "private.ics": THERAPY}).until("14:45")

    assert "Therapy" not in next_hosted_prompt(keep_local(life, "private.ics"))


def test_what_a_hosted_model_said_of_a_source_is_hidden_with_it():
    life = living({}, twin_that_says(idea("Read up on the diagnosis.")))
    keep_local(life.push(said("I got my diagnosis.")), "pushed")

    assert "diagnosis" not in next_hosted_prompt(life)


def test_a_call_under_way_is_dropped_and_made_again_without_the_source():
    def unanswered(job, now):
        return silent_twin(job, now).model_copy(update={"request_id": "another"})

    life = living({"private.ics": THERAPY, "work.ics": CALL}, unanswered).until("14:31")
    assert list(life.state("predictor").twin.jobs())

    assert not list(keep_local(life, "private.ics").state("predictor").twin.jobs())
    again = calls(life.until("14:45"))[-1].data.shareable_context
    assert ("Call" in again, "Therapy" in again) == (True, False)
