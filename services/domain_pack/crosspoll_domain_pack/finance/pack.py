"""The finance pack: its description, with companies, prices and news."""

import asyncio
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import structlog

from crosspoll_common.errors import Problem
from crosspoll_domain_pack.described import DESCRIPTIONS, DescribedPack
from crosspoll_domain_pack.finance.companies import Directory
from crosspoll_domain_pack.finance.coverage import notices_on
from crosspoll_domain_pack.finance.events import events_in
from crosspoll_domain_pack.finance.listing import load_companies
from crosspoll_domain_pack.finance.senses import is_market_talk
from crosspoll_domain_pack.finance.stance import Stance, StanceReader, stance_of
from crosspoll_domain_pack.markets import CAPABILITIES, Company
from crosspoll_domain_pack.pack import Context, Line, text_in
from crosspoll_domain_pack.tools import EquippedPack, Tools
from crosspoll_domain_pack.vetting import tidy
from crosspoll_events.evidence import Evidence, FailedSource
from crosspoll_events.packs import Entity, FlagKind, PackFindings
from crosspoll_outside import Page

logger = structlog.get_logger()

MOST_NEWS_SEARCHES = 2
"""A free key has 100 a day."""
STANCE_SECONDS = 4
LIST_READ_EVERY_SECONDS = 3600

_SUSPICIONS: dict[str, FlagKind] = {
    "rumours": "rumour",
    "scams": "scam",
    "manipulation": "manipulation",
    "regulated": "regulated",
}
_LOOKS_AHEAD = re.compile(
    r"\b(?:predict\w*|forecast\w*|will|outlook|range|going to|heading|likely|tomorrow"
    r"|next (?:week|month|quarter|year))\b",
    re.IGNORECASE,
)


