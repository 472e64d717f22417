"""Invented people with hidden tastes, who answer what the production rules send them.

Each draw is keyed by its occasion, so that a person is the same with learning on or off.
"""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from heapq import heapify, heappop, heappush
from itertools import count
from random import Random

from crosspoll_cli.previewing import simulate
from crosspoll_events.activities import ActivitiesReported, Activity
from crosspoll_events.cards import CardAnswered, CardSeen
from crosspoll_events.predictions import PredictionProposed
from crosspoll_events.settings_text import resolve
from crosspoll_events.sources import SourceAdded
from crosspoll_events.verdicts import CardApproved

START = datetime(2026, 3, 2, tzinfo=UTC)
ROUTINES = ("check email", "stretch", "write notes", "walk", "read")
PLUGIN_TOPICS = 10
NEWSLETTERS = ("news", "deals")
"""Plugins whose every card is on a new topic."""
CATEGORIES = ("info", "suggestion", "task", "reminder")
LOOKS_EVERY = timedelta(minutes=10)


@dataclass(frozen=True)
class Topic:
    name: str
    minute: int
    """Of the day."""
    frequency: float
    claim: float
    """Its maker's confidence, which says little about the person."""
    rate: float
    """The share of its cards that are wanted."""
    later_rate: float
    suits_after: timedelta
    """Until this long after its usual time, a card comes at a bad moment."""


class Person:
    def __init__(self, seed, days=60, settings=None):
        self.seed, self.days = seed, days
        dice = Random(seed)
        self._fondness = dice.uniform(0.45, 0.75)
        self._slips = dice.uniform(0.03, 0.12)
        self._misses = dice.uniform(0.05, 0.3)
        self._dismisses = dice.uniform(0.3, 0.9)
        self._too_busy = dice.uniform(0.02, 0.15)
        names = [*ROUTINES, *(f"topic-{n}" for n in range(PLUGIN_TOPICS)), *NEWSLETTERS * 2]
        minutes = dice.sample(range(8 * 60 + 40, 21 * 60, 35), len(names))
        self._slots = [self._topic(dice, *pair) for pair in zip(names, minutes, strict=True)]
        self.topics = {topic.name: topic for topic in self._slots}
        self.settings = resolve(settings or {})
        self.simulation = simulate({}, self.settings, START)
        self.cards = Counter()
        """By day, and by whether it was truly wanted."""
        self._read = 0

    def live(self):
        simulation, order = self.simulation, count()
        simulation.tell(SourceAdded(source_id="log", label="log", via="push", sealed_location=""))
        past = [event for _, event in self._occasions(range(-28, 0), ROUTINES)]
        history = tuple(activity for event in past for activity in event.activities)
        simulation.tell(ActivitiesReported(activities=history, imported=True))
        agenda = [(at, next(order), e) for at, e in self._occasions(range(self.days), self.topics)]
        heapify(agenda)
        while simulation.now < START + timedelta(days=self.days):
            if agenda and agenda[0][0] <= simulation.now + LOOKS_EVERY:
                at, _, event = heappop(agenda)
                simulation.run_until(at)
                simulation.tell(event)
            else:
                simulation.run_until(simulation.now + LOOKS_EVERY)
            for event in self._reactions():
                heappush(agenda, (simulation.now + timedelta(minutes=1), next(order), event))
        return self

    def count(self, days, *, wanted):
        return sum(self.cards[day, wanted] for day in days)

    def _topic(self, dice, name, minute):
        liked = dice.random() < self._fondness
        rate = dice.betavariate(8, 1) if liked else dice.betavariate(1, 6)
        if dice.random() < 0.15:
            rate = dice.uniform(0.3, 0.7)
        return Topic(
            name=name,
            minute=minute,
            frequency=dice.uniform(0.9, 1) if name in ROUTINES else dice.uniform(0.4, 1),
            claim=dice.uniform(0.72, 0.92) + 0.05 * rate,
            rate=rate,
            later_rate=1 - rate if dice.random() < 0.3 else rate,
            suits_after=timedelta(minutes=dice.choice([15, 30]) if dice.random() < 0.15 else -60),
        )

    def _occasions(self, days, names):
        for day in days:
            for topic in (topic for topic in self._slots if topic.name in names):
                dice = Random(f"{self.seed} {day} {topic.minute}")
                if dice.random() < topic.frequency:
                    at = START + timedelta(days=day, minutes=topic.minute + dice.gauss(0, 4))
                    yield at, self._occasion(dice, topic, at)

    def _occasion(self, dice, topic, at):
        if topic.name in ROUTINES:
            done = Activity(time=at, action=topic.name, source_id="log")
            return ActivitiesReported(activities=(done,))
        key = f"{topic.name} {at:%j %H:%M}"
        return PredictionProposed(
            key=key,
            text=key,
            title=topic.name,
            topic="" if topic.name in NEWSLETTERS else topic.name,
            proposer=topic.name if topic.name in NEWSLETTERS else "helper",
            urgency="soon",
            category=Random(f"{self.seed} {topic.name}").choice(CATEGORIES),
            confidence=min(topic.claim + dice.uniform(-0.03, 0.03), 1),
            expires_at=at + timedelta(hours=1),
        )

    def _reactions(self):
        new, self._read = self.simulation.log[self._read :], len(self.simulation.log)
        for record in new:
            if record.type == CardApproved.name:
                approval = record.event()
                yield from self._react(approval.data.predictions[0], approval.time)

    def _react(self, card, sent):
        topic, day = self.topics[card.title.removeprefix("Usually now: ")], (sent - START).days
        when = card.occurrence_key if topic.name in NEWSLETTERS else day
        dice = Random(f"{self.seed} {topic.name} {when}")
        interest, missed, slipped, bothered = (dice.random() for _ in range(4))
        is_of_interest = interest < (topic.rate if day < self.days / 2 else topic.later_rate)
        usual = START + timedelta(days=day, minutes=topic.minute)
        if topic.name in ROUTINES:  # Its card comes ahead of it, and is of no use long after.
            usual -= timedelta(minutes=30)
        is_timely = topic.name in NEWSLETTERS or sent >= usual + topic.suits_after
        self.cards[day, is_of_interest and is_timely] += 1
        if missed < self._misses:
            return
        yield CardSeen(card_id=card.id)
        if is_of_interest == (slipped < self._slips):
            if bothered < self._dismisses:
                yield CardAnswered(card_id=card.id, answer="dismiss")
        elif bothered >= self._too_busy and is_timely:
            yield CardAnswered(card_id=card.id, answer="accept")
        elif bothered >= self._too_busy:
            yield CardAnswered(card_id=card.id, answer="dismiss", reason="bad_timing")
