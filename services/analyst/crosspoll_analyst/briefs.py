"""A case that a card opened ends as a card."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from crosspoll_analyst.case import Case
from crosspoll_analyst.grounding.words import words
from crosspoll_events.answers import CitedAnswer, CitedSource
from crosspoll_events.cards import CardRaised
from crosspoll_events.cases import BriefTopic
from crosspoll_events.evidence import Evidence, day_published
from crosspoll_events.predictions import BRIEF, Action, PredictionWithdrawn
from crosspoll_events.requested import requested_card, withdrawal
from crosspoll_events.settings import Settings

USEFUL_FOR = timedelta(hours=2)


def card_for(case: Case, topic: BriefTopic, answer: CitedAnswer, settings: Settings) -> CardRaised:
    card = requested_card(
        BRIEF,
        case.id,
        case.since,
        case.since + USEFUL_FOR,
        title=f"Brief: {topic.title}",
        prediction="\n\n".join(filter(None, _paragraphs(answer, settings))),
        action=Action(payload={"caseId": case.id}),
        reasoning=" ".join(["You asked for it to be prepared.", *answer.notices]),
        urgency="immediate",
        category="preparation",
        channel=topic.report_to,
    )
    return CardRaised(prediction=card)


def take_back(case_id: str, now: datetime) -> PredictionWithdrawn:
    return withdrawal(BRIEF, case_id, now + USEFUL_FOR)


def is_of_another_meeting(source: Evidence, about: Sequence[str]) -> bool:
    """A note from a meeting with other people is left out, unless it names one of this one's."""
    if not about or source.kind != "note" or source.pinned:
        return False
    people = (tag.removeprefix("person:") for tag in about if tag.startswith("person:"))
    names = {word for person in people if "@" not in person for word in words(person)}
    return not names & set(words(source.text))


def is_useful(case: Case, now: datetime) -> bool:
    return now < case.since + USEFUL_FOR


def _paragraphs(answer: CitedAnswer, settings: Settings) -> list[str]:
    sources = (f"[{n}] {_named(each, settings)}" for n, each in enumerate(answer.sources, 1))
    warnings = [
        *(f"{c.first.title} and {c.second.title} disagree." for c in answer.contradictions),
        *(f"Flagged: {reason}" for reason in dict.fromkeys(each.reason for each in answer.flags)),
        *(f"Not consulted: {each.source}." for each in answer.failed_sources),
    ]
    return [answer.summary, "\n".join(sources), "\n".join(warnings)]


def _named(source: CitedSource, settings: Settings) -> str:
    day = day_published(source.published_at, settings.zone) if source.published_at else None
    written = f"{day.day} {day:%b %Y}" if day else ""
    link = source.url if source.url.startswith(("https://", "http://")) else ""
    return ", ".join(filter(None, (source.title, written, link)))
