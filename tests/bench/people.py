"""Invented working days, lived through every service's real rules."""

import heapq
import itertools
import random
from datetime import UTC, datetime, timedelta

from icalendar import Calendar, Event, Todo, vCalAddress

from crosspoll_cli.previewing import simulate
from crosspoll_collector.rules import RULES as COLLECTOR
from crosspoll_events.cards import CardAnswered, CardReceived, CardSeen, DeliveryRequested
from crosspoll_events.settings import CollectionSettings, Settings
from crosspoll_events.sources import DeviceSighted
from crosspoll_predictor.candidates import installed_rules
from crosspoll_predictor.rules import rules_with
from crosspoll_router.rules import RULES as ROUTER
from crosspoll_safety.rules import RULES as SAFETY

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)
DAYS = 3
# At the default of five minutes, "nothing changed" would be most of the log and of the set-up.
SETTINGS = Settings(collection=CollectionSettings(calendar_sync_interval_sec=3_600))

_SUBJECTS = ("Design", "Budget", "Roadmap", "Hiring", "Launch", "Support", "Security", "Pricing")
_OCCASIONS = ("review", "catch-up", "planning", "stand-up", "workshop", "retrospective")
_COLLEAGUES = ("Ada Okafor", "Ben Larsen", "Chie Mori", "Dev Rao", "Eva Novak", "Femi Cole")
_ANSWERS = {"accept": 45, "dismiss": 15, "later": 12, "edit": 3, None: 25}


class Person:
    """Has meetings and deadlines, sees some of them moved, and answers most cards."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self._plans, self._order = [], itertools.count()
        self._entries, self._files = [], {}
        self._services = (COLLECTOR, rules_with(installed_rules()), SAFETY, ROUTER)
        for day in range(DAYS):
            self._plan_day(MONDAY + timedelta(days=day))
        self._save_calendar()
        start = MONDAY + timedelta(seconds=self._random.randrange(3_600))
        self.simulation = simulate(self._files, SETTINGS, start)

    def live(self):
        simulation, end, read = self.simulation, MONDAY + timedelta(days=DAYS), 0
        while simulation.now < end:
            simulation.run_until(min(end, *self._next_times()) + timedelta(milliseconds=1))
            while self._plans and self._plans[0][0] <= simulation.now:
                heapq.heappop(self._plans)[-1]()
            for record in simulation.log[read:]:
                if record.type == DeliveryRequested.name:
                    self._notice(record.event().data)
            read = len(simulation.log)
        return simulation

    def _next_times(self):
        timers = (self.simulation.users[rules.name].due(rules) for rules in self._services)
        return filter(None, [*timers, self._plans and self._plans[0][0]])

    def _at(self, time, action):
        heapq.heappush(self._plans, (time, next(self._order), action))

    def _say(self, time, data):
        self._at(time, lambda: self.simulation.tell(data))

    def _plan_day(self, midnight):
        chance = self._random
        for half_hour in chance.sample(range(18, 36), chance.randint(2, 7)):
            start = midnight + timedelta(minutes=30 * half_hour)
            meeting = self._meeting(start)
            self._entries.append(meeting)
            if chance.random() < 0.15:
                self._at(start - timedelta(minutes=70), lambda m=meeting: self._postpone(m))
        for _ in range(chance.randint(0, 2)):
            due = midnight + timedelta(hours=chance.randint(11, 18))
            title = f"Send the {chance.choice(_SUBJECTS).lower()} figures"
            self._entries.append(Todo.new(uid=self._uid(), summary=title, end=due))
        arrival = midnight + timedelta(hours=chance.uniform(7.5, 9.5))
        until = arrival + timedelta(hours=9)
        self._say(arrival, DeviceSighted(channel="macos", connection_id="laptop", until=until))

    def _meeting(self, start):
        chance, uid = self._random, self._uid()
        meeting = Event.new(
            uid=uid,
            summary=f"{chance.choice(_SUBJECTS)} {chance.choice(_OCCASIONS)}",
            start=start,
            end=start + timedelta(minutes=chance.choice((25, 30, 30, 60))),
            location=f"Room {chance.randint(1, 9)}",
            url=f"https://meet.example.com/{uid}",
        )
        for name in chance.sample(_COLLEAGUES, chance.randint(1, 4)):
            address = f"{name.lower().replace(' ', '.')}@example.com"
            meeting.add("ATTENDEE", vCalAddress.new(address, cn=name))
        return meeting

    def _uid(self):
        return self._random.randbytes(8).hex()

    def _postpone(self, meeting):
        meeting.end += timedelta(hours=1)
        meeting.start += timedelta(hours=1)
        self._save_calendar()

    def _save_calendar(self):
        calendar = Calendar.new(name="Work")
        calendar.subcomponents = list(self._entries)
        self._files["work.ics"] = calendar.to_ical()

    def _notice(self, request):
        chance, now, card = self._random, self.simulation.now, request.delivery.card_id
        if request.delivery.kind != "card" or chance.random() < 0.1:  # The device is offline.
            return
        received = CardReceived(card_id=card, channel=request.targets[0].channel)
        self._say(now + timedelta(seconds=chance.uniform(0.1, 2)), received)
        [answer] = chance.choices(list(_ANSWERS), list(_ANSWERS.values()))
        if answer:
            seen = now + timedelta(seconds=chance.uniform(5, 240))
            text = "Remind me earlier next time" if answer == "edit" else None
            self._say(seen, CardSeen(card_id=card))
            self._say(
                seen + timedelta(seconds=chance.uniform(2, 20)),
                CardAnswered(card_id=card, answer=answer, text=text),
            )
