import pytest

from crosspoll_events.agenda import Person
from crosspoll_events.frames import MeetingChange
from crosspoll_events.predictions import PlanChanged, PredictionRevised, PredictionWithdrawn
from crosspoll_predictor.builtin.meetings import meeting_changed, meeting_soon, meetings_clash
from tests.unit.collector.samples import at, event
from tests.unit.predictor.samples import made, predictor, see, texts

TEN = at("10:00")
REVIEW = event("Review", TEN)
LINK = "https://example.com/join"


def change(kind, meeting=REVIEW, previous=None, noticed="09:00"):
    return MeetingChange(
        kind=kind,
        meeting=meeting,
        previous_start=previous,
        noticed_at=at(noticed),
        useful_until=meeting.start,
    )


def reminded():
    scenario = see(predictor(meeting_soon), at("09:45"), REVIEW)
    return scenario, made(scenario)[0]


def test_a_reminder_is_planned_and_then_made_once():
    scenario = see(predictor(meeting_soon), at("09:00"), REVIEW)
    scenario.then(PlanChanged(next_at=at("09:45"), time_critical_at=[at("09:45")]))

    [reminder] = made(see(scenario.when_due(), scenario.now, REVIEW))

    assert (reminder.category, reminder.urgency) == ("preparation", "immediate")
    assert (reminder.planned_for, reminder.expires_at) == (at("09:45"), TEN)
    see(scenario, at("09:50"), REVIEW).then_nothing()


def test_the_lead_is_a_setting():
    scenario = predictor(meeting_soon, settings={"reminders.meeting_lead_min": "5"})

    assert see(scenario, at("09:00"), REVIEW).due == at("09:55")


@pytest.mark.parametrize(
    ("details", "words"),
    [
        ({"location": "Room 4", "url": LINK}, f"Where: Room 4. Join: {LINK}"),
        ({"location": LINK, "url": LINK}, f"Join: {LINK}"),
        ({"people": [Person(name="Ana B."), Person(name="Bo", declined=True)]}, "With Ana B."),
        ({"people": [Person(email="bo@example.com")]}, "With bo@example.com."),
        (
            {"people": [Person(name=name) for name in "ABCD"], "people_count": 40},
            "With A, B, C and 37 more.",
        ),
        ({"others_declined": True}, "Everyone else has declined."),
    ],
)
def test_a_reminder_gives_place_people_and_link(details, words):
    scenario = see(predictor(meeting_soon), at("09:45"), event("Review", TEN, **details))

    assert texts(scenario) == [f"Review starts at 10:00. {words}"]


@pytest.mark.parametrize("response", ["own", "accepted", "tentative", "unanswered", "unknown"])
def test_only_a_meeting_that_one_made_or_accepted_may_wake(response):
    scenario = see(predictor(meeting_soon), at("09:45"), event("Review", TEN, response=response))

    assert made(scenario)[0].may_wake == (response in ("own", "accepted"))


@pytest.mark.parametrize(
    "block", [{"all_day": True}, *({"kind": kind} for kind in ("free", "focus", "away", "busy"))]
)
def test_a_block_neither_reminds_nor_clashes(block):
    scenario = predictor(meeting_soon, meetings_clash)

    see(scenario, at("09:45"), event("Block", TEN, **block), REVIEW)

    assert texts(scenario) == ["Review starts at 10:00."]


def test_a_new_room_updates_the_card_once():
    scenario, reminder = reminded()
    elsewhere = event("Review", TEN, location="Room 9")

    revised = see(scenario, at("09:50"), elsewhere).then(PredictionRevised).prediction

    assert revised.id == reminder.id
    assert "Room 9" in revised.prediction
    see(scenario, at("09:51"), elsewhere).then_nothing()


def test_a_cancelled_meeting_withdraws_its_card():
    scenario, reminder = reminded()

    assert see(scenario, at("09:50")).then(PredictionWithdrawn).prediction_id == reminder.id


