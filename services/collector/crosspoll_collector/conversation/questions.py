"""Questions that still wait for an answer."""

import re
from collections.abc import Sequence
from functools import lru_cache

from crosspoll_collector.conversation.sentences import REMEMBERED, sentences
from crosspoll_collector.readers.text import one_line
from crosspoll_events.observations import Message

MOST_QUESTIONS = 5
CLOSING_SENTENCES = 3

_ASKS = re.compile(r"¿|[?\N{FULLWIDTH QUESTION MARK}\N{ARABIC QUESTION MARK}][^\w\"'”»)]{0,8}$")
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]{3}")
_OPENING = re.compile(
    r"(?:\W*(?:hi|hey|hello|good \w+|morning|so|and|or|but|also|oh|ok|okay|well|now|great)\b"
    r"(?: \w+(?=,))?)*\W*"
)
_PLEASANTRY = re.compile(
    r"""(?:is\ there\ |do\ you\ need\ |need\ )?(?:anything|something)\ (?:else|more)\b
    | (?:what|how)\ (?:else\ )?(?:can|may)\ i\ (?:help|do|assist)\b
    | (?:do\ you\ have\ )?any\ (?:other\ |more\ |further\ )?questions\b
    | (?:does\ |did\ )?(?:that|this|it)\ (?:help|make\ sense|sound\ \w+)\W*$
    | (?:makes?\ sense|sounds?\ \w+|how\ does\ that\ sound|what's\ (?:up|new|next))\W*$
    | what's\ on\ your\ mind | what\ (?:would|do)\ you\ (?:like|want)\ to\ (?:do|work\ on)\b
    | how(?:\ are|'re|\ have)\ (?:you|things)(?:\ (?:doing|been|going|today|this\ \w+))*\W*$
    | how(?:'s|\ is|\ was)\ (?:it|everything|life|your\ (?:day|weekend|morning))(?:\ going)?\W*$
    | (?:are\ )?you\ (?:still\ )?(?:there|around|ok|okay)\W*$
    | (?:who\ (?:knew|knows|cares)|why\ not|guess\ what|you\ know(?:\ what)?|isn't\ (?:it|that)\ \w+
        |(?:can|would)\ you\ believe\b.*|are\ you\ (?:kidding|serious)\b.*|what\ could\ go\ wrong
        |how\ \w+\ is\ that|(?:how|what)\ about\ you|qué\ tal|cómo\ estás?|algo\ más)\W*$""",
    re.VERBOSE,
)
_OFFER = re.compile(
    r"""(?:^|[,;:—-]\ ?)(?:
        (?:(?:do|would)\ you\ )?(?:want|like|need)\ me\ to | (?:shall|should|can|may)\ i
        | would\ you\ like | would\ it\ help | (?:do\ you\ )?(?:want|need)\ (?:an?|any|more|help)
        | want\ (?:to|the) | ready\ to
    )\b""",
    re.VERBOSE,
)
_TAG = re.compile(
    r""",\ (?:right|ok|okay|yeah|eh|huh|no|you\ know
    |(?:is|are|was|were|do|does|did|has|have|wo|ca|would)n't\ (?:it|i|you|we|they|he|she))\W*$""",
    re.VERBOSE,
)
_OWN_ANSWER = re.compile(r"(?:because|yes|no|simple|easy|mostly)\b(?! rush| hurry| pressure)", re.I)


def pending_questions(messages: Sequence[Message]) -> dict[str, Message]:
    """Each question with the message that holds it, the latest first."""
    pending: dict[str, Message] = {}
    spoke_later: set[tuple[str, bool]] = set()
    for message in reversed(messages):
        is_mine = message.role == "user"
        spoke_later.add((message.channel, is_mine))
        if (message.channel, not is_mine) in spoke_later:
            continue
        if question := _question_in(message.text, message.role == "assistant"):
            pending.setdefault(question, message)
        if len(pending) == MOST_QUESTIONS:
            break
    return pending


@lru_cache(REMEMBERED)
def _question_in(text: str, by_assistant: bool) -> str | None:
    said = sentences(text)
    if by_assistant:  # Earlier in a long answer, a question is a heading or an example.
        said = said[-CLOSING_SENTENCES:]
    for sentence, following in zip(said, (*said[1:], ""), strict=False):
        answers_itself = _OWN_ANSWER.match(following) and not _ASKS.search(following)
        if _ASKS.search(sentence) and not answers_itself and _is_meant(sentence, by_assistant):
            return one_line(sentence)
    return None


def _is_meant(question: str, by_assistant: bool) -> bool:
    core = _OPENING.sub("", question.lower(), count=1)
    if " " not in core and not _UNSPACED.search(core):
        return False
    # "Should I book the 9:00 or the 11:30?" is no offer: nothing happens until it is answered.
    is_offer = by_assistant and _OFFER.search(core) and not _is_choice(core)
    return not (is_offer or _PLEASANTRY.match(core) or _TAG.search(core))


def _is_choice(question: str) -> bool:
    return " or " in question and question.startswith(("should i", "shall i", "would you like the"))
