"""A calendar feed for each invented person, on loopback."""

import random
from datetime import timedelta

from crosspoll_common import clock
from tests.support.outside import Outside, Reply

DAYS = range(-7, 15)
MEETINGS_A_DAY = 3
WORK_BEGINS, WORK_SECONDS = timedelta(hours=9), 8 * 3_600
_STAMP = "%Y%m%dT%H%M%SZ"


class Feeds(Outside):
    """Half of them have an ETag. The others stamp each download with its time, as Google's do."""

    def __init__(self, midnight):
        super().__init__()
        self._server.socket.listen(1_024)
        self._midnight, self.last_read = midnight, {}

    def starts(self, person):
        """At any second of the working day. `burst` has the meetings that begin together."""
        chance = random.Random(person)
        return [
            self._midnight + WORK_BEGINS + timedelta(day, chance.randrange(WORK_SECONDS))
            for day in DAYS
            for _ in range(MEETINGS_A_DAY)
        ]

    def answer(self, request):
        self.requests.clear()
        person, now = int(request.path.strip("/.ics")), clock.now()
        self.last_read[person] = now
        if request.headers["If-None-Match"]:
            return Reply(status=304)
        stamp = now.strftime(_STAMP)
        meetings = (_meeting(person, n, at, stamp) for n, at in enumerate(self.starts(person)))
        lines = ("BEGIN:VCALENDAR", "VERSION:2.0", *meetings, "END:VCALENDAR", "")
        return Reply("\r\n".join(lines).encode(), headers={"ETag": '"1"'} if person % 2 else {})


def _meeting(person, number, start, stamp):
    return "\r\n".join(
        (
            "BEGIN:VEVENT",
            f"UID:{person}-{number}@example.com",
            f"DTSTAMP:{stamp}",
            f"DTSTART:{start:{_STAMP}}",
            "DURATION:PT30M",
            f"SUMMARY:Review {number}",
            f"LOCATION:Room {number % 9}",
            *(f"ATTENDEE;CN=Guest {n}:mailto:guest{n}@example.com" for n in range(1 + number % 4)),
            "END:VEVENT",
        )
    )
