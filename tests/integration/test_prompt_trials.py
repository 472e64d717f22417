"""The analyst's rules, its tables and its coach, turn by turn, against the models' stand-in."""

import asyncio
from contextlib import aclosing
from itertools import count

import pytest

from crosspoll_analyst.evolution.worker import Coach
from crosspoll_analyst.rules import RULES
from crosspoll_common import clock
from crosspoll_common.batch import Batch
from crosspoll_common.database import migrate
from crosspoll_common.lookups import serve
from crosspoll_common.records import Outgoing, Record
from crosspoll_common.store import Store
from crosspoll_common.users import User
from crosspoll_events import cases
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.answers import Plan
from crosspoll_events.envelope import new_input
from crosspoll_events.evidence import Evidence
from crosspoll_events.knowledge import HOLDINGS_SUBJECT, Holding, Holdings, HoldingsWanted
from crosspoll_events.learning import LearningEnded, LearningStarted
from crosspoll_events.prompts import (
    PromptEdited,
    PromptPairTested,
    PromptPromotionRequested,
    PromptTrialRequested,
)
from crosspoll_events.settings import Settings
from crosspoll_events.sources import SourceSharingChanged
from crosspoll_safety import wiring as safety
from tests.support.cases import ROUTE, answer
from tests.support.models import FakeModels, error, prompt_of
from tests.support.scenarios import LOCAL
from tests.support.servers import running, tell
from tests.support.trials import BETTER, PLACES, coached, data_of, fact, question, role_of

HOSTED = "openai:gpt-6-luna"


class Lab:
    def __init__(self, resources, models, providers):
        self.resources, self.models, self.coach = resources, models, Coach(resources, providers)
        self.user, self.log, self._runs = User("owner", RULES.state()), [], count()

    async def when(self, *events):
        batch, now = Batch(RULES), clock.now()
        for data in events:
            event = Outgoing.of(new_input(data, user="owner", time=now, source="test"))
            record = Record.parse(self.user.position + 1, event.subject, event.body)
            batch.decide(self.user, [record], record.sequence, now, {})
        self.log += [each.data for each in batch.applied]
        batch.outbox.clear()
        async with self.resources.postgres.acquire() as connection, connection.transaction():
            for statement in Store(RULES, "analyst").statements(batch):
                await connection.execute(*statement)

    async def use(self, *chain, **safety):
        changed = SettingsChanged(settings=Settings(research={"model": chain}, safety=safety))
        await self.when(changed)
        await tell(self.resources, "owner", changed)

    async def record(self, *places, rating=5, local_only=False, document="", **inquiry):
        for place in places:
            case = {"case_id": f"{place}-{len(self.log)}"}
            found = Evidence(kind="note", title="Hours", text=fact(place), local_only=local_only)
            if document:
                named = {"kind": "document", "document_id": document, "url": document}
                found = found.model_copy(update=named)
            await self.when(
                cases.QuestionAsked(**case, inquiry={"question": question(place)} | inquiry),
                cases.CaseRouted(**case, route=ROUTE.model_copy(update={"execution_mode": "deep"})),
                cases.EvidenceGathered(**case, evidence=[found]),
                cases.PlanMade(**case, plan=Plan()),
                cases.EvidenceVerified(**case),
                cases.AnswerDrafted(**case, prompt_version="synthesizer-1"),
                cases.CitationsChecked(**case, answer=answer(summary=fact(place))),
                cases.CaseRated(**case, rating=rating, comment="Ask Ottoline."),
            )
        return case["case_id"]

    async def try_by_hand(self, name="synthesizer"):
        text = {"prompt_name": name, "guidance": BETTER}
        await self.when(
            PromptEdited(version_id=name, **text), PromptTrialRequested(number=2, **text)
        )

    async def review(self):
        self.models.requests.clear()
        await self.when(LearningStarted(run_id=str(next(self._runs)), task="prompts"))
        while jobs := self.user.jobs(RULES):
            await self.when(await self.coach.run("owner", jobs[0]))
        assert isinstance(self.log[-1], LearningEnded)
        return self.log[-1]

    def in_use(self, name="synthesizer"):
        return self.user.state.evolution.current(name).number

    def tested(self):
        return [each.case_id.split("-")[0] for each in self.log if type(each) is PromptPairTested]

    def shown(self, wanted):
        return " ".join(prompt_of(call) for call in self.models.calls if wanted(call))


@pytest.fixture
async def lab(resources):
    async with resources.postgres.acquire() as connection:
        await migrate(connection, "analyst", "crosspoll_analyst")
    with FakeModels(coached()) as models:
        async with aclosing(models.providers()) as providers:
            lab = Lab(resources, models, providers)
            await lab.use(LOCAL)
            yield lab


@pytest.fixture
async def paying(lab):
    async with safety.service(lab.resources) as service, running(service, lab.resources):
        yield lab


