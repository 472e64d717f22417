"""The person's mood, from the wording of their own latest messages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Literal

from crosspoll_collector.conversation.sentences import REMEMBERED, sentences
from crosspoll_events.observations import Message

Sentiment = Literal["positive", "stressed", "rushed"]

MOOD_LASTS = timedelta(hours=3)
MOST_MESSAGES = 5

# In the order that settles a tie.
_CUES: dict[Sentiment, re.Pattern[str]] = {
    "rushed": re.compile(
        r"""\b(?:asap|hurry|hurrying|in\ a\ rush|rushing|rushed|running\ (?:late|behind)
        |(?:i'm|im|i\ am|i'll\ be|gonna\ be|going\ to\ be)\ (?:so\ |really\ )?late
        |(?:no|out\ of|short\ on|pressed\ for|(?:don't|dont|not)\ have(?:\ much)?)\ time(?!\ zone)
        |(?:gotta|got\ to|have\ to|must)\ (?:run|dash|go)(?=\W*$)|urgent|urgently
        |make\ it\ quick|only\ have\ (?:\w+\ ){1,2}min(?:ute)?s?)\b""",
        re.VERBOSE,
    ),
    "stressed": re.compile(
        r"""\b(?:stress(?:ed|ful|ing)|overwhelm(?:ed|ing)|anxious|worried|panick?(?:ing|ed)
        |frustrat(?:ed|ing)|exhausted|swamped|drowning|burn(?:ed|t)\ out|freaking\ out|fed\ up
        |nightmare|disaster(?!\ recovery)|ugh+|argh+|wtf|furious|annoy(?:ed|ing)|nervous|dreading
        |awful|terrible|too\ much\ (?:to\ do|work|going\ on)|can't\ (?:cope|keep\ up)
        |under\ (?:\w+\ )?pressure|so\ behind)\b|[😩😫😰😤😡😭]""",
        re.VERBOSE,
    ),
    "positive": re.compile(
        r"""\b(?:great|awesome|amazing|fantastic|wonderful|excellent|brilliant|perfect|thrilled
        |delighted|excited|happy(?!\ to|\ hour|\ birthday)|glad|relieved|proud|yay|woohoo
        |love\ (?:it|this|that)|nailed\ it|good\ news|(?:went|going)\ (?:really\ |so\ )?well
        |feeling\ (?:good|better)|looking\ forward)\b|[🎉😊😀😄🥳🙌]""",
        re.VERBOSE,
    ),
}
_NEGATED = re.compile(r"(?:\b(?:not|no|never|nothing|hardly|less|dont|isnt)|n't)(?: \w+){0,3} $")
_THIRD_PERSON = re.compile(r"(?:\b(?:he|she|they|you|is|isn't|seems|sounds)|'s)(?:\W\w+){0,2} $")
_STATE_OF_A_PERSON = re.compile(r"\w+ed\b|running|in a rush|anxious|nervous|happy|glad|proud")
_CLAUSE_END = re.compile(r"[,;:—]| but | and | - ")


@dataclass(frozen=True)
class Mood:
    sentiment: Sentiment
    until: datetime


def latest_mood(messages: Sequence[Message]) -> Mood | None:
    """From the last of their latest few messages that shows any."""
    own = [message for message in messages if message.role == "user"]
    for message in reversed(own[-MOST_MESSAGES:]):
        if sentiment := _sentiment_of(message.text):
            return Mood(sentiment, message.time + MOOD_LASTS)
    return None


@lru_cache(REMEMBERED)
def _sentiment_of(text: str) -> Sentiment | None:
    clauses = _CLAUSE_END.split(";".join(sentences(text)).lower())
    votes = Counter(feeling for clause in clauses for feeling in _feelings(clause))
    return max(_CUES, key=votes.__getitem__) if votes else None


def _feelings(clause: str) -> Iterator[Sentiment]:
    for sentiment, cues in _CUES.items():
        for cue in cues.finditer(clause):
            before = clause[: cue.start()]
            if _THIRD_PERSON.search(before) and _STATE_OF_A_PERSON.match(cue[0]):
                continue
            if not _NEGATED.search(before):
                yield sentiment
            elif sentiment == "positive":  # "Not great" is bad, but "not worried" is not good.
                yield "stressed"
