"""Words as they are compared: without case, accents, endings or the small ones."""

import re
import unicodedata

SMALL_WORDS = frozenset(
    """a about according after all also am an and another any are as at be because been before being
    between both but by can could did do does during each for from had has have he her here him his
    how however i if in into is it its many may me might more most much must my no not of on one
    only or other our out over own per s shall she should since so some such t than that the their
    them then there these they this those though through to under until up us very was we were what
    when where which while who whom whose why will with would yes you your""".split()  # noqa: SIM905
)

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ied|ies|ed|es|ly|(?<!s)s|e|y)$")
_DENIAL = re.compile(
    r"\b(?:not|no|never|none|nobody|neither|nor|cannot|without)\b|n['\u2019]t\b", re.IGNORECASE
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")
_WIKI_LINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_MARKUP = re.compile(r"\s?\[(?:\^?\d{1,3}(?:[,-] ?\d{1,3})*|citation needed)\]|\*\*|`|^#{1,6}\s")


def words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold())


def terms(text: str) -> set[str]:
    """The stems of the words that carry its meaning."""
    return {_ENDING.sub("", word) for word in words(text) if word not in SMALL_WORDS}


def overlap(wanted: str, text: str) -> float:
    """The share of the terms of `wanted` that the text has."""
    needed = terms(wanted)
    return len(needed & terms(text)) / len(needed) if needed else 0


def denies(text: str) -> bool:
    return bool(_DENIAL.search(text))


def plain(text: str) -> str:
    """On one line, without markup, or footnote marks that would pass for our citations."""
    unlinked = _WIKI_LINK.sub(r"\1", _LINK.sub(r"\1", text))
    return " ".join(_MARKUP.sub("", unlinked).split())
