"""What runs, when, and how the person hears of it."""

import pytest

from crosspoll_events.actions import ActionEnded, ActionRequested
from crosspoll_events.autonomy import AutonomyGranted
from crosspoll_events.cards import CardAnswered, CardWanted
from crosspoll_events.envelope import new_input
from crosspoll_events.feedback import FeedbackRecorded
from crosspoll_events.predictions import Action
from crosspoll_events.verdicts import PredictionSuppressed
from crosspoll_router.rules import decide
from tests.support.predictions import NOON, fact, noon_plus
from tests.unit.router.driving import showing
from tests.unit.router.world import World, command

TIMER = command("set_timer", minutes=25)
APPROVAL = AutonomyGranted(plugin="crosspoll", kind="set_timer", level="notify")
ALLOWED = {"actions.allow": "set_timer"}


@pytest.fixture
def world(monkeypatch):
    return World(monkeypatch)


def runs(world):
    return [event.data.command for event in world.simulation.events(ActionRequested)]


def test_a_card_says_what_it_would_run_whatever_its_text_says(world):
    world.propose(action=TIMER)

    [delivery] = world.deliveries()
    assert (delivery.body, delivery.accept_label) == (
        "Card a\nRuns: set_timer minutes=25",
        "Yes, do it",
    )
    assert runs(world) == []


def test_an_accepted_timer_runs_once_is_reported_and_rings(world):
    card = world.propose(action=TIMER)
    world.answer(card).answer(card).wait(hours=1)

    asked, report, ringing = world.cards()
    assert runs(world) == ["set_timer"]
    assert asked.result.report == report.prediction == "A 25-minute timer is set, to end at 12:25."
    assert (ringing.title, ringing.delivered_at) == ("Timer: time is up", noon_plus(minutes=25))


@pytest.mark.parametrize("answer", ["dismiss", "later", "edit"])
def test_no_other_answer_runs_it(world, answer):
    assert runs(world.answer(world.propose(action=TIMER), answer)) == []


@pytest.mark.parametrize("kind", ["notify", "suggest"])
def test_accepting_news_or_a_suggestion_runs_nothing(world, kind):
    action = Action(type=kind, payload=TIMER.payload)

    assert runs(world.answer(world.propose(action=action))) == []


def test_undo_cancels_the_timer_and_is_too_late_once_it_has_rung(world):
    world.answer(world.propose("a", action=TIMER))
    assert world.cards()[-1].accept_label == "Undo"
    assert "Timer: time is up" not in world.answer(world.cards()[-1].id).wait(hours=1).titles()

    report = world.answer(world.propose("b", action=TIMER)).cards()[-1]
    world.wait(minutes=30).answer(report.id)
    assert world.cards()[-1].prediction == "It has gone off already, or was cancelled."


def test_a_reminder_comes_at_its_local_time_even_in_quiet_hours(monkeypatch):
    world = World(monkeypatch, timezone="Europe/Berlin")
    world.answer(world.propose(action=command("remind", text="Bins out", at="2026-06-01T23:30")))

    last = world.wait(days=1).cards()[-1]
    assert (last.prediction, last.delivered_at) == ("Bins out", noon_plus(hours=9, minutes=30))


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (command("shell", line="ls"), "There is no command 'shell'"),
        (command("set_timer", minutes=-1), "cannot take minutes"),
        (command("set_timer", minutes=1, colour="red"), "cannot take colour"),
        (command("remind", text="Past", at="2020-01-01T00:00"), "in the coming year"),
        (Action(type="execute", payload={"command": ["set_timer"], "args": 3}), "no command"),
        (command("prepare", query="Q3"), "Nothing is at hand about Q3"),
    ],
)
def test_what_cannot_run_is_reported_as_not_done(world, action, cause):
    asked, report = world.answer(world.propose(action=action)).cards()

    assert (asked.result.outcome, report.title) == ("failed", "Not done: Card a")
    assert cause in report.prediction


def test_preparing_hands_over_the_draft_and_the_notes(world):
    action = Action(type="prepare", payload={"draft": "Dear Ana,", "notes": ["Q3 is up."]})

    assert (
        world.answer(world.propose(action=action)).cards()[-1].prediction
        == "Dear Ana,\n- Q3 is up."
    )


