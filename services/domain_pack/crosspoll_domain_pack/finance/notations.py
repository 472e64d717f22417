"""The ways in which a text says outright that some letters are a ticker."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SYMBOL = r"[A-Z]{1,5}(?:[.-][A-C]\b)?"
_CASHTAG = re.compile(rf"(?<![\w$])\$({_SYMBOL})(?![\w$]|\.[A-Z])", re.IGNORECASE)
_ON_EXCHANGE = re.compile(
    r"\b(?:(?i:(nyse(?: ?(?:american|arca|mkt))?|nasdaq(?: ?[gc][sm])?|amex|cboe|otc(?:qx|qb|mkts)?"
    r"|ticker|symbol))|TSXV?|LSE|LON|ASX|NSE|BSE|HKEX|ETR|EPA)"
    rf" ?: ?({_SYMBOL})(?!\w)"
)
_REUTERS_CODE = re.compile(r"\b([A-Z]{1,5})([a-c]?)\.(?:N|O|OQ|K|PK)\b(?!\.\w)|<[^<> ]{1,16}>")
_AMERICAN_CODE = re.compile(r"<([A-Z]{1,5})([a-c]?)\.(?:N|O|OQ|K|A|P|PK)>")
_MONEY = frozenset(
    {
        "USD",
        "US",
        "EUR",
        "GBP",
        "JPY",
        "CAD",
        "AUD",
        "NZD",
        "HKD",
        "BTC",
        "ETH",
        "DOGE",
        "XRP",
        "USDT",
    }
)
_VARIABLES = frozenset({"HOME", "PATH", "USER", "PWD", "SHELL", "TERM", "LANG"})
_SECTORS = frozenset(
    {"A", "I", "AI", "IT", "EV", "TV", "US", "UK", "EU", "ALL", "ANY", "NEW", "TOP", "BIG"}
)
_PRICED_TOO = frozenset({"IT", "LNG", "DOW", "NET", "COST", "ICE"})
_MOVE = r"rose|fell|gained|lost|jumped|dropped|slid|climbed|sank|(?:is|was|closed) (?:up|down)"
# What stands before and after. The verb is finite, so "it is NOW up 5%" fits none.
_QUOTINGS = [
    (re.compile(f"(?:{before})$", re.IGNORECASE), re.compile(after))
    for before, after in (
        (r"^|[.!?;] ", rf" (?:{_MOVE}) (?:by )?\d[\d.]*%"),
        (r"why did ", r" (?:rise|fall|drop|jump|go (?:up|down))\b"),
        (r"(?:^|[.!?] )is ", r" (?:a (?:good )?buy|(?:over|under)valued)\b"),
        (r"what(?: is|'s) ", r" trading at\b"),
        (r"(?:price of|quote for|price forecast for) ", r"[?.]|$| today"),
    )
]


class Notation(NamedTuple):
    start: int
    end: int
    ticker: str
    """Empty if it is that of an index, a currency, or an exchange outside the United States."""
    is_certain: bool


def symbol(written: str) -> str:
    """As the SEC writes it: BRK.B is BRK-B."""
    return re.sub(r"[./]", "-", written.strip().upper())


def notations(text: str) -> Iterator[Notation]:
    for found in _CASHTAG.finditer(text):
        ticker = symbol(found[1])
        is_variable = ticker in _VARIABLES and not re.search(r"(?i)stock|shares|%|earnings", text)
        yield Notation(*found.span(), "" if is_variable or ticker in _MONEY else ticker, False)
    for found in _ON_EXCHANGE.finditer(text):
        yield Notation(*found.span(), symbol(found[2]) if found[1] else "", True)
    for found in _REUTERS_CODE.finditer(text):
        code = _AMERICAN_CODE.fullmatch(found[0]) or found
        is_initials = code is found and len(found[1] or "") == 1  # U.N. and U.K.
        ticker = symbol(f"{code[1]}-{code[2]}".rstrip("-")) if code[1] and not is_initials else ""
        yield Notation(*found.span(), ticker, found[0].startswith("<"))


def is_called_a_ticker(text: str, start: int, end: int) -> bool:
    """As in "ticker ALL" and "NOW shares", though not in "IT stocks" or "A shares"."""
    before, after = text[max(start - 20, 0) : start], text[end : end + 14]
    if re.match(r"[&.-]\w", after) or before.endswith((".", "-")):
        return False
    if re.search(r"(?i:ticker|symbol) ['\"]?$", before):
        return True
    if re.search(r"(?i:shares of) $", before):
        return text[start:end] not in _SECTORS or not re.match(r" [a-z]{5}", after)
    is_followed = re.match(r"(?:'s)? (?:stock|shares|share price|earnings|calls|puts)\b", after)
    return bool(is_followed) and text[start:end] not in _SECTORS and not before.endswith("lass ")


def is_quoted(text: str, start: int, end: int) -> bool:
    """Spoken of as something with a price, as in "NOW fell 6%", though not in "LNG fell 6%"."""
    if end - start < 2 or text[start:end].upper() in _PRICED_TOO:
        return False
    lead = max(start - 24, 0)
    return any(b.search(text, lead, start) and a.match(text, end) for b, a in _QUOTINGS)