class FinancePack(DescribedPack, EquippedPack):
    def __init__(self, tools: Tools) -> None:
        DescribedPack.__init__(self, DESCRIPTIONS / "finance.yaml")
        EquippedPack.__init__(self, tools)
        self._stances = StanceReader(tools.models)
        self._directory = Directory()
        self._indexed: Sequence[Company] = ()
        self._listed: Sequence[Company] = ()
        self._list_due, self._list_problem = 0.0, ""

    def get_capabilities(self) -> list[str]:
        texts = ["entities", "tickers", "credibility", *_SUSPICIONS, "stance", "events"]
        return ["market_data", "news", *texts, "prediction"]

    async def recognise(self, text: str, context: Context) -> Sequence[Entity]:
        """A company's name alone is not enough: most talk of Google is not about its shares."""
        directory = await self._companies(context)
        is_financial = is_market_talk(text) or any(m.is_symbol for m in directory.mentions(text))
        return _entities(directory, text) if is_financial else ()

    async def enhance_research(self, query: str, context: Context) -> dict[str, Any]:
        entities = _entities(await self._companies(context), query)
        prices = self.tools.markets.evidence(
            context["user"],
            [entity.identifier for entity in entities],
            as_of=context["as_of"],
            outside=context["outside"],
            forecast=bool(_LOOKS_AHEAD.search(query)),
        )
        subjects = {each.name: each.name for each in entities[:MOST_NEWS_SEARCHES]}
        searches = (subjects or {"this question": query}) if "newsapi" in context["outside"] else {}
        found, news = await asyncio.gather(
            prices, asyncio.gather(*(self._coverage(*each, context) for each in searches.items()))
        )
        failures = [*found.failures, *(failure for each in news for failure in each.failures)]
        if self._list_problem:
            failures.append(FailedSource(source="the company list", problem=self._list_problem))
        standing = (await super().enhance_research(query, context))["notices"]
        return {
            "entities": entities,
            "evidence": [*found.evidence, *(article for each in news for article in each.evidence)],
            "notices": [*(notice for each in news for notice in each.notices), *standing],
            "failures": list(dict.fromkeys(failures)),
        }

    async def run(self, capability: str, lines: Sequence[Line], context: Context) -> Sequence[Line]:
        if capability in CAPABILITIES:
            return [await CAPABILITIES[capability](self.tools.markets, line) for line in lines]
        if capability == "news":
            return [await self._news_line(line, context) for line in lines]
        if capability == "credibility":
            return await super().run(capability, lines, context)
        texts = [text_in(line) for line in lines]
        if kind := _SUSPICIONS.get(capability):
            found = (self.suspicion(kind, text) for text in texts)
            return [{"flagged": each.is_flagged, **each._asdict()} for each in found]
        if capability == "stance":
            return [stance._asdict() for stance in await self._read_stances(texts, None)]
        if capability == "events":
            return [{"events": [event._asdict() for event in events_in(text)]} for text in texts]
        directory = await self._companies(context)
        if self._list_problem:
            raise Problem(self._list_problem)
        if capability == "tickers":
            return [{"tickers": directory.tickers(text)} for text in texts]
        return [{"entities": _entities(directory, text)} for text in texts]

    async def _companies(self, context: Context) -> Directory:
        if (source := self.tools.config.company_list) and self._list_due <= time.monotonic():
            self._list_due = time.monotonic() + LIST_READ_EVERY_SECONDS
            contact = self.tools.markets.outside.settings.crosspoll_sec_contact
            try:
                self._listed, self._list_problem = await load_companies(source, contact), ""
            except Problem as problem:
                self._list_problem = str(problem)
        markets = self.tools.markets
        listed = self._listed or await markets.companies(context["user"], context["outside"])
        if listed and listed is not self._indexed:
            self._directory, self._indexed = await asyncio.to_thread(Directory, listed), listed
        return self._directory

    async def _coverage(self, subject: str, query: str, context: Context) -> PackFindings:
        try:
            pages = await self._articles(query, context["user"], context["as_of"])
        except Problem as problem:
            return PackFindings(failures=(FailedSource(source="newsapi", problem=str(problem)),))
        stances = await self._read_stances([page.title for page in pages], STANCE_SECONDS)
        return PackFindings(
            evidence=tuple(Evidence(kind="news", **dict(page)) for page in pages),
            notices=tuple(notices_on(subject, pages, stances)),
        )

    async def _articles(self, query: str, user: str, as_of: datetime | None) -> list[Page]:
        pages = await self.tools.news(query, user=user, as_of=as_of)
        return [p for p in pages if not as_of or (p.published_at and p.published_at <= as_of)]

    async def _read_stances(self, texts: Sequence[str], seconds: float | None) -> list[Stance]:
        try:
            async with asyncio.timeout(seconds):
                return await self._stances.read(texts)
        except (Problem, TimeoutError):
            logger.warning("stance is read from wording alone, without the embedding model")
            return [stance_of(text) for text in texts]

    async def _news_line(self, line: Line, context: Context) -> Line:
        query, as_of = text_in(line), _end_of(line["asOf"]) if line.get("asOf") else None
        try:
            pages = await self._articles(query, context["user"], as_of)
        except Problem as problem:
            return {"problem": str(problem)}
        stances = await self._read_stances([page.title for page in pages], None)
        read = zip(pages, stances, strict=True)
        return {"articles": [page.model_dump() | {"stance": stance.label} for page, stance in read]}


def _entities(directory: Directory, text: str) -> list[Entity]:
    """Each under the name that the text gives it, or else its usual one."""
    names: dict[str, str] = {}
    for each in sorted(directory.mentions(text), key=lambda mention: mention.is_symbol):
        written = tidy(text)[each.start : each.end]
        names.setdefault(each.ticker, directory.name_of(each.ticker) if each.is_symbol else written)
    return [Entity(name=names[t], kind="company", identifier=t) for t in directory.tickers(text)]


def _end_of(day: object) -> datetime:
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(str(day)), datetime.max.time(), UTC)
    raise Problem("Write its asOf as a date, such as 2026-01-02.")