def test_a_yes_to_a_card_that_has_expired_runs_nothing(world):
    card = world.propose(action=TIMER)
    world.wait(hours=2).answer(card).wait(hours=1)

    assert world.titles() == ["Card a", "Not done: Card a"]


def test_a_yes_that_is_read_after_an_outage_is_good_for_ten_minutes_from_when_it_was_said():
    state = showing(fact("a", action=TIMER, expires_at=noon_plus(days=1))).state
    yes = new_input(CardAnswered(card_id="a", answer="accept"), user="owner", time=NOON, source="x")

    decided = decide(state, yes, noon_plus(hours=5))
    [request] = (each for each in decided if isinstance(each, ActionRequested))
    assert request.run_by == noon_plus(minutes=10)


def test_the_first_result_stands(world):
    card = world.propose(action=TIMER)
    world.answer(card).tell(ActionEnded(card_id=card, outcome="unknown", report="Who knows?"))

    assert [each.result and each.result.outcome for each in world.cards()] == ["done", None]


@pytest.mark.parametrize(
    ("confidence", "settings", "approvals", "unasked"),
    [
        (1.0, ALLOWED, [APPROVAL], True),
        (0.85, ALLOWED, [APPROVAL], False),
        (1.0, {}, [APPROVAL], False),
        (1.0, ALLOWED, [], False),
        (1.0, ALLOWED | {"delivery.quiet_hours": "11:00-14:00"}, [APPROVAL], False),
    ],
)
def test_running_unasked_takes_confidence_the_allow_list_approval_and_the_rails(
    monkeypatch, confidence, settings, approvals, unasked
):
    world = World(monkeypatch, **settings).tell(*approvals)
    world.propose(confidence=confidence, action=TIMER)

    assert bool(runs(world)) == unasked


def test_what_ran_unasked_is_announced_and_undoing_it_means_ask_next_time(monkeypatch):
    world = World(monkeypatch, **ALLOWED).tell(APPROVAL)
    world.propose("a", confidence=1, action=TIMER)

    [announcement] = world.deliveries()
    assert (announcement.title, announcement.accept_label) == ("Done (unasked): Card a", "Undo")
    assert world.cards()[0].status == "auto_executed"

    world.answer(announcement.card_id).wait(minutes=5).propose("b", confidence=1, action=TIMER)
    assert runs(world) == ["set_timer", "cancel_alarm"]


def test_wanting_a_held_back_card_is_feedback_once_and_sends_nothing(world):
    world.propose(confidence=0.5)
    [held] = world.simulation.events(PredictionSuppressed)
    world.tell(*[CardWanted(prediction=held.data.prediction)] * 2)

    [feedback] = world.simulation.events(FeedbackRecorded)
    assert (feedback.data.outcome, feedback.data.evidence) == ("wanted", "wanted")
    assert world.deliveries() == []


def test_reminders_that_were_slept_through_keep_to_quiet_hours_and_the_limits(monkeypatch):
    world = World(monkeypatch)
    for key in "abc":
        world.answer(world.propose(key, action=command("remind", text=key, minutes=120)))
        world.wait(minutes=3)
    world.simulation.sleep_until(noon_plus(hours=15))

    rung = [card.delivered_at for card in world.wait(hours=6).cards() if card.title == "Reminder"]
    assert rung == [noon_plus(hours=20, minutes=minutes) for minutes in (0, 2, 4)]


def test_a_reminder_that_is_put_off_in_quiet_hours_comes_back_when_asked(world):
    world.answer(world.propose(action=command("remind", text="Bins out", minutes=690)))
    reminder = world.wait(minutes=691).cards()[-1]
    world.answer(reminder.id, "later", snooze_min=30).wait(hours=1)

    assert world.cards()[-1].delivered_at == noon_plus(minutes=721)


def test_the_result_and_its_undoing_follow_the_card_to_the_phone_at_once(world):
    card = world.pair("phone").propose(action=TIMER)
    world.wait(seconds=40).answer(card)
    world.answer(world.cards()[-1].id)

    assert [(card.title, card.channels) for card in world.cards()] == [
        ("Card a", ("acc", "phone")),
        ("Done: Card a", ("phone",)),
        ("Done: Undo Card a", ("phone",)),
    ]
