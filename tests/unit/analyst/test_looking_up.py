"""What the agents ask of other services, and what they spare them."""

from crosspoll_analyst.agents.appraising import appraised
from crosspoll_analyst.agents.desk import Desk
from crosspoll_analyst.agents.routing import route
from crosspoll_events.cases import BriefRequested, BriefTopic
from crosspoll_events.evidence import Evidence
from tests.unit.analyst.casework import analyst, asked, routed


def desk_for(*events):
    """And a list of all that is then looked up through it."""
    [job], wanted = analyst(*events).jobs, []

    async def look_up(_service, _subject, question, answer):
        wanted.append(question)
        return answer()

    desk = Desk(None, None, None, None, "ana", job.request)
    desk.look_up = look_up
    return desk, wanted


async def test_a_questions_pack_may_be_told_by_meaning_but_not_a_briefs():
    brief = BriefRequested(case_id="c", brief=BriefTopic(card_id="a", title="Sync", query="Sync"))
    for request, by_meaning in ((asked(), True), (brief, False)):
        desk, wanted = desk_for(request)
        await route(desk.work.case, desk)
        assert [each.by_meaning for each in wanted] == [by_meaning]


async def test_a_sites_record_is_looked_up_once_in_a_step():
    desk, wanted = desk_for(asked(), routed())
    pages = [Evidence(kind="web", title="", text="", publisher=f"{name}.example") for name in "ab"]
    for found in (pages[:1], pages, pages):
        await appraised(found, desk)
    assert [each.publishers for each in wanted] == [("a.example",), ("b.example",)]
