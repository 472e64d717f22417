"""Routines, places, work hours and the rules that rest on them, through a person's days."""

from datetime import timedelta

import pytest

from crosspoll_events.activities import ActivitiesNoticed
from crosspoll_events.envelope import Retention
from crosspoll_events.places import PlaceNamed
from crosspoll_events.routines import RoutineForgotten, RoutinePaused, RoutineResumed
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.sources import SourceRemoved
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import Life, invited, reviews, said, weekdays_at

GYM = {"type": "location", "lat": 52.5, "lng": 13.4}
HOME = {"type": "location", "lat": 52.55, "lng": 13.3}


def emailer():
    return Life({}).imported(weekdays_at("09:30", "check email"))


def noticed(life):
    events = life.simulation.events(ActivitiesNoticed)
    return [(f"{a.time:%a %R}", a.action) for event in events for a in event.data.activities]


def rain_at(clock):
    return {"type": "weather", "condition": "overcast", "rainAt": f"2026-06-01T{clock}"}


def test_an_imported_routine_is_listed_and_speaks_shortly_before_its_time():
    life = emailer()
    assert life.cards() == []

    [card] = life.until("12:00").cards()
    assert life.routines()[0].startswith("weekdays about 09:30: check email")
    assert at("09:00") <= card.delivered_at < at("09:30")
    assert (card.rule, card.action.payload) == ("routine", {"suggestion": "check email"})


def test_doing_it_withdraws_the_card_and_doing_it_early_saves_it():
    assert emailer().until("09:00").did("Check Email").until("12:00").cards() == []

    life = emailer().until("09:31").did("check email")
    assert [delivery.kind for delivery in life.deliveries()] == ["card", "withdraw"]


def test_a_paused_routine_is_silent_until_it_is_resumed():
    life = emailer()
    [pattern] = life.state("predictor").habits.patterns
    life.simulation.tell(RoutinePaused(pattern_id=pattern.id))
    assert life.until("09:30").did("check email").until("23:00").cards() == []

    life.simulation.tell(RoutineResumed(pattern_id=pattern.id))
    assert len(life.until("2026-06-02 12:00").cards()) == 1


def test_a_forgotten_routine_does_not_come_back_with_the_next_import():
    life = emailer()
    [pattern] = life.state("predictor").habits.patterns
    life.simulation.tell(RoutineForgotten(pattern_id=pattern.id))
    life.imported(weekdays_at("15:00", "walk"))

    assert not any("email" in routine for routine in life.routines())
    assert any("walk" in routine for routine in life.routines())


def test_history_that_is_imported_after_live_activity_is_learned_in_order():
    rows = weekdays_at("09:30", "check email")
    in_order = Life({}).imported(rows).until("09:30").did("check email")
    late = Life({}).until("09:30").did("check email").imported(rows)

    assert late.state("predictor").habits.model == in_order.state("predictor").habits.model


def test_an_activity_that_is_sent_twice_counts_once():
    once = emailer().until("10:00").did("check email", time="2026-06-01T09:30")
    twice = emailer().until("10:00").did("check email", time="2026-06-01T09:30")
    twice.did("check email", time="2026-06-01T09:30")

    assert twice.state("predictor").habits.model == once.state("predictor").habits.model


def test_meetings_completed_tasks_and_rain_become_activities():
    review = meeting("Review", at("10:00"), *invited("ACCEPTED"))
    life = Life({"a.ics": calendar(review), "todo.txt": b"Water the plants\n"})
    life.until("11:00").save("todo.txt", b"x 2026-06-01 Water the plants\n")
    life.push(rain_at("11:30")).until("12:00")

    assert noticed(life) == [
        ("Mon 09:30", "a meeting is near"),
        ("Mon 09:30", "a meeting with Ana is near"),
        ("Mon 10:30", "a meeting ends"),
        ("Mon 11:00", "Water the plants"),
        ("Mon 11:30", "rain starts"),
    ]


def test_a_routine_follows_its_place_to_a_new_name():
    life = Life({}, start="2026-05-04 00:00")
    for day in range(-28, 0):
        life.until(f"{at('18:00', day=day):%F %R}").push(GYM).until("19:30").push(HOME)
    life.until("23:00").simulation.tell(PlaceNamed(label="gym", was="place 1"))

    assert any("arrive at gym" in routine for routine in life.routines())
    assert not any("place 1" in routine for routine in life.routines())


def test_work_hours_are_learned_from_time_entries():
    life = Life({}, start="2026-05-04 00:00")
    for day in (at("11:00", day=back) for back in range(-28, 0)):
        if day.weekday() not in (0, 6):
            life.until(f"{day:%F} 20:00").did(
                "Shop", kind="work", time=day, until=f"{day:%F}T19:00"
            )

    def works(when):
        return life.until(when).frame.temporal.is_work_hours

    assert not works("2026-06-01 12:01")
    assert (works("2026-06-02 10:01"), works("11:01"), works("18:01"), works("19:01")) == (
        *(False, True, True, False),
    )
    assert works("2026-06-06 12:01")


