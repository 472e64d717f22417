"""The kinds of event that move prices, as a text reports them."""

import re
from typing import NamedTuple

from crosspoll_domain_pack.vetting import tidy

_KINDS = {
    "earnings": r"earnings|(quarterly|annual|q[1-4]|\w+-quarter|full-year|half-year)"
    r" (net |operating )?(results?|profits?|loss|revenues?|sales|net)|net (profit|loss|income)|eps",
    "guidance": r"guidance|profit warning|(rais|cut|lower|lift|slash|withdr|reaffirm)\w*"
    r" (\S+ ){0,3}(outlook|forecast)",
    "merger": r"mergers?|merg(e|es|ing) with|acquisitions?|acquir(e|es|ed|ing)|takeover|buyout"
    r"|(agree[sd]|deal|offer|bid|talks) to buy|spin-?off|divest\w*",
    "offering": r"ipo|public offering|go(es|ing)? public|(share|stock|bond) (sale|offering)"
    r"|rights issue",
    "dividend": r"dividends?",
    "buyback": r"buy-?backs?|repurchas\w+",
    "split": r"(stock|share|reverse) split",
    "rating": r"(up|down)grade[sd]?|price target|target price|(buy|sell|hold|credit) rating",
    "leadership": r"(ceo|cfo|chief \w+|chair\w*) (\S+ ){0,4}(resign\w*|quits?|steps? down|ousted"
    r"|fired|retir\w+)|(appoint|name)(s|e?d) (\S+ ){0,5}(ceo|cfo|chief|chair\w*)",
    "layoffs": r"lay-?offs?|la(y|ys|id|ying) off|job cuts|cut\w* (\S+ ){0,3}jobs|restructuring",
    "legal": r"lawsuits?|sue[sd]|class action|antitrust|probe[sd]?|investigation|fined|indict\w+"
    r"|settlement|fraud",
    "approval": r"(fda|ema|regulators?) (\S+ )?(approv|reject|clear)\w+|phase (3|iii) \w+",
    "distress": r"bankrupt\w*|chapter 11|insolven\w+|default(s|ed)? on|going concern|delist\w+",
    "incident": r"recalls|product recall|data breach|cyber-?attack|outage",
    "contract": r"(wins?|won|secure[sd]|awarded|bags) (\S+ ){0,5}(contract|order)s?",
    "rates": r"rate (hike|cut|rise|increase|decision)s?"
    r"|(rais|cut|hik|h[eo]ld|lower)\w* (interest )?rates",
    "economy": r"inflation|gdp|payrolls|jobs report|unemployment|recession|tariffs?",
}
_PATTERNS = {kind: re.compile(rf"\b(?:{words})\b", re.IGNORECASE) for kind, words in _KINDS.items()}
_DENIAL = re.compile(
    r"\b(?:den(?:y|ies|ied)|no plans?|rule[sd] out|not|won't|calls? off|called off|abandon\w*)\b"
    r"[^,;.]{0,40}$",
    re.IGNORECASE,
)
_PROSPECT = re.compile(
    r"\b(?:may|might|could|will|would|plans?|expected to|consider\w*|talks|rumou?r\w*|ahead of"
    r"|due)\b[^,;]{0,50}$",
    re.IGNORECASE,
)


class MarketEvent(NamedTuple):
    kind: str
    words: str
    status: str
    """`reported`, `possible` or `denied`."""


def events_in(text: str) -> list[MarketEvent]:
    text = tidy(text)
    found = [(match, kind) for kind, p in _PATTERNS.items() if (match := p.search(text))]
    return [
        MarketEvent(kind, match[0], _status(text[max(match.start() - 70, 0) : match.end()]))
        for match, kind in sorted(found, key=lambda each: each[0].start())
    ]


def _status(lead: str) -> str:
    return (
        "denied" if _DENIAL.search(lead) else "possible" if _PROSPECT.search(lead) else "reported"
    )
