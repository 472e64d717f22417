"""Finds companies in text, by their tickers and their names."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import yaml

from crosspoll_domain_pack.finance.notations import is_called_a_ticker, is_quoted, notations, symbol
from crosspoll_domain_pack.finance.senses import LEGAL, Name, Setting, is_market_talk
from crosspoll_domain_pack.markets import Company
from crosspoll_domain_pack.vetting import tidy

LONGEST_NAME = 7

_TOKEN = re.compile(
    r"'[sS]\b|[A-Za-z]{2,4}[.-][ABC](?![\w.-]\w)\b|[^\W_]+(?:&[^\W_]+|'(?![sS]\b)\w+)?|&"
)
_LEGAL_TAIL = re.compile(rf"( (and|{LEGAL}|l p|s a|n v|holdings?|group|com))+$")
_TITLE_TAIL = re.compile(rf"(?:,? (?:& )?(?:{LEGAL})\.?)*(?: ?/.*)?$", re.IGNORECASE)
_TRADE_TAIL = re.compile(
    r"( (technologies|technology|communications|pharmaceuticals|therapeutics|biosciences|systems"
    r"|international|industries|enterprises|laboratories|networks|brands|sciences|solutions))+$"
)
_NAMES_IN_CAPITALS = frozenset({"BP", "GE", "GM", "UPS", "SAP", "AMC", "SPY"})
_LISTED_WITH = re.compile(r",? (?:and |or |vs\.? |& )?|/")


class Mention(NamedTuple):
    start: int
    end: int
    ticker: str
    is_symbol: bool


class _Reading(NamedTuple):
    mention: Mention
    is_sure: bool
    """Otherwise it counts only in a list of companies."""


class Directory:
    """The well-known companies, and those of a list such as the SEC's."""

    def __init__(self, listed: Sequence[Company] = ()) -> None:
        famous, self._capitals, words = _well_known()
        self._is_complete, self._famous = bool(listed), set(famous)
        self._titles = {symbol(each.ticker): _TITLE_TAIL.sub("", each.name) for each in listed}
        self._names: dict[str, Name] = {}
        for ticker, names in famous.items():
            self._titles[ticker] = (names or [ticker])[0].rstrip("?")
            for name in names:
                self._names[_key(name)] = Name(ticker, True, name.endswith("?"))
        # A company's common stock has its shortest ticker; warrants and preferred shares add to it.
        cores = [
            (_LEGAL_TAIL.sub("", _key(re.sub(r" ?[/\\].*", "", company.name))), company.ticker)
            for company in sorted(listed, key=lambda each: len(each.ticker))
        ]
        for core, ticker in [*cores, *((_TRADE_TAIL.sub("", c), t) for c, t in cores)]:
            is_a_word = len(core) < 5 or all(word in words for word in core.split())
            self._names.setdefault(core, Name(symbol(ticker), False, is_a_word))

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
        readings = list(self._named(text, tokens))
        found += [each.mention for each in readings if each.is_sure]
        taken = {place for each in found for place in range(each.start, each.end)}
        symbols = list(self._symbols(text, [each for each in tokens if each.start() not in taken]))
        found += [each.mention for each in symbols if each.is_sure]
        for mention, is_sure in sorted([*readings, *symbols]):
            if not is_sure and _is_listed_with(text, mention, found):
                found.append(mention)
        return sorted(found)

    def _named(self, text: str, tokens: Sequence[re.Match[str]]) -> Iterator[_Reading]:
        keys = ["'s" if token[0].lower() == "'s" else _key(token[0]) for token in tokens]
        lower_case = sum(token[0].islower() for token in tokens)
        setting, end = Setting(text, is_market_talk(text), lower_case >= len(tokens) / 3), 0
        for first, token in enumerate(tokens):
            for last in reversed(range(first, min(first + LONGEST_NAME, len(tokens)))):
                name = self._names.get(" ".join(keys[first : last + 1]).replace(" 's", "s"))
                start, stop = token.start(), tokens[last].end()
                if not name or start < end:
                    continue
                if setting.means(name, start, stop):
                    end = stop
                    yield _Reading(Mention(start, stop, name.ticker, False), is_sure=True)
                elif setting.may_mean(name, start, stop):
                    yield _Reading(Mention(start, stop, name.ticker, False), is_sure=False)

    def _symbols(self, text: str, tokens: Sequence[re.Match[str]]) -> Iterator[_Reading]:
        is_market = is_market_talk(text) and not text.isupper()
        for token in tokens:
            if (ticker := symbol(token[0])) not in self._titles:
                continue
            mention = Mention(token.start(), token.end(), ticker, True)
            is_a_word = len(ticker) < 3 or ticker in self._capitals
            is_famous = ticker in self._famous
            is_marked = is_called_a_ticker(text, *token.span()) or (
                is_famous and is_quoted(text, *token.span())
            )
            if token[0].isupper():
                is_plain = not is_a_word and (is_famous or (is_market and len(ticker) > 3))
                is_sure = is_plain or is_marked or (is_market and ticker in _NAMES_IN_CAPITALS)
                if is_sure or (len(ticker) > 1 and not text.isupper()):
                    yield _Reading(mention, is_sure)
            elif token[0].islower() and is_famous and is_marked and not is_a_word:
                yield _Reading(mention, is_sure=True)


def _is_listed_with(text: str, mention: Mention, others: Sequence[Mention]) -> bool:
    """As in "AAPL, NOW and MSFT", or "Ford and General Motors"."""
    if any(other.start < mention.end and mention.start < other.end for other in others):
        return False
    gaps = (text[min(mention.end, m.end) : max(mention.start, m.start)] for m in others)
    return any(gap != " " and _LISTED_WITH.fullmatch(gap) for gap in gaps)


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", letters.replace("'", "").replace("&", " and "))
    return " ".join(words[1:] if words[:1] == ["the"] else words) or "?"


@cache
def _well_known() -> tuple[dict[str, list[str]], frozenset[str], frozenset[str]]:
    lists = yaml.safe_load(Path(__file__).with_name("well_known.yaml").read_text("utf-8"))
    entries = (entry.partition(" ") for entry in lists["companies"].split(", "))
    companies: dict[str, list[str]] = {
        ticker: names.split("|") if names else [] for ticker, _, names in entries
    }
    return companies, frozenset(lists["capitals"].split()), frozenset(lists["words"].split())
