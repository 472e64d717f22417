"""One topic's cards and their answers, through every service's rules."""

from datetime import timedelta

import pytest

from crosspoll_events.cards import CardAnswered, CardSeen, CardWanted
from crosspoll_events.predictions import PredictionProposed, PredictionsMade, proposal_id
from crosspoll_events.verdicts import TopicUnmuted
from crosspoll_gateway.presenting import present
from crosspoll_router.projection import CARDS
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at
from tests.unit.days.life import Life

ANSWERS = {
    "accept": {"answer": "accept"},
    "dismiss": {"answer": "dismiss"},
    "bad timing": {"answer": "dismiss", "reason": "bad_timing"},
    "never again": {"answer": "dismiss", "reason": "never_again"},
}


class Builds(Life):
    """A plugin proposes a card on one topic each morning."""

    def __init__(self, **settings):
        super().__init__({}, settings=settings)
        self.day = 0

    def propose(self, **fields):
        now, key = at("09:00", day=self.day), f"build-{self.day}"
        self.day += 1
        self.simulation.run_until(now)
        usual = {"topic": "builds", "urgency": "soon", "confidence": 0.85}
        usual["expires_at"] = now + timedelta(hours=1)
        self.simulation.tell(PredictionProposed(key=key, text=key, **usual | fields))
        self.simulation.run_until(now + timedelta(minutes=50))
        rows = self.simulation.rows(CARDS)
        return present(next(row for row in rows if row["id"] == proposal_id("owner", key)))

    def react(self, card, how):
        if how == "ignore":
            self.simulation.tell(CardSeen(card_id=card.id))
        elif how != "miss":
            self.simulation.tell(CardAnswered(card_id=card.id, **ANSWERS[how]))

    def days(self, number, how):
        """The cards that were sent."""
        sent = []
        for _ in range(number):
            if (card := self.propose()).delivered_at:
                self.react(card, how)
                sent.append(card)
        return sent


def confidence_after(*reactions, **settings):
    life = Builds(**settings)
    for how in reactions:
        life.days(1, how)
    return life.propose().confidence


def test_ignoring_is_weaker_than_dismissing_and_an_unseen_card_is_no_evidence():
    dismissed, ignored, missed = map(confidence_after, ("dismiss", "ignore", "miss"))
    assert dismissed < ignored < missed == confidence_after()


def test_a_late_answer_takes_the_place_of_having_ignored_it():
    life = Builds()
    [card] = life.days(1, "ignore")
    life.until("12:00").react(card, "accept")
    assert life.propose().confidence == pytest.approx(confidence_after("accept"), abs=0.01)


def test_accepting_raises_the_confidence_and_never_puts_a_topic_under_the_gate():
    life = Builds()
    life.react(life.propose(confidence=0.7), "accept")
    assert life.propose(confidence=0.7).confidence >= 0.7
    assert confidence_after(*["accept"] * 5) > confidence_after("accept")


def test_an_unwanted_topic_goes_quiet_and_says_when_it_will_be_tried_again():
    life = Builds()
    assert len(life.days(30, "ignore")) <= 10
    card = life.propose()
    assert (card.reason, card.confidence < 0.5) == ("confidence", True)
    assert "it gets another chance from" in card.explanation


def test_a_topic_that_went_quiet_earns_its_way_back():
    life = Builds()
    life.days(30, "dismiss")
    [chance, *rest] = life.days(21, "accept")
    assert chance.confidence < 0.7 < rest[-1].confidence
    assert len(rest) == (rest[-1].timestamp - chance.timestamp).days >= 6


def test_wanting_a_held_back_card_brings_its_topic_back_at_once():
    life = Builds()
    life.days(30, "ignore")
    assert life.propose().reason == "confidence"
    [held] = life.simulation.events(PredictionsMade)[-1].data.predictions
    life.simulation.tell(CardWanted(prediction=held))
    assert life.propose().delivered_at


def test_a_chance_does_not_undo_a_mute_but_unmuting_gives_one():
    life = Builds()
    [card] = life.days(30, "never again")
    life.simulation.tell(TopicUnmuted(topic_key=card.topic_key))
    assert life.propose().delivered_at


def test_a_flood_of_passing_topics_does_not_wake_a_resting_one(monkeypatch):
    monkeypatch.setattr("crosspoll_safety.chances.MOST_REMEMBERED", 3)
    life = Builds()
    life.days(30, "ignore")
    now = life.simulation.now
    for key in "abcd":
        doubtful = {"urgency": "soon", "confidence": 0.4, "expires_at": now + timedelta(hours=1)}
        life.simulation.tell(PredictionProposed(key=key, text=key, **doubtful))
    assert life.propose().reason == "confidence"


def test_a_card_that_its_maker_doubts_gets_no_chance():
    life = Builds()
    life.days(5, "accept")
    assert life.propose(confidence=0.5).reason == "confidence"


def test_with_learning_off_answers_move_neither_confidence_nor_time():
    off = {"feedback.learning": "off"}
    assert confidence_after("ignore", "ignore", **off) == confidence_after(**off)
    assert clocks(Builds(**off).days(2, "bad timing")) == ["09:00", "09:00"]


def clocks(cards):
    return [f"{card.delivered_at:%H:%M}" for card in cards]


def test_bad_timing_moves_the_time_until_it_suits_and_costs_no_confidence():
    life = Builds()
    sent = life.days(2, "bad timing") + life.days(2, "accept")
    assert clocks(sent) == ["09:00", "09:20", "09:40", "09:40"]
    assert sent[2].confidence == sent[0].confidence


def test_a_time_that_has_suited_survives_a_stray_complaint():
    life = Builds()
    life.days(4, "accept")
    assert clocks(life.days(3, "bad timing")) == ["09:00", "09:20", "09:00"]


def test_urgent_news_is_never_delayed():
    life = Builds()
    life.days(1, "bad timing")
    assert clocks([life.propose(urgency="immediate")]) == ["09:00"]


def test_accepting_urgent_news_does_not_vouch_for_a_later_time():
    life = Builds()
    life.days(1, "bad timing")
    life.propose(urgency="immediate")
    [made] = life.simulation.events(PredictionsMade)[-1].data.predictions
    assert made.time_slot == 0


def test_a_meetings_reminder_is_tried_later_and_then_earlier():
    life = Life({"a.ics": calendar(meeting("Stand-up", at("10:00"), "RRULE:FREQ=DAILY"))})
    for day in range(1, 6):
        life.until(f"2026-06-0{day} 09:59").dismiss(life.cards("meeting_soon")[-1], "bad_timing")
    reminders = life.cards("meeting_soon")
    assert clocks(reminders) == ["09:45", "09:50", "09:40", "09:55", "09:35"]
    assert "It comes early" in reminders[2].reasoning
