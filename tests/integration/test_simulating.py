"""The analyst's rules and its worker, turn by turn, against the stand-ins."""

import asyncio
from contextlib import aclosing
from types import SimpleNamespace

import pytest

from crosspoll_analyst.simulations.mirofish_watch import Pace
from crosspoll_analyst.simulations.worker import Simulator
from crosspoll_common.database import migrate
from crosspoll_events.cases import CaseDeleted
from crosspoll_events.simulations import MiroFishAbandoned, SimulationEnded
from crosspoll_gateway import accounts, erasure
from tests.support.mirofish import STARTS, FakeMiroFish, refused
from tests.support.models import FakeModels, prompt_of
from tests.support.scenarios import LOCAL, analyst, plays_along, request
from tests.support.servers import logged

QUICK = Pace(first_pause=0, longest_pause=0.001, watch=0.05)
HOSTED = "ollama:gpt-oss:120b-cloud"
SENDS = ("ontology", "build", "create", "prepare", "start", "generate")
NO_SERVERS = SimpleNamespace(log=None)  # A local model costs nothing, so no purse is opened.


class Lab:
    def __init__(self, mirofish, models, providers):
        self.mirofish, self.models, self._providers = mirofish, models, providers
        self.url, self.ended = mirofish.url, None

    def submit(self, wanted=None, **chosen):
        self.rules = analyst(**{"outside": ["mirofish"]} | chosen).when(wanted or request(rounds=3))
        self.restart()
        return self

    def restart(self):
        self.worker = Simulator(NO_SERVERS, self._providers, self.url, QUICK)

    @property
    def progress(self):
        return self.rules.state.simulations.runs["sim"].progress

    async def work(self):
        [job] = self.rules.jobs
        return await self.worker.run("owner", job)

    async def turn(self):
        for decision in self.rules.when(await self.work()).decisions:
            if isinstance(decision, SimulationEnded):
                self.ended = decision

    async def until(self, step):
        while self.progress.step != step:
            await self.turn()

    async def finish(self):
        async with asyncio.timeout(60):
            while self.rules.jobs:
                await self.turn()
        return self.ended


@pytest.fixture
async def lab():
    with FakeMiroFish() as mirofish, FakeModels(plays_along) as models:
        async with aclosing(models.providers()) as providers:
            yield Lab(mirofish, models, providers)


async def test_each_step_is_sent_once_and_the_environment_is_closed(lab):
    report = (await lab.submit().finish()).report
    assert lab.mirofish.starts == list(STARTS)
    assert [each["rounds_seen"] for each in lab.mirofish.reports.values()] == [3]
    assert not lab.mirofish.simulation["alive"]
    assert report.markdown == "# Outlook\n\nRiders protest, says a post.\n\n- Fares hold"
    assert "not evidence" in report.label
    [project] = lab.mirofish.projects.values()
    assert "double fares" in project["seed"]
    assert "secret fund" not in project["seed"]


@pytest.mark.parametrize("step", SENDS)
@pytest.mark.parametrize("was_sent", [False, True])
async def test_a_crash_at_any_step_neither_repeats_nor_skips_it(lab, step, was_sent):
    await lab.submit().until(step)
    if was_sent:
        await lab.work()  # Its result never reaches the log.
    lab.restart()
    assert (await lab.finish()).outcome == "completed"
    assert lab.mirofish.starts == list(STARTS)


async def test_a_request_whose_answer_is_lost_is_not_sent_again(lab):
    lab.mirofish.unanswered = set(STARTS)
    assert (await lab.submit().finish()).outcome == "completed"
    assert lab.mirofish.starts == list(STARTS)


async def test_a_step_that_cannot_be_looked_up_ends_it_rather_than_be_repeated(lab):
    lab.mirofish.lists, lab.mirofish.unanswered = False, {STARTS[0]}
    assert "paid for twice" in (await lab.submit().finish()).problem
    assert lab.mirofish.starts == [STARTS[0]]


@pytest.mark.parametrize(("step", "lost"), [("graph", 1), ("agents", 3), ("report", 5)])
async def test_when_mirofish_restarts_only_the_lost_work_is_sent_again(lab, step, lost):
    await lab.submit().until(step)
    lab.mirofish.restart()
    assert (await lab.finish()).outcome == "completed"
    assert lab.mirofish.starts == [*STARTS[: lost + 1], *STARTS[lost:]]


async def test_a_run_that_a_restart_cut_short_is_reported_as_far_as_it_got(lab):
    await lab.submit().until("run")
    await lab.turn()
    lab.mirofish.restart()
    await lab.until("report")
    assert lab.progress.notice == "MiroFish stopped after round 1 of 3."
    assert (await lab.finish()).outcome == "completed"


async def test_a_mirofish_that_keeps_restarting_is_given_up(lab):
    lab.submit()
    for _ in range(3):
        await lab.until("graph")
        lab.mirofish.restart()
        await lab.turn()
    assert "restarted 3 times" in lab.ended.problem


