"""A dated question uses nothing from after its date."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from crosspoll_events.evidence import Evidence
from crosspoll_events.settings import Settings

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b", r"(?:,? (?P<year>\d{4})\b)?"
# Never a month or a year alone: "the population as of 2010" asks what was so, not what was known.
_AS_OF = [
    re.compile(rf"\bas (?:of|at) (?:the )?{written},?", re.IGNORECASE)
    for written in (
        r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b",
        rf"{_DAY} (?:of )?{_MONTH}{_YEAR}",
        rf"{_MONTH} {_DAY}{_YEAR}",
    )
]


def stated_date(question: str, settings: Settings, now: datetime) -> datetime | None:
    """The end of the day in "as of 2 January". Without a year, it is the last such day."""
    today = settings.day_of(now)
    for match in filter(None, (pattern.search(question) for pattern in _AS_OF)):
        name = match["month"].casefold()
        month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
        for year in [int(match["year"])] if match["year"] else (today.year, today.year - 1):
            with suppress(ValueError, OverflowError):
                if (day := date(year, month, int(match["day"]))) <= today:
                    return settings.at(day, days_later=1) - timedelta(seconds=1)
    return None


def without_date(question: str) -> str:
    """A search would look for the date's words."""
    for pattern in _AS_OF:
        question = pattern.sub("", question)
    return re.sub(r"(?<![ ,])[ ,]++(?=[?.]?$)", "", " ".join(question.split()))


def known_by(as_of: datetime | None, found: Iterable[Evidence]) -> tuple[list[Evidence], int]:
    """What is not from later, and how many sources had to go because nobody can tell."""
    found = list(found)
    if not as_of:
        return found, 0
    undated = {each.url or each.title for each in found if not each.known_by}
    return [each for each in found if each.known_by and each.known_by <= as_of], len(undated)
