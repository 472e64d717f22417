"""What the analyst is told of a question, and the preferences service of an edit."""

import re
from datetime import UTC, date, datetime, time, tzinfo

from crosspoll_client.cases import Case, Question
from crosspoll_events.cases import Exchange, Inquiry
from crosspoll_events.envelope import derived_id
from crosspoll_events.preferences import ANY, OWN, Hook
from crosspoll_events.settings import Settings

MOST_EARLIER = 5

_MARKER = re.compile(r" ?\[\d+\]")


def inquiry_of(question: Question, settings: Settings, followed: Case | None = None) -> Inquiry:
    inquiry = Inquiry(
        question=question.question,
        as_of=question.as_of and _last_instant(question.as_of, settings.zone),
        mode=question.mode,
        pack=question.pack or "",
        agent=question.agent,
        private=question.private,
        simulate=question.simulate,
    )
    if not followed:
        return inquiry
    exchange = Exchange(
        question=followed.question,
        summary=_uncited(followed.edited or followed.summary),
        local_only=_is_local(followed),
    )
    is_unshared_brief = bool(followed.card_id) and not settings.research.share_private
    inherited = {
        "follows": followed.id,
        "earlier": (*followed.inquiry.earlier, exchange)[-MOST_EARLIER:],
        "as_of": inquiry.as_of or followed.inquiry.as_of,
        "private": inquiry.private or followed.inquiry.private or is_unshared_brief,
    }
    return inquiry.model_copy(update=inherited)


def correction_of(case: Case, text: str, now: datetime) -> Hook:
    """Its id is the case's alone, so that polishing one answer does not pass for a habit."""
    return Hook(
        id=derived_id("edit", case.id),
        event="correction",
        plugin=OWN,
        command=ANY,
        time=now,
        original=_uncited(case.summary),
        edited=_uncited(text),
        local_only=_is_local(case),
    )


def _last_instant(given: date, zone: tzinfo) -> datetime:
    instant = given if isinstance(given, datetime) else datetime.combine(given, time.max)
    return instant.replace(tzinfo=instant.tzinfo or zone).astimezone(UTC)


def _is_local(case: Case) -> bool:
    draws_on_local = any(each.local_only for each in case.inquiry.earlier)
    return case.inquiry.private or draws_on_local or bool(case.answer and case.answer.local_only)


def _uncited(text: str) -> str:
    return _MARKER.sub("", text)
