from contextlib import suppress

from crosspoll_analyst import switchboard
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.case import Case
from crosspoll_analyst.queries import focus_of
from crosspoll_common.errors import Problem
from crosspoll_events.cases import CaseRouted
from crosspoll_events.packs import DETECT_SUBJECT, Domain, DomainWanted


async def route(case: Case, desk: Desk) -> CaseRouted:
    inquiry, lessons = case.opened.inquiry, desk.work.lessons

    async def detect(pack: str) -> Domain:
        # A meeting's title is no question, so its likeness to a pack's examples says little.
        wanted = DomainWanted(
            user=desk.user, text=focus_of(inquiry), pack=pack, by_meaning=not case.opened.brief
        )
        return await desk.look_up("domain_pack", DETECT_SUBJECT, wanted, Domain)

    domain = await desk.unless_failed("the domain packs", detect(inquiry.pack), Domain())
    is_reachable = not desk.failures
    if is_reachable and (pack := switchboard.learned_pack(case.opened, domain, lessons)):
        with suppress(Problem):  # The pack has been removed since the skill was learned.
            domain = await detect(pack)
    desk.failures += domain.failures
    return CaseRouted(case_id=case.id, route=switchboard.route(case.opened, domain, lessons))
