"""The load: people who use the API through either gateway, each with a listening device."""

import random
import threading
import time
from contextlib import suppress
from datetime import timedelta
from itertools import count
from typing import get_args

from crosspoll_client import Client, ClientError, Unreachable
from crosspoll_client.models import Proposal
from crosspoll_common import clock
from crosspoll_events.cards import RejectionReason
from crosspoll_events.predictions import Action
from tests.chaos.deployment import PATIENCE_SECONDS, Broken
from tests.chaos.evidence import Input
from tests.support.calendars import calendar, meeting

PAUSE_SECONDS = 1.5
MOST_MEETINGS = 8
LEAD = timedelta(minutes=15)
ROOMY = {
    "delivery.quiet_hours.enabled": False,
    "rules.meetings_clash": False,
    "prediction.min_confidence": 0.1,
    "safety.adaptive_throttle": False,
    "safety.max_per_day": 10_000,
    "safety.max_per_hour": 10_000,
    "safety.burst_limit": 10_000,
    "safety.min_interval_sec": 0,
    "feedback.dpo_export_threshold": 5,
}
LIMITS = (
    {"safety.burst_limit": 2, "safety.burst_window_sec": 3_600},
    {},
    {"safety.min_interval_sec": 3},
    {},
    {"safety.max_per_hour": 6},
    {},
    {"safety.burst_limit": 2, "safety.burst_window_sec": 8},
    {},
    {"safety.max_per_day": 4},
    {},
)
NOTHING = Action()
CALL_THE_HOOK = Action(type="execute", payload={"command": "webhook", "args": {}})
PREPARE = Action(type="prepare", payload={"query": "When does the lease of the warehouse end?"})


class Stopped(Exception):
    pass


