"""Holds each source's claims against the others', and has the pack look them over."""

import asyncio

from crosspoll_analyst import grounding
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.case import Case
from crosspoll_common import prose
from crosspoll_events.cases import EvidenceVerified
from crosspoll_events.packs import VERIFY_SUBJECT, PackReview, PackReviewWanted, SourcedClaim

MOST_CLAIMS = 100


async def verify(case: Case, desk: Desk) -> EvidenceVerified:
    # Every sentence, since any of them may be quoted. The question may be the scam itself.
    said = [
        SourcedClaim(text=sentence, publisher=each.publisher)
        for each in case.evidence
        if each.kind != "data"
        for sentence in prose.sentences(each.text)
    ]
    pack, asked = case.route.domain_pack, SourcedClaim(text=case.opened.inquiry.question)
    wanted = PackReviewWanted(user=desk.user, pack=pack, claims=(asked, *said[:MOST_CLAIMS]))
    reviewing = desk.look_up("domain_pack", VERIFY_SUBJECT, wanted, PackReview)
    crossing = grounding.cross_check(case.question, case.evidence, desk.models)
    review, claims = await asyncio.gather(
        desk.unless_failed(f"the {pack} pack", reviewing, PackReview()),
        desk.unless_failed("the comparison of sources", crossing, []),
    )
    desk.failures += review.failures
    return EvidenceVerified(
        case_id=case.id, claims=tuple(claims), flags=review.flags, credibility=review.credibility
    )
