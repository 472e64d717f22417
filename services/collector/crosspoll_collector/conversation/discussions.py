"""What was last said with or about the people in coming meetings."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from crosspoll_collector.conversation.names import Name, names_in
from crosspoll_collector.conversation.phrases import ANNOUNCED, Phrase, phrases
from crosspoll_collector.conversation.sentences import REMEMBERED, sentences
from crosspoll_events.agenda import CalendarEvent
from crosspoll_events.frames import Discussion
from crosspoll_events.observations import Message

MOST_MEETINGS = 20
MOST_PEOPLE = 3

_GOES_ON = re.compile(r"(?:she|he|they|we)\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r";|,? (?:and )?then |, (?:and|but|also) ")


def discussions(
    messages: Sequence[Message], meetings: Sequence[CalendarEvent]
) -> Iterator[Discussion]:
    if not messages:
        return
    coming = {meeting.id: meeting for meeting in meetings if meeting.is_on and meeting.is_meeting}
    parties = {id_: names_in(meeting) for id_, meeting in islice(coming.items(), MOST_MEETINGS)}
    everyone = [name for names in parties.values() for name in names]
    latest_first = [(m, f"{m.author} {m.text}".lower()) for m in reversed(messages) if everyone]
    for meeting_id, names in parties.items():
        for name in names[:MOST_PEOPLE]:
            in_full = any(map(name.is_namesake_of, everyone))
            first = name.first.lower()
            for message, haystack in latest_first:
                may_concern = first in haystack or "@" in message.author
                if may_concern and (topic := _topic_with(name, in_full, message)):
                    person = name.full if in_full else name.first
                    yield Discussion(
                        meeting_id=meeting_id, person=person, topic=topic, message=message
                    )
                    break


@lru_cache(REMEMBERED)
def _topic_with(name: Name, in_full: bool, message: Message) -> str | None:
    if message.role == "other" and name.signs(message.author, in_full=in_full):
        said = list(sentences(message.text))
    else:
        said = list(_clauses_about(name, in_full, message.text))
    # An assistant that reads out the agenda puts names beside all kinds of nouns.
    enough = ANNOUNCED if message.role == "assistant" else 1
    candidates = [
        phrase
        for clause in said
        for phrase in phrases(clause)
        if phrase.weight >= enough and name.first.lower() not in phrase.text.lower().split()
    ]
    return _worded(max(candidates, key=lambda phrase: phrase.weight)) if candidates else None


def _clauses_about(name: Name, in_full: bool, text: str) -> Iterator[str]:
    just_named = False
    for sentence in sentences(text):
        for clause in _CLAUSE_END.split(sentence):
            named = name.first.lower() in clause.lower() and name.is_in(clause, in_full=in_full)
            if named or (just_named and _GOES_ON.match(clause.lstrip())):
                yield clause.strip()
            just_named = named


def _worded(phrase: Phrase) -> str:
    """One discusses "Q3 budget" and "pricing", but "the hiring plan"."""
    needs_article = phrase.determined and (phrase.text[0].islower() or len(phrase.words) == 1)
    return f"the {phrase.text}" if needs_article else phrase.text
