from crosspoll_analyst import switchboard
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.case import Case
from crosspoll_analyst.queries import focus_of
from crosspoll_events.cases import CaseRouted
from crosspoll_events.packs import DETECT_SUBJECT, Domain, DomainWanted


async def route(case: Case, desk: Desk) -> CaseRouted:
    inquiry = case.opened.inquiry
    wanted = DomainWanted(user=desk.user, text=focus_of(inquiry), pack=inquiry.pack)
    detecting = desk.look_up("domain_pack", DETECT_SUBJECT, wanted, Domain)
    domain = await desk.unless_failed("the domain packs", detecting, Domain())
    desk.failures += domain.failures
    return CaseRouted(case_id=case.id, route=switchboard.route(case.opened, domain))
