"""When a ticker's prices are worth a call, since a day has few."""

from datetime import date, datetime, timedelta

from pydantic import BaseModel

from crosspoll_domain_pack.markets.sessions import closes_at, last_closed, session_after
from crosspoll_events.envelope import Origin
from crosspoll_events.markets import PriceRange
from crosspoll_events.model import Model

PUBLISHED_AFTER = timedelta(hours=1)
# A laptop that has just woken has no network yet. Later tries outwait a day's spent allowance.
RETRIES = (timedelta(minutes=5), timedelta(hours=4), timedelta(hours=12))


class QuoteWanted(Model):
    ticker: str


class ScoresWanted(Model):
    ticker: str
    ranges: tuple[PriceRange, ...]


def published_at(day: date) -> datetime:
    return closes_at(day) + PUBLISHED_AFTER


def last_published(now: datetime) -> date:
    return last_closed(now - PUBLISHED_AFTER)


class Errand(BaseModel):
    due: datetime
    asked: Origin | None = None
    """The firing that set it off, until its result is in."""
    tries: int = 0
    """Those that were in vain, since the last close."""

    def rest(self, now: datetime) -> None:
        """Nothing can change before the next close."""
        self.asked, self.tries = None, 0
        self.due = published_at(session_after(last_published(now)))

    def retry(self, now: datetime, *, was_answered: bool) -> None:
        """If the service answered, but without the last close yet, soon is too soon."""
        tries = max(self.tries, was_answered)
        self.rest(now)
        if tries < len(RETRIES) and now + RETRIES[tries] < self.due:
            self.due, self.tries = now + RETRIES[tries], tries + 1
