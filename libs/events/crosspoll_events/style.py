"""The parts of a text that taste is about. What measures one and what restyles one must agree."""

import re
from typing import NamedTuple

_PICTURE = (
    "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u2b55\u231a\u231b\u23e9-\u23fa]"
    "[\ufe0f\U000e0020-\U000e007f]*"
)
EMOJI = re.compile(f"{_PICTURE}(?:\u200d?{_PICTURE})*")
BULLET = re.compile(r"[ \t]*[-*+•·\N{EN DASH}][ \t]+(?=\S)")
_NUMBERED = re.compile(r"[ \t]*\d{1,2}[.)][ \t]+\S")

_GREETING = re.compile(
    r"(?P<words>(?i:good (?:morning|afternoon|evening|day)|hi|hello|hey|dear|greetings|howdy))"
    r"(?: (?:there|all|team|everyone|folks|and|(?:Mr|Mrs|Ms|Dr)\.|[^\W\da-z][\w'-]*)){0,4}"
    r" ?(?:[,!:.\N{EM DASH}]|(?=\n))\s*"
)
_SIGN_OFF = re.compile(
    r"(?:\n|(?<=[.!?]) )(?P<words>(?i:(?:best|kind|warm|warmest) (?:regards|wishes)|all the best"
    r"|many thanks|thank you|thanks(?: again)?|(?:yours )?sincerely|yours(?: truly| faithfully)?"
    r"|regards|cheers|best|warmly|take care|talk soon))"
    r"(?:[,!.]?|[,!.]?\n{1,2}(?:[^\W\d][\w.'-]*+ ?){1,3}|, (?:[^\W\da-z][\w.'-]*+ ?){1,3})\Z"
)
_SIGN_OFF_WITHIN = 100


class Letter(NamedTuple):
    """`opening + body + closing` is the whole text."""

    opening: str
    body: str
    closing: str
    greeting: str
    """Such as "Hi", out of the opening."""
    sign_off: str
    """Such as "Best regards", out of the closing."""


def as_letter(text: str) -> Letter:
    greeting = _GREETING.match(text)
    start = greeting.end() if greeting else 0
    sign_off = _SIGN_OFF.search(text, max(start, len(text) - _SIGN_OFF_WITHIN))
    end = start + len(text[start : sign_off.start()].rstrip()) if sign_off else len(text)
    return Letter(
        text[:start],
        text[start:end],
        text[end:],
        greeting["words"] if greeting else "",
        sign_off["words"] if sign_off else "",
    )


def layout_of(text: str) -> str:
    """table, bullets or prose."""
    lines = [line for line in text.splitlines() if line.strip()]
    if sum("|" in line or "\t" in line.strip().lstrip("-*•0123456789.")[1:] for line in lines) > 1:
        return "table"
    items = sum(bool(BULLET.match(line) or _NUMBERED.match(line)) for line in lines)
    return "bullets" if items > 1 or items == len(lines) == 1 else "prose"