def test_rain_is_told_once_before_the_end_of_work_and_not_when_it_comes_later():
    early = Life({}).until("15:00").push(rain_at("17:20")).until("20:00")
    late = Life({}).until("16:00").push(rain_at("18:30")).until("20:00")

    assert early.told() == [("Mon 16:40", "Rain from 17:20")]
    assert late.told() == []


def test_rain_is_not_told_to_someone_who_is_at_home():
    life = Life({}).push({"type": "location", "place": "home", "event": "enter"})

    assert life.until("15:00").push(rain_at("17:20")).until("20:00").told() == []


def test_rain_is_told_before_a_meeting_across_town_and_not_one_down_the_hall():
    def told(location):
        visit = meeting("Dentist", at("12:00"), f"LOCATION:{location}")
        life = Life({"a.ics": calendar(visit)}).until("10:00").push(rain_at("11:45"))
        return life.until("11:40").told("rain_before_leaving")

    assert told("12 High Street\\, Leeds") == [("Mon 11:10", "Rain from 11:45")]
    assert told("Room 4\\, second floor") == []


def test_a_question_is_raised_after_two_hours_unless_it_was_answered():
    question = said("Can you sign the lease today?", role="other", author="Ben")
    open_ = Life({}).until("09:00").push(question).until("2026-06-05 00:00")
    answered = Life({}).until("09:00").push(question).until("10:00").push(said("Signed it."))

    assert open_.told() == [("Mon 11:00", "Unanswered: Can you sign the lease today?")]
    assert answered.until("18:00").told() == []


def test_our_own_card_is_never_context():
    life = Life({}).push(said("[crosspoll] Can you sign the lease today?", role="assistant"))

    assert life.frame.conversation.last_messages == ()


def test_reviews_are_mentioned_once_a_working_day_and_not_during_a_meeting():
    standup = meeting("Stand-up", at("09:45", day=3), minutes=45)
    files = {"github": reviews(142), "a.ics": calendar(standup)}
    life = Life(files, start="2026-06-04 00:00").until("2026-06-08 12:00")

    assert [when for when, _ in life.told("reviews_waiting")] == [
        *("Thu 10:30", "Fri 10:00", "Mon 10:00")
    ]


def test_reviews_are_mentioned_after_only_the_days_first_stretch_of_focus():
    life = Life({"github": reviews(142)})
    for clock in ("11:00", "11:30", "12:00", "13:00", "14:00", "14:30", "15:00"):
        life.until(clock).did("lunch" if clock == "13:00" else "pomodoro")

    assert [when for when, _ in life.told("reviews_waiting")] == ["Mon 10:00", "Mon 12:00"]


@pytest.mark.parametrize(
    ("place", "told"), [("gym", True), ("post office", True), ("work", False), ("place 3", False)]
)
def test_going_somewhere_is_worth_a_card_unless_it_is_obvious_or_has_no_name(place, told):
    rows = weekdays_at("18:00", f"arrive at {place}")
    life = Life({}).imported(rows, kind="arrival", place=place).until("18:00")

    assert bool(life.told("routine")) == told


def test_removing_a_source_takes_its_messages_out_of_the_frame():
    life = Life({}).push(said("The lease is signed."))
    life.simulation.tell(SourceRemoved(source_id="pushed"))

    assert life.frame.conversation.last_messages == ()


def test_a_pushed_calendar_reminds_and_tells_a_move():
    def report(clock):
        start = at(clock)
        event = {"id": "e", "title": "Review", "start": start, "end": start + timedelta(hours=1)}
        return {"type": "calendar", "events": [event]}

    life = Life({}, start="2026-06-01 09:05").push(report("11:00")).until("09:30")
    life.push(report("14:00")).until("15:00")

    assert life.told()[-2:] == [("Mon 09:30", "Moved: Review"), ("Mon 13:45", "Review at 14:00")]


def test_an_old_activity_is_not_copied_into_new_frames():
    life = Life({}).did("run").until("2026-06-03 09:00").did("swim")

    assert [activity.action for activity in life.frame.routine.recent] == ["swim"]


def test_a_short_retention_reaches_into_the_routines_of_someone_who_is_still_active():
    old = [(time - timedelta(days=21), "see the doctor") for time, _ in weekdays_at("15:00", "", 2)]
    life = emailer().imported(old)
    assert "doctor" in life.state("predictor").habits.model.model_dump_json()

    life.state("predictor").habits.forget(
        HistoryExpired(before={Retention.PATTERNS: at("00:00", day=-14)})
    )

    assert "doctor" not in life.state("predictor").habits.model.model_dump_json()
    assert len(life.until("12:00").routines()) == 1
