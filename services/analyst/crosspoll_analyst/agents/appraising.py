"""Marks what was found with all that has been learned of where and when it is from."""

from collections.abc import Sequence

from crosspoll_analyst.agents.desk import Desk
from crosspoll_common.sites import site_of
from crosspoll_events.evidence import Evidence
from crosspoll_events.freshness import freshness
from crosspoll_events.packs import VERIFY_SUBJECT, PackReview, PackReviewWanted, SourcedClaim
from crosspoll_events.trust import TRUST_SUBJECT, Trust, TrustKnown, TrustWanted


async def appraised(found: Sequence[Evidence], desk: Desk) -> list[Evidence]:
    # The person chose their own pages, so no record is held against those.
    publishers = {each.publisher for each in found if not each.is_own} - {"", *desk.trust}
    if publishers and desk.work.learning.steer:
        wanted = TrustWanted(user=desk.user, publishers=tuple(sorted(publishers)))
        asking = desk.look_up("knowledge", TRUST_SUBJECT, wanted, TrustKnown)
        known = await desk.unless_failed("the sites' records", asking, TrustKnown())
        desk.trust |= {name: known.trust.get(name, Trust()) for name in publishers}
    return [each if each.is_own else _marked(each, desk) for each in as_news(found)]


async def rated(found: Sequence[Evidence], desk: Desk) -> list[Evidence]:
    """With the credibility of each publisher that the case's pack knows by name."""
    titles = {each.publisher: each.title for each in found if each.publisher and not each.is_own}
    if not titles:
        return list(found)
    pack = desk.work.case.route.domain_pack
    claims = tuple(SourcedClaim(text=title, publisher=site) for site, title in titles.items())
    wanted = PackReviewWanted(user=desk.user, pack=pack, claims=claims)
    asking = desk.look_up("domain_pack", VERIFY_SUBJECT, wanted, PackReview)
    review = await desk.unless_failed(f"the {pack} pack", asking, PackReview())
    desk.failures += review.failures
    return [each.rated_by(review.credibility) for each in found]


def as_news(found: Sequence[Evidence]) -> list[Evidence]:
    """An old story is no fresher for having been found by a web search too."""
    dates = {each.url: each.published_at for each in found if each.kind == "news" and each.url}
    return [
        each.model_copy(update={"kind": "news", "published_at": each.published_at or date})
        if each.kind == "web" and (date := dates.get(each.url))
        else each
        for each in found
    ]


def _marked(source: Evidence, desk: Desk) -> Evidence:
    work, case, fresh = desk.work, desk.work.case, source.freshness
    if fresh is None and source.kind == "news" and source.published_at:
        now = case.opened.inquiry.as_of or case.since
        fresh = freshness(source.published_at, now, case.route.domain_pack, work.learning)
    return source.model_copy(
        update={
            "trust": desk.trust.get(source.publisher, Trust()),
            "freshness": fresh,
            "stale": fresh is not None and fresh < work.learning.stale_below,
            "preferred": site_of(source.publisher) in case.route.preferred_sites,
        }
    )