class Person:
    """Does one thing at a time, and repeats it until it is acknowledged.

    The run deals out the acts. Were they timed instead, a slow machine would get more of them.
    """

    def __init__(self, name, number, seed, gateways, token):
        self.name, self.number = name, number
        self.requests, self.visits = [], []
        self.actions = (NOTHING,)
        """What their proposals offer to do."""
        self.acknowledged, self.received, self.errors = [], [], []
        self.acts, self._allowed = 0, 0
        self._dice = random.Random(f"{seed}/{number}")
        self._clients = [Client(url, token) for url in gateways]
        self._device = self._clients[number % len(gateways)]
        self._numbers, self._keys, self._meetings, self._answered = count(1), [], {}, {}
        self._resting, self._gone = threading.Event(), threading.Event()
        self._living, self._tempting = [], set()

    def set_up(self, limits):
        self.request(lambda client: client.change_settings(ROOMY | limits))
        self._spawn(self._listen)

    def start(self, life):
        self._living.append(self._spawn(life))

    def allow(self, acts):
        """That many from now. What was allowed before and is not yet done does not add up."""
        self._allowed = max(self._allowed, self.acts + acts)

    def rest(self):
        """Finish the act in hand, and make one last proposal. The device goes on listening."""
        self._resting.set()

    @property
    def is_resting(self):
        return not any(thread.is_alive() for thread in self._living)

    @property
    def is_told_to_rest(self):
        return self._resting.is_set()

    @property
    def is_idle(self):
        return self.acts >= self._allowed

    def leave(self):
        self._resting.set()
        self._gone.set()
        for client in self._clients:
            client.close()

    def _spawn(self, work):
        thread = threading.Thread(target=self._guarded, args=[work], daemon=True)
        thread.start()
        return thread

    def _guarded(self, work):
        try:
            work()
        except Exception as error:
            if not self._gone.is_set():
                self.errors.append(f"{work.__name__}: {error!r}")

    def _listen(self):
        while not self._gone.wait(0.1):
            with suppress(Unreachable):
                for delivery in self._device.listen(device="phone"):
                    self.received.append(delivery)

    def live(self):
        for _ in range(3):  # Enough to reach the tightest limit before the first fault.
            self._propose()
        acts = (self._propose, self._answer, self._repeat, self._plan, self._choose)
        while self._waits_for_a_turn():
            [act] = self._dice.choices(acts, weights=(8, 7, 1, 2, 1))
            try:
                act()
            except ClientError as error:
                self.errors.append(f"{act.__name__} got {error.status}: {error}")
            self.acts += 1
        self._propose()  # Its verdict comes after that of all that went before.

    def _waits_for_a_turn(self):
        while self.is_idle and not self._resting.wait(0.1):
            continue
        return not self._resting.wait(self._dice.uniform(0, PAUSE_SECONDS))

    def _propose(self):
        # Put off, a card comes back a minute before it expires: for the short ones, in seconds.
        action, seconds = self._dice.choice(self.actions), self._dice.choice((70, 3_600))
        card = self.propose(action, timedelta(seconds=seconds))
        if action is not NOTHING:
            self._tempting.add(card)

    def propose(self, action, lasts=timedelta(hours=1)):
        key = f"idea-{next(self._numbers)}"
        idea = {"key": key, "text": f"Try {key}.", "action": action}
        card = self.request(lambda c: c.propose(Proposal(**idea, expires_at=clock.now() + lasts)))
        self._keys.append(key)
        self.acknowledged.append(Input("proposal", key))
        return card

    def _repeat(self):
        key = self._dice.choice(self._keys)
        self.request(lambda client: client.propose(Proposal(key=key, text="Once more.")))

    def _answer(self):
        showing = {each.card_id: each for each in list(self.received)}.values()
        waiting = [
            card.card_id
            for card in showing
            if card.kind != "withdraw" and self._answered.get(card.card_id, "later") == "later"
        ]
        if not waiting:
            return self._propose()
        card = self._dice.choice(waiting)
        answers = ("accept", "dismiss", "edit", "later")
        answer = self._dice.choice(answers[:-1] if card in self._answered else answers)
        self.answer(card, "accept" if card in self._tempting else answer)

    def answer(self, card, answer):
        details = {
            "dismiss": {"reason": self._dice.choice(get_args(RejectionReason))},
            "edit": {"text": "Like this."},
        }.get(answer, {})
        self._answered[card] = answer
        self.request(lambda client: client.seen(card))
        try:
            self.request(lambda client: client.answer(card, answer, **details))
        except ClientError as error:
            if error.status != 409:  # A move has just withdrawn it.
                raise
        else:
            self.acknowledged.append(Input(answer, card))

    def _plan(self):
        """Add a meeting whose reminder is seconds away, or move one."""
        full = len(self._meetings) == MOST_MEETINGS
        if self._meetings and (full or self._dice.random() < 0.4):
            title = self._dice.choice(sorted(self._meetings))
            self._meetings[title] -= timedelta(seconds=10)
        else:
            title = f"Meeting-{next(self._numbers)}"
            start = clock.now() + LEAD + timedelta(seconds=self._dice.randint(1, 6))
            self._meetings[title] = start.replace(microsecond=0)
        content = calendar(*(meeting(*entry) for entry in self._meetings.items()))
        self.request(lambda client: client.upload_source("work.ics", content))
        self.acknowledged.append(Input.meeting(title, self._meetings[title]))

    def _choose(self):
        minutes = 10 + next(self._numbers)
        self.request(lambda client: client.change_settings({"delivery.snooze_min": minutes}))
        self.acknowledged.append(Input("setting", str(minutes)))

    def request(self, send, pause=0.25):
        give_up = time.monotonic() + PATIENCE_SECONDS
        for turn in count(self.acts):
            if self._gone.is_set():
                raise Stopped
            if time.monotonic() > give_up:
                raise Broken(f"{self.name} had no answer for {PATIENCE_SECONDS} s")
            with suppress(Unreachable):
                return send(self._clients[turn % len(self._clients)])
            time.sleep(pause)
