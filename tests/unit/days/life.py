"""A person's days, through every service's real rules."""

from datetime import UTC, datetime

from crosspoll_cli.previewing import cards_of, simulate
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.cards import DeliveryRequested
from crosspoll_events.settings_text import checked, resolve
from crosspoll_events.sources import SyncRequested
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


class Life:
    """Times are local, as "2026-06-01 09:00", or as "09:00" on the day that it has reached."""

    def __init__(self, files, start="2026-06-01 00:00", zone="UTC", settings=None):
        self.files = files
        self._chosen = {"timezone": zone, "email": ME} | SELDOM | (settings or {})
        self.settings = resolve(checked(self._chosen))
        self.simulation = simulate(files, self.settings, self.instant(start))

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
        meeting("Review", at("10:00")),
        meeting("Dentist", at("10:15")),
        meeting("Flight", at("06:00", day=1)),
    )
    tasks = b"Pay due:2026-06-01\nFile due:2026-05-31\n"
    life = Life({"a.ics": calendar(*meetings), "todo.txt": tasks}, settings=settings)
    life.until("11:00").save("a.ics", calendar(*meetings, meeting("Talk", at("15:00"))))
    for _ in range(3):
        life.until("12:00").save("todo.txt", SIGN_IN_PAGE)
    return life.until("22:00")
