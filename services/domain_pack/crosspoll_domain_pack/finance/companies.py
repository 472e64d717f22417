"""Finds companies in text, by their tickers and their names."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from crosspoll_domain_pack.finance.notations import is_called_a_ticker, notations, symbol
from crosspoll_domain_pack.markets import Company
from crosspoll_domain_pack.vetting import tidy

LONGEST_NAME = 7

_TOKEN = re.compile(r"[A-Za-z]{2,4}[.-][ABC](?![\w.-]\w)\b|[^\W_]+(?:&[^\W_]+|'(?!s\b)\w+)?|&")
_LEGAL = "inc|incorporated|corp|corporation|co|company|companies|ltd|limited|plc|llc|lp|sa|nv|ag|se"
_LEGAL_TAIL = re.compile(rf"( (and|{_LEGAL}|l p|s a|n v|holdings?|group|com))+$")
_TITLE_TAIL = re.compile(rf"(?:,? (?:& )?(?:{_LEGAL})\.?)*(?: ?/.*)?$", re.IGNORECASE)
_TRADE_TAIL = re.compile(
    r"( (technologies|technology|communications|pharmaceuticals|therapeutics|biosciences|systems"
    r"|international|industries|enterprises|laboratories|networks|brands|sciences|solutions))+$"
)
_SAID_AFTER = re.compile(
    rf"(?:'s?)?,? (?:(?:{_LEGAL}|holdings|shares|stock|share price|shareholders|investors|earnings"
    r"|(?:quarterly|q[1-4]) \w+|revenues?|profits?|market cap|valuation|dividend|guidance|ceo|cfo"
    r"|ipo)\b|\((?:nyse|nasdaq)|<[a-z])",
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
_NAMES_IN_CAPITALS = frozenset({"BP", "GE", "GM", "UPS", "SAP", "AMC", "SPY"})
_LISTED_WITH = re.compile(r",? (?:and |or |vs\.? |& )?|/")


class Mention(NamedTuple):
    start: int
    end: int
    ticker: str
    is_symbol: bool


class _Name(NamedTuple):
    ticker: str
    is_famous: bool
    is_a_word: bool


class Directory:
    """The well-known companies, and those of a list such as the SEC's."""

    def __init__(self, listed: Sequence[Company] = ()) -> None:
        famous, self._capitals, words = _well_known()
        self._is_complete, self._famous = bool(listed), set(famous)
        self._titles = {symbol(each.ticker): _TITLE_TAIL.sub("", each.name) for each in listed}
        self._names: dict[str, _Name] = {}
        for ticker, names in famous.items():
            self._titles[ticker] = (names or [ticker])[0].rstrip("?")
            for name in names:
                self._names[_key(name)] = _Name(ticker, True, name.endswith("?"))
        # A company's common stock has its shortest ticker; warrants and preferred shares add to it.
        cores = [
            (_LEGAL_TAIL.sub("", _key(re.sub(r" ?[/\\].*", "", company.name))), company.ticker)
            for company in sorted(listed, key=lambda each: len(each.ticker))
        ]
        for core, ticker in [*cores, *((_TRADE_TAIL.sub("", c), t) for c, t in cores)]:
            is_a_word = len(core) < 5 or all(word in words for word in core.split())
            self._names.setdefault(core, _Name(symbol(ticker), False, is_a_word))

    def name_of(self, ticker: str) -> str:
        return self._titles.get(ticker) or ticker

    def tickers(self, text: str) -> list[str]:
        return list(dict.fromkeys(mention.ticker for mention in self.mentions(text)))

    def mentions(self, text: str) -> list[Mention]:
        """In order. Their places are in the tidied text."""
        text = tidy(text)
        found, plain = [], text
        for start, end, ticker, is_certain in notations(text):
            plain = plain[:start] + "_" * (end - start) + plain[end:]
            if ticker and (is_certain or ticker in self._titles or not self._is_complete):
                found.append(Mention(start, end, ticker, True))
        tokens = list(_TOKEN.finditer(plain))
        found += self._named(text, tokens)
        taken = {place for each in found for place in range(each.start, each.end)}
        found += self._symbols(text, [each for each in tokens if each.start() not in taken])
        return sorted(found)

    def _named(self, text: str, tokens: Sequence[re.Match[str]]) -> Iterator[Mention]:
        keys, end = [_key(token[0]) for token in tokens], 0
        is_market = is_market_talk(text)
        has_telling_case = sum(token[0].islower() for token in tokens) >= len(tokens) / 3
        for first, token in enumerate(tokens):
            for last in reversed(range(first, min(first + LONGEST_NAME, len(tokens)))):
                key, start, stop = (
                    " ".join(keys[first : last + 1]),
                    token.start(),
                    tokens[last].end(),
                )
                if text.startswith("'s", stop) and f"{key}s" in self._names:
                    key, stop = (key, stop) if key in self._names else (f"{key}s", stop + 2)
                name = self._names.get(key)
                if (
                    name
                    and start >= end
                    and _is_meant(name, text, start, stop, is_market, has_telling_case)
                ):
                    end = stop
                    yield Mention(start, stop, name.ticker, False)

    def _symbols(self, text: str, tokens: Sequence[re.Match[str]]) -> list[Mention]:
        found, doubtful = [], []
        is_market = is_market_talk(text) and not text.isupper()
        for token in tokens:
            if not token[0].isupper() or (ticker := symbol(token[0])) not in self._titles:
                continue
            mention = Mention(token.start(), token.end(), ticker, True)
            is_a_word = len(ticker) < 3 or ticker in self._capitals
            is_plain = ticker in self._famous or (is_market and len(ticker) > 3)
            is_a_name = is_market and ticker in _NAMES_IN_CAPITALS
            if (is_plain and not is_a_word) or is_a_name or is_called_a_ticker(text, *token.span()):
                found.append(mention)
            elif len(ticker) > 1 and not text.isupper():
                doubtful.append(mention)
        for mention in doubtful:  # As in "AAPL, NOW and MSFT".
            gaps = (text[min(mention.end, m.end) : max(mention.start, m.start)] for m in found)
            if any(gap != " " and _LISTED_WITH.fullmatch(gap) for gap in gaps):
                found.append(mention)
        return found


