"""A random stretch of one person's life. The same seed gives the same one."""

from datetime import UTC, datetime, timedelta
from random import Random
from typing import get_args

from crosspoll_events.cards import CardAnswered, CardReceived, CardSeen, RejectionReason
from crosspoll_events.frames import PresenceChanged
from crosspoll_events.predictions import PlanChanged, Urgency
from crosspoll_events.verdicts import TopicUnmuted
from tests.support.predictions import fact, made, reminder, revised, settings, suggestion, withdrawn
from tests.unit.safety.lagging import PARTS, Lagging, prompt

STEPS = 90
STARTS = (
    datetime(2026, 3, 8, 5, tzinfo=UTC),  # New York's clocks are about to go forward,
    datetime(2026, 11, 1, 4, tzinfo=UTC),  # and back.
    datetime(2026, 6, 1, 12, tzinfo=UTC),
    datetime(2026, 6, 1, 22, 50, tzinfo=UTC),
)
ZONES = ("UTC", "UTC", "America/New_York", "America/New_York", "Asia/Kathmandu", "Pacific/Apia")
QUIET_HOURS = ("23:00-08:00", "01:30-02:30", "12:10-12:40", "00:00-00:00", "22:55-23:05")
SECONDS = (1, 10, 29, 30, 45, 59, 60, 61, 119, 120, 300, 900)
TOPICS = [f"topic:{number}" for number in range(10)]
FURTHEST_BACK = timedelta(hours=47)


class Life:
    def __init__(self, seed, *, lagging):
        self.random = Random(seed)
        start = self.random.choice(STARTS)
        self.world = Lagging(start) if lagging else prompt(start)
        self.predictions, self.latest = [], start
        self.steps = {
            self.predict: 22,
            self.wait: 30,
            self.answer: 20,
            self.acknowledge: 3,
            self.withdraw: 3,
            self.revise: 4,
            self.plan: 2,
            self.move: 2,
            self.unmute: 1,
            self.change_settings: 2,
            self.sleep: 2,
        } | ({self.stall: 16} if lagging else {self.set_clock_back: 2})

    def live(self):
        self.change_settings()
        self.predict()
        for step in self.random.choices(list(self.steps), list(self.steps.values()), k=STEPS):
            step()
            self.latest = max(self.latest, self.world.now)
        self.world.run_until(self.latest + timedelta(days=3))
        return self.world

    def predict(self):
        pick, now = self.random.choice, self.world.now
        for _ in range(count := pick((1, 1, 1, 3))):
            number = len(self.predictions)
            build, fields = pick(
                (
                    (reminder, {"may_wake": pick((True, False))}),
                    (fact, {"merge_key": pick(("", "", "tasks"))}),
                    (suggestion, {"confidence": pick((0.6, 0.7, 0.9))}),
                    (suggestion, {"urgency": pick(get_args(Urgency)), "merge_key": "tasks"}),
                )
            )
            self.predictions.append(
                build(
                    f"p{number}",
                    prediction=f"p{number} as first worded",
                    timestamp=now,
                    expires_at=now + timedelta(minutes=pick((0, 1, 3, 15, 15, 60, 600, 1440))),
                    topic_key=pick(TOPICS),
                    occurrence_key=f"occurrence:{self.random.randint(number // 2, number)}",
                    **fields,
                )
            )
        batch = self.predictions[-count:]
        overtaking = pick(([], [], [], [], [], [withdrawn(batch[0])], [self._revision(batch[0])]))
        self.world.tell(made(*batch), *overtaking)

    def answer(self):
        pick = self.random.choice
        fields = pick(
            (
                {"answer": "accept"},
                {"answer": "edit", "text": "Shorter, please."},
                {"answer": "dismiss", "reason": pick((None, *get_args(RejectionReason)))},
                {"answer": "dismiss", "reason": pick((None, "never_again"))},
                {"answer": "later"},
                {"answer": "later", "snooze_min": pick((1, 3, 600))},
            )
        )
        self.world.tell(*[CardAnswered(card_id=self._card_id(), **fields)] * pick((1, 1, 2)))

    def acknowledge(self):
        card_id = self._card_id()
        signs = (CardSeen(card_id=card_id), CardReceived(card_id=card_id, channel="acc"))
        self.world.tell(self.random.choice(signs))

    def withdraw(self):
        self.world.tell(withdrawn(self._recent()))

    def revise(self):
        self.world.tell(self._revision(self._recent()))

    def plan(self):
        times = sorted(self.world.now + self._a_while() for _ in range(self.random.randint(0, 3)))
        self.world.tell(PlanChanged(time_critical_at=times))

    def move(self):
        devices = self.random.sample(["watch", "macbook"], self.random.randint(0, 2))
        commuting = self.random.random() < 0.3
        self.world.tell(PresenceChanged(active_devices=devices, commuting=commuting))

    def unmute(self):
        self.world.tell(TopicUnmuted(topic_key=self.random.choice(TOPICS)))

    def change_settings(self):
        pick = self.random.choice
        start, end = pick(QUIET_HOURS).split("-")
        safety = {
            "max_per_hour": pick((1, 3, 10, 10, 10, 100)),
            "max_per_day": pick((0, 4, 12, 12, *[50] * 8)),
            "min_interval_sec": pick((0, 0, 20, 120, 120)),
            "burst_limit": pick((1, 2, 3, 3)),
            "burst_window_sec": pick((30, 300, 300)),
            "rejection_cooldown_hours": pick((0, 1, 72)),
        }
        delivery = {
            "quiet_hours": {"start": start, "end": end},
            "urgent_override_quiet": pick((True, True, False)),
        }
        self.world.tell(settings(timezone=pick(ZONES), safety=safety, delivery=delivery))

    def wait(self):
        self.world.run_until(self.world.now + self._a_while() * self.random.choice((1, 1, 1, 8)))

    def sleep(self):
        self.world.sleep_until(self.world.now + self._a_while() * self.random.choice((1, 100)))

    def set_clock_back(self):
        then = self.world.now - self._a_while() * self.random.choice((1, 1, 100))
        self.world.sleep_until(max(then, self.latest - FURTHEST_BACK))

    def stall(self):
        self.world.stall(self.random.choice(PARTS), self._a_while())

    def _a_while(self):
        return timedelta(seconds=self.random.choice(SECONDS))

    def _recent(self):
        return self.random.choice(self.predictions[-6:])

    def _card_id(self):
        """Mostly that of a live card; sometimes of one that has ended, or never was."""
        live = list(self.world.users["router"].state.cards)[-3:]
        return self.random.choice([*live, *live, self._recent().id])

    def _revision(self, prediction):
        return revised(prediction, prediction=f"{prediction.id} as worded at {self.world.now}")
