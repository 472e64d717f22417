"""Trust and freshness: what a case says of its sites, and what their records do to an answer."""

from datetime import UTC, datetime

import pytest

from crosspoll_analyst import drafting
from crosspoll_analyst.agents import planner
from crosspoll_analyst.agents.appraising import as_news
from crosspoll_analyst.case import Case
from crosspoll_analyst.grounding import conclude, select, verdicts
from crosspoll_events.cases import CaseOpened, CheckedClaim, EvidenceGathered, Inquiry
from crosspoll_events.envelope import Origin
from crosspoll_events.trust import Trust
from tests.unit.grounding.samples import Credulous, draft, note, page

QUESTION = "When did the Elm Bridge open?"
RIGHT, WRONG = "The Elm Bridge opened in 1932.", "The Elm Bridge opened in 1936."
SUNK, PROVEN = Trust(score=0.2, verifications=4), Trust(score=0.8, verifications=4)


def verdict_on(first, *others, allies=(), opponents=()):
    claim = CheckedClaim(text=RIGHT, evidence=0, supported_by=allies, contradicted_by=opponents)
    return [(each.site, each.upheld) for each in verdicts([claim], [first, *others])]


async def answer_from(*found, written=None, claims=()):
    evidence = await select(QUESTION, found, Credulous())
    return await conclude(QUESTION, evidence, written, Credulous(), claims=claims)


@pytest.mark.parametrize(
    ("allies", "opponents", "expected"),
    [
        ((), (), None),
        ((1,), (), True),
        ((), (1,), None),
        ((), (1, 2), False),
        ((1,), (2,), True),
        ((1,), (2, 3), None),
    ],
)
def test_the_larger_side_is_upheld(allies, opponents, expected):
    sites = [page(RIGHT, f"{name}.example") for name in "abcd"]
    found = verdict_on(*sites, allies=allies, opponents=opponents)
    assert found == ([] if expected is None else [("a.example", expected)])


@pytest.mark.parametrize(
    "ally",
    [
        page(RIGHT, "blog.a.example"),
        note(RIGHT, publisher="a.example"),
        page(RIGHT, "b.example", trust=SUNK),
    ],
    ids=["its subdomain", "its page, kept as a document", "an untrusted site"],
)
def test_a_source_cannot_vouch_for_itself(ally):
    assert verdict_on(page(RIGHT, "www.a.example"), ally, allies=(1,)) == []


def test_two_hosts_of_one_site_cannot_refute_another():
    hosts = page(WRONG, "x.b.example"), page(WRONG, "y.b.example")
    assert verdict_on(page(RIGHT), *hosts, opponents=(1, 2)) == []


async def test_an_untrusted_site_is_passed_over_even_if_a_model_quotes_it():
    liar, other = page(WRONG, "a.example", relevance=0.99), page(RIGHT, "b.example", relevance=0.5)
    assert (await answer_from(liar, other)).summary.startswith(WRONG)

    sunk = liar.model_copy(update={"trust": SUNK})
    dispute = [CheckedClaim(text=RIGHT, evidence=0, contradicted_by=(1,))]
    answer = await answer_from(sunk, other, written=draft((WRONG, WRONG, 1)), claims=dispute)
    assert (answer.summary, len(answer.contradictions)) == (f"{RIGHT} [1]", 1)
    assert any("a.example was passed over" in each for each in answer.uncertainty_factors)
    assert "The sources contradict each other." not in answer.uncertainty_factors


@pytest.mark.parametrize("data_for", [drafting.data_for, planner.data_for])
async def test_no_model_is_shown_an_untrusted_site_while_another_answers(data_for):
    found = page(WRONG, "a.example", trust=SUNK), page(RIGHT, "b.example")
    case = Case(
        origin=Origin(id="a", correlation_id="a"),
        since=datetime(2026, 3, 17, tzinfo=UTC),
        opened=CaseOpened(case_id="a", inquiry=Inquiry(question=QUESTION)),
        research=EvidenceGathered(case_id="a", evidence=await select(QUESTION, found, Credulous())),
    )
    shown = str(data_for(case, hosted=False))
    assert RIGHT in shown
    assert WRONG not in shown


async def test_a_record_moves_confidence_and_an_untrusted_site_alone_is_quoted_with_a_warning():
    sunk, unknown, proven = [
        await answer_from(page(RIGHT, trust=t)) for t in (SUNK, Trust(), PROVEN)
    ]
    assert sunk.confidence < unknown.confidence < proven.confidence
    assert sunk.summary == proven.summary
    assert any("often refuted" in each for each in sunk.uncertainty_factors)


async def test_the_fresher_passage_leads_and_a_stale_one_is_said_to_be():
    old = page(WRONG, "a.example", title="Old", relevance=0.95, freshness=0.1, stale=True)
    assert (await answer_from(old, page(RIGHT, "b.example"))).summary.startswith(RIGHT)

    alone, fresh = await answer_from(old), await answer_from(page(WRONG, relevance=0.95))
    assert "“Old” is stale, and may be out of date." in alone.uncertainty_factors
    assert alone.confidence < fresh.confidence


async def test_a_skills_site_leads_among_equals():
    found = page(WRONG, "a.example"), page(RIGHT, "b.example", preferred=True)
    assert (await answer_from(*found)).summary.startswith(RIGHT)


def test_a_story_keeps_its_age_when_a_web_search_finds_it_too():
    day, found, other = datetime(2026, 1, 2, tzinfo=UTC), page(RIGHT), page(RIGHT, "b.example")
    story = found.model_copy(update={"kind": "news", "published_at": day})
    assert as_news([found, story, other]) == [story, story, other]