def is_market_talk(text: str) -> bool:
    return bool(_MARKET_TALK.search(text))


def _is_meant(
    name: _Name, text: str, start: int, end: int, is_market: bool, has_telling_case: bool
) -> bool:
    written, before = text[start:end], text[max(start - 24, 0) : start]
    if re.search(r"[,;:?]", written):
        return False
    is_marked = bool(_SAID_AFTER.match(text, end) or _SAID_BEFORE.search(before))
    if name.is_famous and not name.is_a_word:
        return not written.islower() or " " not in written or is_market
    if written.islower():
        return (
            name.is_famous and is_marked and text.islower() and not before.endswith(("the ", "a "))
        )
    if not written.split()[-1][0].isupper() and not name.is_famous:
        return False
    ends_another_name = bool(re.search(r"\w,? [A-Z][\w&]*[ -]$", before)) and has_telling_case
    if is_marked:
        is_incorporated = bool(re.match(r",? (?:Inc|Corp)", text[end:]))
        return name.is_famous or (not ends_another_name and (is_incorporated or not name.is_a_word))
    starts_another_name = bool(re.match(r"[ -][A-Z]", text[end:])) and has_telling_case
    if starts_another_name or ends_another_name or _OTHER_SENSE.match(text, end):
        return False
    if name.is_famous:
        return is_market
    is_phrase = " " in written
    return not name.is_a_word and has_telling_case and (is_phrase or (is_market and start > 0))


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", letters.replace("'", "").replace("&", " and "))
    return " ".join(words[1:] if words[:1] == ["the"] else words) or "?"


@cache
def _well_known() -> tuple[dict[str, list[str]], frozenset[str], frozenset[str]]:
    lists = yaml.safe_load(Path(__file__).with_name("well_known.yaml").read_text("utf-8"))
    entries = (entry.partition(" ") for entry in lists["companies"].split(", "))
    companies = {ticker: names.split("|") if names else [] for ticker, _, names in entries}
    return companies, frozenset(lists["capitals"].split()), frozenset(lists["words"].split())
