"""Looks everywhere that it may, all at once, and keeps what bears on the question."""

import asyncio
from collections.abc import Sequence
from itertools import chain, zip_longest

from pydantic import BaseModel, Field

from crosspoll_analyst import briefs, grounding, queries
from crosspoll_analyst.agents.appraising import appraised, rated
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.case import Case
from crosspoll_analyst.dating import known_by
from crosspoll_analyst.grounding.names import names
from crosspoll_common.errors import Problem
from crosspoll_events.answers import Mode
from crosspoll_events.cases import EvidenceGathered
from crosspoll_events.evidence import (
    CONVERSATIONS_SUBJECT,
    KNOWLEDGE_SUBJECT,
    Evidence,
    EvidenceKind,
    EvidenceWanted,
    Found,
)
from crosspoll_events.packs import (
    GENERAL,
    RESEARCH_SUBJECT,
    Entity,
    PackFindings,
    PackResearchWanted,
)
from crosspoll_outside import Page, SearchService

SEARCHES: dict[SearchService, EvidenceKind] = {"tavily": "web", "searxng": "web", "newsapi": "news"}
PAGES_READ: dict[Mode, int] = {"solo": 0, "standard": 2, "deep": 4}
PASSAGES_RANKED: dict[Mode, int] = {"solo": 12, "standard": 32, "deep": 32}
PAGE_SECONDS = 6
MOST_QUERIES = 3
MAY_ANSWER, ANSWERS = 0.05, 0.5

_OWN_SOURCES = (
    ("your documents", "knowledge", KNOWLEDGE_SUBJECT),
    ("your conversations", "collector", CONVERSATIONS_SUBJECT),
)


class Searches(BaseModel):
    queries: list[str] = Field(json_schema_extra={"maxItems": MOST_QUERIES})


async def research(case: Case, desk: Desk) -> EvidenceGathered:
    inquiry, brief, mode = case.opened.inquiry, case.opened.brief, case.route.execution_mode
    focus, public = queries.focus_of(inquiry), queries.public_query(inquiry)
    narrower = await _narrower_queries(public, desk) if mode == "deep" else []
    may_search = public and any(each in SEARCHES for each in case.opened.outside)
    outward = list(dict.fromkeys([public, *narrower])) if may_search else []

    async def weigh(found: Sequence[Evidence]) -> tuple[list[Evidence], int]:
        in_time, undated = known_by(inquiry.as_of, found)
        marked, most = await appraised(in_time, desk), PASSAGES_RANKED[mode]
        return await grounding.select(focus, marked, desk.models, most_ranked=most), undated

    own, findings, web = await asyncio.gather(
        _at_hand(case, [focus, *narrower], desk),
        _from_pack(case, public if case.opened.outside else focus, desk),
        _from_web(case, [] if mode == "solo" else outward, desk),
    )
    held = brief.held if brief else ()
    evidence, undated = await weigh([*held, *own, *findings.evidence, *web])
    if mode == "solo" and any(map(_will_do, evidence)):
        outward = []
    elif mode == "solo" and outward:  # A short question leaves only if nothing at hand answers it.
        evidence, undated = await weigh([*evidence, *await _from_web(case, outward, desk)])
    if mode != "deep":  # There, the verifier has the pack rate them.
        evidence = await rated(evidence, desk)
    named = tuple(Entity(name=name, kind="name") for name in dict.fromkeys(names(focus)))
    return EvidenceGathered(
        case_id=case.id,
        focus=focus,
        queries=tuple(outward),
        evidence=tuple(evidence),
        undated=undated,
        entities=findings.entities or named,
        notices=findings.notices,
    )


def _will_do(source: Evidence) -> bool:
    """A passage may be near a question and not answer it, above all if it came unasked."""
    if source.stale or grounding.is_untrusted(source):
        return False
    is_gathered = bool(source.document_id) and not source.is_own
    return source.pinned or source.relevance >= (ANSWERS if is_gathered else MAY_ANSWER)


async def _narrower_queries(public: str, desk: Desk) -> list[str]:
    """The model sees only what may leave anyway, so nothing private can get into a query."""
    wanted = await desk.ask_model("research", lambda _: {"question": public}, Searches, 200)
    written = wanted.queries[:MOST_QUERIES] if wanted else []
    return [query for query in map(queries.for_outside, written) if query]