async def test_a_rewrite_is_tested_only_on_other_questions_and_then_nothing_is_new(lab):
    failed = await lab.record("zoo", rating=1)
    await lab.record("zoo", question="when does the ZOO open")
    earlier = [{"question": question("zoo"), "summary": ""}]
    await lab.record("dairy", follows=failed, earlier=earlier)
    await lab.record(*PLACES[:10], PLACES[0])

    assert "needs 11 to 30 cases on other questions, and you have 10" in (await lab.review()).note
    assert not lab.models.calls

    await lab.record(PLACES[10])
    assert (await lab.review()).changes[-1].endswith("and was promoted.")
    assert sorted(lab.tested()) == sorted(PLACES[:11])
    [rewrite] = [data_of(call) for call in lab.models.calls if role_of(call) == "rewriter"]
    assert [each["question"] for each in rewrite["failures"]] == [question("zoo")]

    assert "no model was asked" in (await lab.review()).note
    assert not lab.models.calls


async def test_a_judge_that_goes_by_the_order_promotes_nothing(lab):
    await lab.record(*PLACES[:9])
    for choice in ("first", "second"):
        lab.models.says = coached(judge=lambda _, choice=choice: choice)
        await lab.try_by_hand()
        assert "won 0 of 9" in (await lab.review()).changes[0]
    assert lab.in_use() == 1


async def test_a_judge_cannot_promote_what_the_checks_find_worse(lab):
    lab.models.says = coached(judge=lambda data: "first" if data["first"]["removed"] else "second")
    await lab.record(*PLACES[:11])
    await lab.try_by_hand()
    text = {"prompt_name": "synthesizer", "number": 3, "guidance": "Say more."}
    await lab.when(
        PromptPromotionRequested(prompt_name="synthesizer", number=2, guidance=BETTER),
        PromptEdited(version_id="3", **text),
        PromptTrialRequested(**text),
    )
    assert "won 0 of 9" in (await lab.review()).changes[0]


async def test_the_planner_and_the_research_prompt_have_trials_too(lab):
    await lab.record(*PLACES[:11])
    for name in ("planner", "research"):
        await lab.try_by_hand(name)
    await lab.review()
    assert [lab.in_use(name) for name in ("planner", "research", "synthesizer")] == [2, 2, 1]


async def test_a_proposal_that_copies_a_case_is_never_logged_nor_asked_for_again(lab):
    lab.models.says = coached(proposals=[f"{BETTER} Think of Ottoline."])
    await lab.record("zoo", rating=2)
    await lab.record(*PLACES[:11])
    before = len(lab.log)
    assert "copied a name" in (await lab.review()).note
    assert len(lab.models.calls) == 2
    assert "ottoline" not in str(lab.log[before:]).lower()
    await lab.review()
    assert not lab.models.calls


async def test_a_trial_goes_on_after_an_outage_and_runs_no_pair_twice(lab):
    await lab.record(*PLACES[:11])
    await lab.try_by_hand()
    works = lab.models.says
    lab.models.says = lambda request: works(request) if len(lab.tested()) < 4 else error(401)
    assert "tests so far are kept" in (await lab.review()).problem
    lab.models.says = works
    await lab.review()
    assert (lab.in_use(), len(lab.models.calls)) == (2, 7 * 4)


async def test_with_the_budget_for_learning_spent_no_hosted_model_is_asked(paying):
    await paying.use(HOSTED, learning_budget_micro_usd=0)
    await paying.record("zoo")
    await paying.try_by_hand()
    assert "daily budget for learning" in (await paying.review()).problem
    assert not paying.models.calls


async def test_private_cases_are_tested_by_a_local_model_and_read_by_no_rewriter(paying):
    lab = paying
    await lab.use(HOSTED, LOCAL)
    await lab.record("chapel", rating=1)
    await lab.when(SourceSharingChanged(source_id="chat", local_only=True))
    await lab.record("zoo", rating=1, private=True)
    await lab.record("dairy", rating=1, local_only=True)
    await lab.record("bakery", rating=1)
    await lab.record(*PLACES[:8])

    await lab.review()

    hosted = lab.shown(lambda call: call.path.startswith("/openai"))
    assert lab.in_use() == 2
    assert {place for place in PLACES if place in hosted} == {"bakery", *PLACES[:8]}
    assert sorted(lab.tested()) == sorted(["chapel", "zoo", "dairy", *PLACES[:8]])


async def test_no_hosted_model_sees_a_case_whose_document_is_no_longer_shared(paying):
    async def holdings(wanted):
        held = {"edition": "e", "origin": "own", "title": ""}
        return Holdings(
            held=[
                Holding(document_id=url, url=url, local_only=url == "marked", **held)
                for url in wanted.urls
                if url != "removed"
            ]
        )

    lab = paying
    await lab.use(HOSTED)
    marked = await lab.record("zoo", document="marked")
    await lab.record("chapel", follows=marked, earlier=[{"question": "?", "summary": fact("zoo")}])
    await lab.record("dairy", document="removed")
    await lab.record("bakery", document="shared")
    await lab.try_by_hand()
    nats = lab.resources.log.nats
    store = asyncio.create_task(serve(nats, HOLDINGS_SUBJECT, HoldingsWanted, holdings))
    await lab.review()
    store.cancel()

    assert lab.tested() == ["bakery"]
    assert "zoo" not in lab.shown(lambda call: True)
