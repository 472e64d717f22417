"""Whether a company's name, where it stands, means the company."""

import re
from typing import NamedTuple

LEGAL = "inc|incorporated|corp|corporation|co|company|companies|ltd|limited|plc|llc|lp|sa|nv|ag|se"
_SAID_AFTER = re.compile(
    rf"(?:'s?)?,? (?:(?:{LEGAL}|holdings|group|shares|stock|share price|shareholders"
    r"|investors|earnings|(?:quarterly|q[1-4]) \w+|revenues?|profits?|market cap|valuation|dividend"
    r"|guidance|ceo|cfo|ipo)\b|\((?:nyse|nasdaq)|<[a-z])",
    re.IGNORECASE,
)
_SAID_BEFORE = re.compile(r"(?:shares? (?:of|in)|stake in|invest(?:ing|ed)? in) $", re.IGNORECASE)
_MARKET_TALK = re.compile(
    r"\b(?:shares|stocks?|earnings|revenues?|profits?|investors?|analysts?|quarter(?:ly)?|dividends?"
    r"|nasdaq|nyse|market cap|valuation|(?:over|under)valued|(?:up|down)grade[sd]?|ipo|merger"
    r"|acqui(?:res?|red|sition)|rall(?:y|ied|ies)|trad(?:ing|ed)|bullish|bearish|invest(?:ing)?)\b"
    r"|\d ?%|\$\d",
    re.IGNORECASE,
)
_OTHER_SENSE = re.compile(
    r" (?:pies?|juice|cider|sauce|trees?|orchards?|river|rainforest|basin|variant|price|prices|of"
    r"|range|rate|audience|date|deals?|applications?|rules|companies|company|wrestling)\b",
    re.IGNORECASE,
)
_DEED = re.compile(
    r" (?:announce|unveil|report|launch|post|beat|miss|raise|cut|acquire|agree|sue|recall"
    r"|jump|surge|plunge|tumble|soar|gain|drop|slump)(?:s|es|e?d|ped)?\b"
    r"| (?:said|says|rose|fell)\b",
    re.IGNORECASE,
)
_DETERMINER = re.compile(r"\b(?:the|an?|my|your|our|this|mr|mrs|ms|dr)\.? $", re.IGNORECASE)
_NAME_BEFORE = re.compile(r"\b(?!(?:Compare|Both|Is|Are|Do|Did|Have|Will|Why|How) )[A-Z]\w*[ -]$")


class Name(NamedTuple):
    ticker: str
    is_famous: bool
    is_a_word: bool


class Setting(NamedTuple):
    text: str
    is_market: bool
    has_telling_case: bool
    """In a headline that capitalises every word, a capital says nothing."""

    def means(self, name: Name, start: int, end: int) -> bool:
        written = self.text[start:end]
        before, after = self.text[max(start - 24, 0) : start], self.text[end : end + 24]
        if re.search(r"[,;:?]", written):
            return False
        if name.is_famous and not name.is_a_word:
            return not written.islower() or " " not in written or self.is_market
        is_marked = bool(_SAID_AFTER.match(after) or _SAID_BEFORE.search(before))
        is_determined = bool(_DETERMINER.search(before))
        if written.islower():  # Some people never use capitals.
            return name.is_famous and is_marked and self.text.islower() and not is_determined
        if name.is_famous and is_marked:
            return True
        if self.has_telling_case and re.search(r"\w,? [A-Z][\w&]*[ -]$", before):
            return False  # It ends another name.
        if not name.is_famous and (written.split()[-1].islower() or written.endswith("'s")):
            return False
        if is_marked:
            return not name.is_a_word or bool(
                re.match(r",? (?:Inc|Corp|Group Hold|Holdings)", after)
            )
        if _OTHER_SENSE.match(after) or (self.has_telling_case and re.match(r"[ -][A-Z]", after)):
            return False
        is_inside = re.search(r"[a-z,] $", before) and not _NAME_BEFORE.search(before)
        is_proper = self.has_telling_case and bool(is_inside)
        has_acted = bool(_DEED.match(after))
        if name.is_famous:
            return not is_determined and (self.is_market or is_proper or has_acted)
        if name.is_a_word or not self.has_telling_case:
            return False
        return " " in written or (self.is_market and (is_proper or has_acted))

    def may_mean(self, name: Name, start: int, end: int) -> bool:
        """A famous name with its capital, and no sign of another sense."""
        before, after = self.text[max(start - 24, 0) : start], self.text[end : end + 24]
        is_part_of_another = _NAME_BEFORE.search(before) or re.match(r"[ -][A-Z]", after)
        is_other = is_part_of_another or _DETERMINER.search(before) or _OTHER_SENSE.match(after)
        return name.is_famous and self.text[start:end].istitle() and not is_other


def is_market_talk(text: str) -> bool:
    return bool(_MARKET_TALK.search(text))
