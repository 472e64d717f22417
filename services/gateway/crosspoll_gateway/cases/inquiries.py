"""What is logged of a question, and of an edit."""

import re
from datetime import UTC, date, datetime, time, tzinfo

from crosspoll_client.cases import Case, Question
from crosspoll_events.cases import CaseEdited, Exchange, Inquiry

MOST_EARLIER = 5

_MARKER = re.compile(r" ?\[\d+\]")


def inquiry_of(question: Question, zone: tzinfo, followed: Case | None = None) -> Inquiry:
    inquiry = Inquiry(
        question=question.question,
        as_of=_last_instant(question.as_of, zone) if question.as_of else None,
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
        private=_is_private(followed),
    )
    inherited = {
        "follows": followed.id,
        "earlier": (*followed.inquiry.earlier, exchange)[-MOST_EARLIER:],
        "as_of": inquiry.as_of or followed.inquiry.as_of,
        "private": inquiry.private or followed.inquiry.private,
    }
    return inquiry.model_copy(update=inherited)


def edit_of(case: Case, text: str) -> CaseEdited:
    """Only the first edit teaches, so that polishing one answer does not pass for a habit.

    Nor does one of "nothing was found", which supplies facts and shows no taste.
    """
    teaches = not case.edited and case.answer and case.answer.sources
    return CaseEdited(
        case_id=case.id,
        text=_uncited(text) or text,
        original=_uncited(case.summary) if teaches else "",
        local_only=_is_local(case),
    )


def _last_instant(given: date, zone: tzinfo) -> datetime:
    instant = given if isinstance(given, datetime) else datetime.combine(given, time.max)
    return instant.replace(tzinfo=instant.tzinfo or zone).astimezone(UTC)


def _is_private(case: Case) -> bool:
    """Like `_is_local`, it is handed down, and so outlasts the exchange that it came from."""
    follows_private = any(each.private for each in case.inquiry.earlier)
    return case.inquiry.private or follows_private or bool(case.card_id)


def _is_local(case: Case) -> bool:
    draws_on_local = any(each.local_only for each in case.inquiry.earlier)
    return case.inquiry.private or draws_on_local or bool(case.answer and case.answer.local_only)


def _uncited(text: str) -> str:
    return _MARKER.sub("", text).strip()