@pytest.mark.parametrize(
    ("stage", "said"),
    [
        ("graph", "build its graph"),
        ("agents", "make its agents"),
        ("entities", "names nobody"),
        ("run", "broke off"),
        ("report", "write its report"),
    ],
)
async def test_a_failure_that_comes_as_200_is_a_failure_in_our_own_words(lab, stage, said):
    lab.mirofish.fails = {stage}
    ended = await lab.submit().finish()
    assert (ended.outcome, ended.report) == ("failed", None)
    assert said in ended.problem
    assert "sk-secret" not in ended.problem


async def test_a_500_ends_a_request_but_only_delays_a_poll(lab):
    await lab.submit().until("graph")
    lab.mirofish.scripted.append(refused(500))
    await lab.until("prepare")
    lab.mirofish.scripted.append(refused(500))
    assert "`prepare`, MiroFish answered 500" in (await lab.finish()).problem


async def test_a_hung_run_is_stopped_at_the_limit(lab):
    lab.mirofish.hangs = {"run"}
    await lab.submit().until("run")
    runs = lab.rules.state.simulations.runs
    nearly = lab.progress.model_copy(update={"idle_seconds": 1_799})
    runs["sim"] = runs["sim"].model_copy(update={"progress": nearly})
    lab.worker = Simulator(NO_SERVERS, None, lab.url, Pace(0.3, 0.3, watch=0.6))
    assert "no further in 30 minutes" in (await lab.finish()).problem
    assert lab.mirofish.simulation["runner"] == "stopped"


async def test_deleting_the_case_stops_the_run(lab):
    await lab.submit().until("run")
    lab.rules.when(CaseDeleted(case_id="case"))
    await lab.finish()
    assert lab.mirofish.simulation["runner"] == "stopped"


async def test_erasing_its_owner_has_the_system_user_stop_the_run(lab, resources, monkeypatch):
    monkeypatch.setattr(erasure, "PATIENCE_SECONDS", 0)
    await lab.submit().until("run")
    await accounts.add_user(resources, "ana", operator=False)
    async with resources.postgres.acquire() as connection:
        await migrate(connection, "analyst", "crosspoll_analyst")
        await connection.execute(
            """
            INSERT INTO analyst.simulations (user_id, id, time, question, status, progress)
            VALUES ('ana', 'case/sim', now(), '', 'running', $1)
            """,
            lab.progress.model_dump_json(),
        )

    await erasure.erase(resources, "ana")

    [abandoned] = await logged(resources, MiroFishAbandoned)
    lab.rules = analyst().when(abandoned.data)
    await lab.finish()
    assert (abandoned.user, lab.mirofish.simulation["runner"]) == ("system", "stopped")


async def test_mirofish_needs_the_operator_as_well_as_the_person(lab):
    lab.url = ""
    assert "CROSSPOLL_MIROFISH_URL" in (await lab.submit().finish()).problem


@pytest.mark.parametrize(
    ("wanted", "outside"), [(request(), []), (request(private=True), ["mirofish"])]
)
async def test_without_leave_to_use_mirofish_a_model_runs_the_scenario(lab, wanted, outside):
    report = (await lab.submit(wanted, outside=outside, model=[LOCAL]).finish()).report
    assert not lab.mirofish.requests
    assert len(lab.models.calls) == 1 + 4 + 1
    assert "built-in scenario analysis" in report.label
    assert [outcome.assumptions for outcome in report.outcomes] == [("An election is near.",)]
    assert "## Round 4\n\n- Council: Delays, per (link removed)" in report.markdown
    assert "Nobody" not in report.markdown


async def test_a_model_stands_in_for_a_mirofish_that_is_down_and_a_restart_pays_nothing(lab):
    lab.mirofish.scripted.append(refused(503))
    await lab.submit(model=[LOCAL]).until("outcomes")
    assert "without MiroFish" in lab.progress.notice
    lab.restart()
    assert (await lab.finish()).report.engine == "scenario"
    assert len(lab.models.calls) == 1 + 3 + 1


async def test_a_hosted_model_is_told_nothing_of_a_private_case(lab):
    ended = await lab.submit(request(private=True), model=[HOSTED]).finish()
    assert "Name a local one" in ended.problem
    assert not lab.models.calls


async def test_what_was_drawn_from_local_only_sources_never_falls_to_a_hosted_model(lab):
    await lab.submit(request(local_only=True), outside=[], model=[LOCAL, HOSTED]).until("round")
    assert "secret fund" in prompt_of(lab.models.calls[0])
    lab.models.says = "No."
    attempts = (await lab.work()).attempts
    assert [attempt.model for attempt in attempts] == [LOCAL]


async def test_a_model_that_names_no_actor_ends_it(lab):
    lab.models.says = '{"actors": []}'
    assert "nothing usable" in (await lab.submit(outside=[], model=[LOCAL]).finish()).problem
