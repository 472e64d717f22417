"""Weighs claims by their wording, and publishers by their names."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from crosspoll_domain_pack.description import Sign, matches
from crosspoll_events.packs import FlagKind

DOUBTFUL = 0.4
"""A publisher below this is flagged."""
IMITATION = 0.1

_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "\u200b\u200c\u200d\u00ad")
_HOST = re.compile(r"(?:[a-z]+://)?(?:[^/@]*@)?(?:www\.)?([^/:?#]*)")
_TRUSTED = 0.8
_DISTINCTIVE_LETTERS = 7


class Suspicion(NamedTuple):
    weight: float
    reasons: list[str]

    @property
    def is_flagged(self) -> bool:
        return self.weight >= 1


class Standing(NamedTuple):
    credibility: float
    imitates: str = ""


def tidy(text: str) -> str:
    """Without the typography that would hide a phrase from a pattern."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_QUOTES).split())


def suspicion(signs: Sequence[Sign], kind: FlagKind, claim: str) -> Suspicion:
    text = tidy(claim)
    shown = [
        sign
        for sign in signs
        if sign.kind == kind
        and matches(sign.pattern, text)
        and not (sign.unless and matches(sign.unless, text))
    ]
    return Suspicion(round(sum(sign.weight for sign in shown), 2), [s.reason for s in shown])


def standing(publishers: Mapping[str, float], site: str) -> Standing | None:
    """By the longest ending that is listed, so `gov` covers `sec.gov`. None if there is none."""
    host = found[1] if (found := _HOST.match(site.strip().lower())) else ""
    labels = host.rstrip(".").split(".")
    for start in range(len(labels)):
        if (ending := ".".join(labels[start:])) in publishers:
            return Standing(publishers[ending])
    for name, credibility in publishers.items():
        if credibility >= _TRUSTED and _imitates(host, name):
            return Standing(IMITATION, imitates=name)
    return None


def _imitates(host: str, name: str) -> bool:
    """As `sec.gov.example.net` and `reuters-news.example` do. `reuters.de` may well be theirs."""
    brand, _, ending = name.partition(".")
    if not ending or (host.startswith(f"{name}.") and len(host) == len(name) + 3):
        return False
    hyphenated = {part for label in host.split(".") if "-" in label for part in label.split("-")}
    return f".{name}." in f".{host}" or (len(brand) >= _DISTINCTIVE_LETTERS and brand in hyphenated)
