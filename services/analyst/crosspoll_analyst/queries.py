"""What is searched for, and what of it may leave."""

import re
from collections.abc import Sequence

from crosspoll_analyst.dating import without_date
from crosspoll_events.cases import Exchange, Inquiry

LONGEST_QUERY = 380
"""Tavily refuses more than 400 characters."""

_PRONOUN = re.compile(r"\b(?:he|she|they|him|her|them|his|their)\b", re.IGNORECASE)
_REFERS_BACK = re.compile(
    rf"{_PRONOUN.pattern}|\b(?:it|its|there|then|that|this|those|these)\b"
    r"|^(?:and|but|so|what about|how about)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"(?<=\s)[A-Z][\w&'-]+(?: [A-Z][\w&'-]*)*")
_WORD = re.compile(r"\w[\w'-]+")
_FILLER = frozenset(
    """about all an and any are as at be been but by can could did do does for from had has have he
    her him his how if in into is it its many me much my of on or our she should so tell than that
    the their them then there these they this those to us was we were what when where which who
    whom whose why will with would you your""".split()  # noqa: SIM905
)
_IDENTIFIER = re.compile(
    r"""
      (?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+                        # an address
    | \+\d[\d ()-]{7,20}\d | \(?\b\d{3}\)?[ .-]\d{2,3}[ .-]\d{4}\b    # a phone
    | \b\d{4}([ -])\d{4}\1\d{4}\1\d{2,4}\b | \b\d{10,}\b              # a card, an account
    | \b[A-Z]{2}\d\d(?:[ ]?[A-Z\d]{4}){3,7}(?:[ ]?\d{1,3})?\b         # an IBAN
    """,
    re.VERBOSE,
)


def focus_of(inquiry: Inquiry) -> str:
    return _standing_alone(inquiry, inquiry.earlier)


def point_of(inquiry: Inquiry) -> str:
    """What a sentence must answer, once the passages have been found by the focus.

    A borrowed subject would draw it back to the sentence that answered the last question. That is
    kept only where a passage may speak of several people, or nothing else says what is asked.
    """
    bare = _standing_alone(inquiry, ())
    is_vague = _PRONOUN.search(bare) or re.match(r"(?i)\W*(?:and )?(?:what|how) about\b", bare)
    says_enough = any(word.lower() not in _FILLER for word in _WORD.findall(bare))
    return bare if says_enough and not is_vague else focus_of(inquiry)


def public_query(inquiry: Inquiry) -> str:
    """From what the person typed, and nothing that was found for them."""
    shared = [each for each in inquiry.earlier if not (each.private or each.local_only)]
    return for_outside(_standing_alone(inquiry, shared))


def for_outside(query: str) -> str:
    plain = " ".join(_IDENTIFIER.sub("", query).split())
    return plain if len(plain) <= LONGEST_QUERY else plain[:LONGEST_QUERY].rsplit(" ", 1)[0]


def _standing_alone(inquiry: Inquiry, earlier: Sequence[Exchange]) -> str:
    """A follow-up borrows the subject of the last question that named one."""
    question = (inquiry.as_of and without_date(inquiry.question)) or inquiry.question
    if not earlier or (_NAME.search(question) and not _REFERS_BACK.search(question)):
        return question
    names = next(filter(None, (_NAME.findall(each.question) for each in reversed(earlier))), None)
    subject = names or [w for w in _WORD.findall(earlier[0].question) if w.lower() not in _FILLER]
    missing = [word for word in subject if word.casefold() not in question.casefold()]
    return f"{question} ({', '.join(dict.fromkeys(missing[:8]))})" if missing else question
