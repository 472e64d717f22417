"""What is followed for a person: what they chose, what they watch, and what they ask about."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal, get_args

from pydantic import AwareDatetime

from crosspoll_events.ingestion import InterestKind
from crosspoll_events.model import Model
from crosspoll_events.settings import LearningSettings, Settings

InterestOrigin = Literal["chosen", "watchlist", "cases"]
Search = Literal["tavily", "searxng", "newsapi"]

QUESTION_HALF_LIFE = timedelta(days=14)
QUESTION_WEIGHT = 0.5
"""Of one that was just asked. A chosen topic weighs 1, and no topic weighs more."""
LEAST_WEIGHT = 0.125
MOST_FROM_CASES = 10
QUESTIONS_WEIGHED = 200

_FILLER = frozenset(
    """a about all an and any are as at be been but by can could did do does for from had has have
    how i if in into is it its latest many me much my new news now of on or our s should so tell
    than that the their there these they this to today us was we were what when where which who
    whom whose why will with would you your""".split()  # noqa: SIM905
)


class Followed(Model):
    id: str
    kind: InterestKind
    origin: InterestOrigin
    label: str
    """What is searched for, or the address's host."""
    title: str = ""
    since: AwareDatetime
    weight: float = 1
    sealed_location: str = ""
    on_private_network: bool = False
    local_only: bool = False


def searches_allowed(settings: Settings) -> list[Search]:
    return [each for each in get_args(Search) if each in settings.research.outside]


def gist(topic: str) -> str:
    """The same for wordings that differ only in order, case, plurals and small words."""
    words = re.findall(r"\w+[+#]*", topic.casefold())
    telling = [word for word in words if word not in _FILLER] or words
    return " ".join(sorted({word.removesuffix("s") if word[3:] else word for word in telling}))


def followed(
    rows: Iterable[Mapping[str, object]],
    settings: LearningSettings,
    now: datetime,
    id_of: Callable[[str], str],
) -> list[Followed]:
    """From the rows of the scheduler's `interests_v1`. `id_of` names a topic by its gist."""
    rows = list(rows)
    unwanted = {str(row["id"]) for row in rows if row["origin"] == "removed"}
    known = [Followed.model_validate(dict(row)) for row in rows if row["origin"] != "removed"]
    known.sort(key=lambda each: (each.since, each.id), reverse=True)
    found = [each for each in known if each.origin == "chosen"]
    unwanted |= {each.id for each in found}
    if settings.from_watchlist:
        found += [each for each in known if each.origin == "watchlist" and each.id not in unwanted]
    if settings.from_cases:
        questions = [each for each in known if each.origin == "cases"][:QUESTIONS_WEIGHED]
        topics = [
            _topic(alike, id_of(gist(alike[0].label)), now)
            for alike in _grouped(questions)
            if unwanted.isdisjoint(id_of(gist(each.label)) for each in alike)
        ]
        topics.sort(key=lambda topic: -topic.weight)
        found += [topic for topic in topics[:MOST_FROM_CASES] if topic.weight >= LEAST_WEIGHT]
    return found


def _grouped(questions: Sequence[Followed]) -> Iterator[list[Followed]]:
    """Each goes with the first that shares half of their words."""
    left = [(set(gist(each.label).split()), each) for each in questions]
    while left:
        first = left[0][0]
        alike = [2 * len(first & words) >= len(first | words) for words, _ in left]
        yield [each for (_, each), is_alike in zip(left, alike, strict=True) if is_alike]
        left = [pair for pair, is_alike in zip(left, alike, strict=True) if not is_alike]


def _topic(alike: Sequence[Followed], topic_id: str, now: datetime) -> Followed:
    asked = sum(2 ** -max(0, (now - each.since) / QUESTION_HALF_LIFE) for each in alike)
    return alike[0].model_copy(update={"id": topic_id, "weight": min(1, QUESTION_WEIGHT * asked)})
