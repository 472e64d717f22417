"""A person's days, through every service's real rules."""

import json
from datetime import UTC, datetime, timedelta

from pydantic import TypeAdapter

from crosspoll_cli.previewing import cards_of, simulate
from crosspoll_client.observations import Observation
from crosspoll_collector.readers import Reading
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.activities import ActivitiesReported, Activity
from crosspoll_events.agenda import Review
from crosspoll_events.cards import CardAnswered, DeliveryRequested
from crosspoll_events.knowledge import NoteKept
from crosspoll_events.markets import PriceMove, PriceMoved, PriceQuote
from crosspoll_events.settings_text import checked, resolve
from crosspoll_events.sources import DeviceSighted, SourceAdded, SourcePushed, SyncRequested
from crosspoll_gateway.owntracks import fix_in
from crosspoll_gateway.pushes import Push
from tests.support.calendars import calendar, meeting
from tests.unit.collector.samples import at

ME = "me@example.com"
SIGN_IN_PAGE = b"<!DOCTYPE html><html><body>Sign in</body></html>"
SELDOM = {"collection.calendar_sync_interval_sec": "86400"}


def invited(mine, theirs="ACCEPTED"):
    return (
        f"ATTENDEE;PARTSTAT={mine}:mailto:{ME}",
        f"ATTENDEE;CN=Ana;PARTSTAT={theirs}:mailto:ana@example.com",
    )


def entry(summary, *lines):
    """A VEVENT whose times are among its `lines`."""
    return ["BEGIN:VEVENT", f"UID:{summary}", f"SUMMARY:{summary}", *lines, "END:VEVENT"]


def said(text, **more):
    return {"type": "message", "text": text} | more


def reviews(*numbers):
    waiting = (Review(id=str(n), reference=f"#{n}", title=f"Change {n}") for n in numbers)
    return Reading("reviews", reviews=tuple(waiting))


def weekdays_at(clock, action, weeks=5):
    """Rows for the weeks before Monday 1 June 2026, a few minutes either side of `clock`."""
    days = (at(clock, day=-back) for back in range(7 * weeks, 0, -1))
    return [(day + timedelta(minutes=day.day % 9 - 4), action) for day in days if day.weekday() < 5]


