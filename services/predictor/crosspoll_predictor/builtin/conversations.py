"""Rules about what was said."""

from collections.abc import Iterator
from datetime import timedelta

from crosspoll_events.frames import ContextFrame, Discussion
from crosspoll_events.observations import Message
from crosspoll_events.preparation import Homework
from crosspoll_events.settings import Settings
from crosspoll_predictor.builtin.meetings import meeting_soon, meetings_in, preparing
from crosspoll_predictor.builtin.phrases import day, day_and_clock, excerpt
from crosspoll_predictor.candidates import Candidate

QUESTION_MATTERS_FOR = timedelta(days=2)
CUED_BEFORE_A_MEETING = timedelta(minutes=45)


def last_discussed(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    """It has the reminder's time and title, so that the two make one card."""
    for meeting, reminder in zip(meetings_in(frame), meeting_soon(frame, settings), strict=True):
        talks = [each for each in frame.conversation.discussions if each.meeting_id == meeting.id]
        if not (talk := max(talks, key=lambda each: each.message.time, default=None)):
            continue
        habits = tuple(
            each.pattern.id
            for each in frame.routine.expected
            if each.pattern.trigger.after.endswith("is near")
            and timedelta(0) < meeting.start - each.not_before <= CUED_BEFORE_A_MEETING
        )
        topic = talk.topic.casefold().removeprefix("the ")
        messages = _messages(topic, talks, frame)
        notes = list(_notes(topic, messages, frame, settings))
        held = tuple(message.as_evidence(pinned=True) for message in messages)
        yield Candidate(
            key=reminder.key,
            topic=f"series:{meeting.series_id}:discussed",
            not_before=reminder.not_before,
            expires_at=reminder.expires_at,
            title=reminder.title,
            text=(
                f"With {talk.person}, you last discussed {talk.topic} "
                f"({day(talk.message.time, settings)}): “{excerpt(talk.message.text)}”"
            ),
            action=preparing(Homework(query=talk.topic, held=held), query=talk.topic, notes=notes),
            reasoning=f"{talk.person} is in the meeting, and came up in a conversation.",
            based_on=("calendar", "conversation history", *(["routines"] if habits else [])),
            urgency=reminder.urgency,
            category="preparation",
            probability=0.85,
            pattern_ids=habits,
            time_critical=True,
            may_wake=reminder.may_wake,
            merge_key=reminder.merge_key,
            keeps_current=True,
        )


def _messages(topic: str, talks: list[Discussion], frame: ContextFrame) -> list[Message]:
    """All that the frame holds on the meeting's people and on the topic."""
    on_topic = (m for m in frame.conversation.last_messages if topic in m.text.casefold())
    messages = {message.id: message for message in (*(t.message for t in talks), *on_topic)}
    return sorted(messages.values(), key=lambda message: message.time)


def _notes(
    topic: str, messages: list[Message], frame: ContextFrame, settings: Settings
) -> Iterator[str]:
    for message in messages:
        yield f"{day_and_clock(message.time, settings)}: “{excerpt(message.text, 400)}”"
    for task in (*frame.tasks.overdue, *frame.tasks.due_soon):
        if topic in task.title.casefold():
            yield f"Still to do: {task.title}"


def question_unanswered(frame: ContextFrame, settings: Settings) -> Iterator[Candidate]:
    talk, wait = frame.conversation, timedelta(minutes=settings.reminders.question_wait_min)
    for question, message in zip(talk.pending_questions, talk.unanswered, strict=True):
        asker = {"user": "You", "assistant": "Your assistant"}.get(message.role)
        yield Candidate(
            key=message.id,
            topic=f"question:{message.id}",
            not_before=message.time + wait,
            expires_at=message.time + wait + QUESTION_MATTERS_FOR,
            title=f"Unanswered: {excerpt(question, 60)}",
            text=(
                f"{asker or message.author or 'Someone'} asked “{excerpt(question)}” on "
                f"{day_and_clock(message.time, settings)}, and no answer has followed."
            ),
            reasoning="A question is the last word in that conversation.",
            based_on=("conversation history",),
            category="reminder",
            probability=0.75,
            merge_key="questions",
        )