def test_a_moved_meeting_withdraws_its_card_and_plans_another():
    scenario, _ = reminded()

    see(scenario, at("09:50"), event("Review", at("11:00"))).then(PredictionWithdrawn, PlanChanged)

    assert scenario.due == at("10:45")


def test_a_meeting_that_is_over_is_forgotten_not_withdrawn():
    scenario, _ = reminded()

    see(scenario, at("10:30")).then(PlanChanged)

    assert scenario.state.said == {}


def test_a_meeting_that_had_begun_when_first_seen_gets_no_reminder():
    see(predictor(meeting_soon), at("10:01"), REVIEW).then_nothing()


def test_a_reminder_that_was_slept_through_is_made_once_already_expired():
    scenario = see(predictor(meeting_soon), at("09:00"), REVIEW)

    [missed] = made(see(scenario, at("10:10"), REVIEW))

    assert missed.expires_at < scenario.now
    assert made(see(scenario, at("10:30"))) == []


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("added", "Review was added for Mon 1 Jun at 10:00."),
        ("moved", "Review moved to Mon 1 Jun at 10:00, from Tue 2 Jun at 15:00."),
        ("cancelled", "Review on Mon 1 Jun at 10:00 was cancelled."),
        ("removed", "Review on Mon 1 Jun at 10:00 was cancelled or removed."),
        ("deserted", "Everyone else declined Review on Mon 1 Jun at 10:00."),
    ],
)
def test_news_is_told_once_in_plain_words(kind, text):
    changes = [change(kind, previous=at("15:00", day=1) if kind == "moved" else None)]
    scenario = see(predictor(meeting_changed), at("09:00"), changes=changes)

    assert texts(scenario) == [text]
    see(scenario, at("09:05"), changes=changes).then_nothing()


@pytest.mark.parametrize(
    ("previous", "urgent"),
    [(at("09:10"), True), (at("08:58"), True), (at("09:30"), False), (at("09:00", -1), False)],
)
def test_a_move_is_urgent_only_if_the_meeting_was_about_now(previous, urgent):
    changes = [change("moved", previous=previous)]

    [news] = made(see(predictor(meeting_changed), at("09:00"), changes=changes))

    assert news.time_critical == urgent


def test_the_reminder_comes_before_the_news_of_a_last_minute_meeting():
    scenario = predictor(meeting_changed, meeting_soon)

    see(scenario, at("09:50"), REVIEW, changes=[change("added", noticed="09:50")])

    assert [prediction.rule for prediction in made(scenario)] == ["meeting_soon", "meeting_changed"]


def test_a_clash_is_told_and_withdrawn_when_it_is_resolved():
    scenario = see(predictor(meetings_clash), at("09:00"), REVIEW, event("Dentist", at("10:15")))

    assert texts(scenario) == [
        "Review (10:00 to 10:30) clashes with Dentist (10:15 to 10:45) on Mon 1 Jun."
    ]
    see(scenario, at("09:05"), REVIEW).then(PredictionWithdrawn)


@pytest.mark.parametrize(
    "other",
    [
        event("Back to back", at("09:30")),
        event("Conference", at("09:00"), minutes=48 * 60),
        event("A mere marker", TEN, minutes=0),
    ],
    ids=lambda other: other.id,
)
def test_not_every_neighbour_is_a_clash(other):
    see(predictor(meetings_clash), at("08:00"), other, REVIEW).then_nothing()


def test_a_days_clashes_are_told_together_a_day_before_the_first():
    day = [event("Offsite", at("09:00", 1), minutes=480)]
    day += [event(f"Call {clock}", at(clock, 1)) for clock in ("10:00", "13:00", "16:00")]
    scenario = see(predictor(meetings_clash), at("00:00"), tomorrow=day)

    assert scenario.due == TEN
    assert len(made(see(scenario, TEN, tomorrow=day))) == 3