class Life:
    """Times are local, as "2026-06-01 09:00", or as "09:00" on the day that it has reached."""

    def __init__(self, files, start="2026-06-01 00:00", zone="UTC", settings=None, twin=None):
        self.files = files
        self._chosen = {"timezone": zone, "email": ME} | SELDOM | (settings or {})
        self.settings = resolve(checked(self._chosen))
        self.simulation = simulate(files, self.settings, self.instant(start), twin)

    def instant(self, text):
        if " " not in text:
            text = f"{self.settings.day_of(self.simulation.now)} {text}"
        return datetime.fromisoformat(text).replace(tzinfo=self.settings.zone).astimezone(UTC)

    def until(self, end):
        self.simulation.run_until(self.instant(end))
        return self

    def down(self, start, end):
        self.until(start).simulation.sleep_until(self.instant(end))
        return self

    def save(self, name, content):
        self.files[name] = content
        self.simulation.tell(SyncRequested(source_id=name))
        return self

    def connect(self, name, reading, **more):
        self.files[name] = reading
        added = SourceAdded(source_id=name, label=name, via="connector", sealed_location="", **more)
        self.simulation.tell(added)
        return self

    def push(self, *observations, source="pushed"):
        """Each is the JSON that the push route takes."""
        push = Push(self._push_source(source), self.simulation.now, self.settings.zone)
        parsed = TypeAdapter(list[Observation]).validate_python(observations)
        self.simulation.tell(*push.events(parsed))
        return self

    def did(self, action, **more):
        return self.push({"type": "activity", "action": action} | more)

    def owntracks(self, **report):
        now = self.simulation.now
        fix = fix_in(json.dumps({"tid": "ph", "tst": int(now.timestamp())} | report).encode(), now)
        self.simulation.tell(SourcePushed(source_id=self._push_source("phone"), fixes=(fix,)))
        return self

    def imported(self, rows, source="history", **more):
        """Each row is a time and an action."""
        source_id = self._push_source(source)
        activities = (
            Activity(time=at, action=act, source_id=source_id, **more) for at, act in rows
        )
        self.simulation.tell(ActivitiesReported(activities=tuple(activities), imported=True))
        return self

    def listening(self, channel):
        until = self.simulation.now + timedelta(hours=12)
        self.simulation.tell(DeviceSighted(channel=channel, connection_id=channel, until=until))
        return self

    def dismiss(self, card, reason="not_relevant"):
        self.simulation.tell(CardAnswered(card_id=card.id, answer="dismiss", reason=reason))
        return self

    def answer(self, card, answer="accept", text=None):
        self.simulation.tell(CardAnswered(card_id=card.id, answer=answer, text=text))
        return self

    def state(self, service):
        return self.simulation.users[service].state

    @property
    def frame(self):
        return self.state("predictor").frame

    def routines(self):
        return [pattern.description for pattern in self.state("predictor").habits.patterns]

    def targets(self, card):
        """Where it was first sent."""
        requests = (event.data for event in self.simulation.events(DeliveryRequested))
        first = next(request for request in requests if request.delivery.card_id == card.id)
        return [(target.channel, target.format) for target in first.targets]

    def _push_source(self, name):
        if name not in self.state("collector").sources:
            added = SourceAdded(source_id=name, label=name, via="push", sealed_location="")
            self.simulation.tell(added)
        return name

    def set(self, **settings):
        self._chosen |= settings
        self.settings = resolve(checked(self._chosen))
        self.simulation.tell(SettingsChanged(settings=self.settings))
        return self

    def cards(self, rule=None):
        return [card for card in cards_of(self.simulation)[0] if rule in (None, card.rule)]

    def told(self, rule=None):
        """When each card came, and its title."""
        zone = self.settings.zone
        return [(f"{c.delivered_at.astimezone(zone):%a %H:%M}", c.title) for c in self.cards(rule)]

    def held_back(self):
        return [(card.title, card.reason) for card in cards_of(self.simulation)[1]]

    def deliveries(self):
        requests = (event.data for event in self.simulation.events(DeliveryRequested))
        return [request.delivery for request in requests if not request.is_fallback]


def eventful_day(settings=None):
    """Every built-in rule has something to say."""
    meetings = (
        meeting("Review", at("10:00"), *invited("ACCEPTED")),
        meeting("Dentist", at("10:15")),
        meeting("Flight", at("06:00", day=1)),
    )
    tasks = b"Pay due:2026-06-01\nFile due:2026-05-31\n"
    files = {"a.ics": calendar(*meetings), "todo.txt": tasks, "github": reviews(142)}
    life = Life(files, settings=settings)
    life.imported(weekdays_at("08:30", "check email"))
    note = {"title": "Lunch", "text": "Ana is away in July.", "about": ["person:ana@example.com"]}
    life.simulation.tell(NoteKept(document_id="note", written_at=at("13:00", day=-3), **note))
    life.until("09:00").push(
        said("Ana wants to go over the Q3 budget.", role="other", author="Ana", channel="a"),
        said("Can you sign the lease today?", role="other", author="Ben", channel="b"),
    )
    life.until("11:00").save("a.ics", calendar(*meetings, meeting("Talk", at("15:00"))))
    for _ in range(3):
        life.until("12:00").save("todo.txt", SIGN_IN_PAGE)
    quote = PriceQuote(ticker="EXMP", day="2026-05-29", price=90, previous_close=100)
    move = PriceMove(quote=quote, noticed_at=at("13:00"), useful_until=at("20:00"))
    life.until("13:00").simulation.tell(PriceMoved(move=move))
    life.until("16:30").push({"type": "weather", "condition": "rain", "raining": True})
    return life.until("22:00")