async def _at_hand(case: Case, asked: Sequence[str], desk: Desk) -> list[Evidence]:
    about, as_of = case.opened.brief.about if case.opened.brief else (), case.opened.inquiry.as_of

    async def look(query: str, source: str, service: str, subject: str) -> Sequence[Evidence]:
        wanted = EvidenceWanted(user=desk.user, query=query, about=about, as_of=as_of)
        looking = desk.look_up(service, subject, wanted, Found)
        found = await desk.unless_failed(source, looking, Found())
        desk.failures += found.failures
        # How well it answers a narrower query says nothing of the question.
        unranked = {} if query == asked[0] else {"relevance": 0}
        fitting = (each for each in found.evidence if not briefs.is_of_another_meeting(each, about))
        return [each.model_copy(update=unranked) for each in fitting]

    looks = (look(query, *source) for query in dict.fromkeys(asked) for source in _OWN_SOURCES)
    return list(chain.from_iterable(await asyncio.gather(*looks)))


async def _from_pack(case: Case, query: str, desk: Desk) -> PackFindings:
    if (pack := case.route.domain_pack) == GENERAL:
        return PackFindings()
    wanted = PackResearchWanted(
        user=desk.user,
        pack=pack,
        query=query,
        as_of=case.opened.inquiry.as_of,
        outside=case.opened.outside,
    )
    asking = desk.look_up("domain_pack", RESEARCH_SUBJECT, wanted, PackFindings)
    findings = await desk.unless_failed(f"the {pack} pack", asking, PackFindings())
    desk.failures += findings.failures
    return findings


async def _from_web(case: Case, asked: Sequence[str], desk: Desk) -> list[Evidence]:
    as_of = case.opened.inquiry.as_of

    async def search(service: SearchService, query: str) -> list[Evidence]:
        searching = desk.outside.search(service, query, user=desk.user, as_of=as_of)
        pages: list[Page] = await desk.unless_failed(service, searching, [])
        return [_as_evidence(page, SEARCHES[service]) for page in pages]

    services = [each for each in SEARCHES if each in case.opened.outside]
    lists = await asyncio.gather(
        *(
            search(service, query)
            for query in asked
            for service in services
            if query == asked[0] or service != "newsapi"  # It allows few requests a day.
        )
    )
    # Each search's best result comes before any search's second.
    results = [each for rank in zip_longest(*lists) for each in rank if each]
    distinct = await appraised(list({each.url: each for each in results}.values()), desk)
    best = sorted(distinct, key=lambda each: (grounding.is_untrusted(each), not each.preferred))
    reading = (_read(case, each, desk) for each in best[: PAGES_READ[case.route.execution_mode]])
    pages = {page.url: page for page in await asyncio.gather(*reading) if page}
    return [*pages.values(), *(_dated_by(pages.get(each.url), each) for each in results)]


async def _read(case: Case, result: Evidence, desk: Desk) -> Evidence | None:
    async def read() -> Evidence:
        try:
            async with asyncio.timeout(PAGE_SECONDS):
                page = await desk.outside.read(
                    result.url,
                    user=desk.user,
                    via_jina="jina" in case.opened.outside,
                    allow_private=desk.resources.config.allow_private_sources,
                )
        except TimeoutError:
            raise Problem(f"It was not read within {PAGE_SECONDS} seconds.") from None
        # If the search and the page give two dates, the text may be as new as the later.
        dates = filter(None, (page.published_at, result.published_at))
        return result.model_copy(
            update={"text": page.text, "published_at": max(dates, default=None)}
        )

    return await desk.unless_failed(f"the full page at {result.publisher}", read(), None)


def _dated_by(page: Evidence | None, result: Evidence) -> Evidence:
    return result.model_copy(update={"published_at": page.published_at}) if page else result


def _as_evidence(page: Page, kind: EvidenceKind) -> Evidence:
    return Evidence(
        kind=kind,
        title=page.title,
        url=page.url,
        text=page.text,
        publisher=page.publisher,
        published_at=page.published_at,
    )
