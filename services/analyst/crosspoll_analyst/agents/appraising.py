"""Marks what was found with all that has been learned of where and when it is from."""

from collections.abc import Sequence

from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.work import StepWork
from crosspoll_common.sites import site_of
from crosspoll_events.evidence import Evidence
from crosspoll_events.freshness import freshness
from crosspoll_events.trust import TRUST_SUBJECT, Trust, TrustKnown, TrustWanted


async def appraised(found: Sequence[Evidence], desk: Desk) -> list[Evidence]:
    # The person chose their own pages, so no record is held against those.
    publishers = tuple(sorted({each.publisher for each in found if not each.is_own} - {""}))
    known = TrustKnown()
    if publishers and desk.work.learning.steer:
        wanted = TrustWanted(user=desk.user, publishers=publishers)
        asking = desk.look_up("knowledge", TRUST_SUBJECT, wanted, TrustKnown)
        known = await desk.unless_failed("the sites' records", asking, known)
    return [each if each.is_own else _marked(each, known, desk.work) for each in as_news(found)]


def as_news(found: Sequence[Evidence]) -> list[Evidence]:
    """An old story is no fresher for having been found by a web search too."""
    dates = {each.url: each.published_at for each in found if each.kind == "news" and each.url}
    return [
        each.model_copy(update={"kind": "news", "published_at": each.published_at or date})
        if each.kind == "web" and (date := dates.get(each.url))
        else each
        for each in found
    ]


def _marked(source: Evidence, known: TrustKnown, work: StepWork) -> Evidence:
    case, fresh = work.case, source.freshness
    if fresh is None and source.kind == "news" and source.published_at:
        now = case.opened.inquiry.as_of or case.since
        fresh = freshness(source.published_at, now, case.route.domain_pack, work.learning)
    return source.model_copy(
        update={
            "trust": known.trust.get(source.publisher, Trust()),
            "freshness": fresh,
            "stale": fresh is not None and fresh < work.learning.stale_below,
            "preferred": site_of(source.publisher) in case.route.preferred_sites,
        }
    )
