"""The conversation part of the frame, and when the passing of time will change it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from crosspoll_collector.conversation.discussions import discussions
from crosspoll_collector.conversation.questions import pending_questions
from crosspoll_collector.conversation.sentiment import latest_mood
from crosspoll_collector.conversation.topics import active_topics
from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.frames import ConversationContext
from crosspoll_events.observations import Message

TOPICS_LAST = timedelta(days=2)
QUESTIONS_LAST = timedelta(days=3)
TICK = timedelta(hours=6)
"""Messages grow old together, on these ticks, since every change of the frame costs an event."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def conversation_context(
    messages: Sequence[Message], meetings: Sequence[CalendarEvent], now: datetime, lookback: int
) -> ConversationContext:
    """`messages` are oldest first."""
    pending = pending_questions(_younger_than(QUESTIONS_LAST, messages, now))
    mood = latest_mood(messages)
    return ConversationContext(
        last_messages=tuple(messages[-lookback:]) if lookback > 0 else (),
        active_topics=active_topics(_younger_than(TOPICS_LAST, messages, now)),
        pending_questions=tuple(pending),
        unanswered=tuple(pending.values()),
        sentiment=mood.sentiment if mood and now < mood.until else "neutral",
        discussions=tuple(discussions(messages, meetings)),
    )


def turning_points(messages: Sequence[Message], after: datetime) -> Iterator[datetime]:
    """In order, the instants at which the context may change although no message has come."""
    ticks = {_tick_before(message.time) for message in messages}
    instants = {tick + life for tick in ticks for life in (TOPICS_LAST, QUESTIONS_LAST)}
    if mood := latest_mood(messages):
        instants.add(mood.until)
    return iter(sorted(instant for instant in instants if instant > after))


def _younger_than(life: timedelta, messages: Sequence[Message], now: datetime) -> list[Message]:
    oldest = _tick_before(now) + TICK - life
    return [message for message in messages if message.time >= oldest]


def _tick_before(instant: datetime) -> datetime:
    return _EPOCH + (instant - _EPOCH) // TICK * TICK
