"""Qualifications that a sentence may not drop. Small models infer "it does" from "it may"."""

import re

from crosspoll_analyst.grounding.words import terms

_DOUBT = (
    r"rumou?r\w*|alleg\w+|reportedly|supposedly|purported\w*|unconfirmed|unverified|speculat\w+"
    r"|falsely|myth|if|unless"
)
_CHANCE = (
    r"(?-i:may)|might|possibly|perhaps|probably|likely|expects?|expected to|predicts?|forecasts?"
    r"|plans to|hopes to|(?:associated|correlated) with|linked to"
)
_OPINION = re.compile(
    r"\b(?:suspect|claim|argue|believe|fear|insist)(?:s|e?d)?(?= that\b)", re.IGNORECASE
)
_ATTRIBUTION = re.compile(
    r"\b(?:according to|thought|(?:suspect|argu|fear|insist|think|accus)\w*)\b", re.IGNORECASE
)
_OVER_THE_SENTENCE = re.compile(rf"\b(?<!even )(?<!as )(?:{_DOUBT})\b", re.IGNORECASE)
_OVER_WHAT_FOLLOWS = re.compile(rf"\b({_CHANCE})\b(?=([^,;.]{{0,60}}))", re.IGNORECASE)
_ANY_HEDGE = re.compile(
    rf"\b(?:{_DOUBT}|{_CHANCE}|could|can|would|should|when|whether|provided|said|says?|chance"
    r"|(?:report|claim|suggest|estimat|expect|predict|plan|intend|link|possib|believ)\w*)\b",
    re.IGNORECASE,
)


def dropped_hedge(claim: str, quote: str) -> str:
    """The word that qualifies the quote, if the claim has none like it."""
    if _ANY_HEDGE.search(claim):
        return ""
    if doubt := _OVER_THE_SENTENCE.search(quote):
        return doubt[0]
    claimed = terms(claim)
    opinion = None if _ATTRIBUTION.search(claim) else _OPINION.search(quote)
    if opinion and (claimed & terms(quote[opinion.end() :])) - terms(quote[: opinion.start()]):
        return opinion[0]
    for chance in _OVER_WHAT_FOLLOWS.finditer(quote):
        if (claimed & terms(chance[2])) - terms(quote[: chance.start()]):
            return chance[1]
    return ""
