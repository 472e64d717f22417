import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crosspoll_analyst import simulations
from crosspoll_analyst.simulations.seed import for_mirofish, for_model
from crosspoll_analyst.simulations.state import Release
from crosspoll_analyst.simulations.wording import plain
from crosspoll_events.answers import CitedAnswer
from crosspoll_events.cards import CardRaised
from crosspoll_events.cases import BriefTopic, CaseDeleted, Exchange, Inquiry, QuestionAsked
from crosspoll_events.simulations import (
    MiroFishIds,
    MiroFishReleased,
    SimulationAdvanced,
    SimulationChatClosed,
    SimulationChatOpened,
    SimulationEnded,
    SimulationOpened,
    SimulationProgress,
    SimulationQuestioned,
    SimulationRefused,
    SimulationReplied,
    SimulationReport,
    SimulationRequested,
    SimulationStepTaken,
    SimulationStopRequested,
    first_simulation_id,
)
from tests.support.scenarios import LOCAL, NINE, SOURCES, analyst, request, research

IT = {"case_id": "case", "simulation_id": "sim"}
RUNNING = SimulationProgress(engine="mirofish", step="run", ids=MiroFishIds(simulation_id="sim_1"))
REPORT = SimulationReport(engine="mirofish", label="Simulated.", summary="", markdown="Calm.")
ANSWER = CitedAnswer(summary="", confidence=0, method="extraction", sources=SOURCES)


def step(turn=0, progress=RUNNING, **more):
    return SimulationStepTaken(**IT, turn=turn, progress=progress, **more)


def under_way():
    return analyst(outside=["mirofish"]).when(request(), step())


def terms(wanted, **chosen):
    scenario = analyst(outside=["mirofish"], model=[LOCAL], **chosen).when(wanted)
    return scenario.then(SimulationOpened).terms


def test_with_nothing_to_run_it_the_refusal_names_both_remedies():
    reason = analyst().when(request()).then(SimulationRefused).reason
    assert "research.model" in reason
    assert "research.outside" in reason


def test_a_third_is_refused_until_one_has_ended():
    scenario = under_way().when(request("second"), request("third"))
    assert "2 simulations open" in scenario.then(SimulationRefused).reason
    scenario.when(SimulationStopRequested(**IT), request("fourth")).then(SimulationOpened)


@pytest.mark.parametrize(("asked", "allowed"), [(None, 6), (3, 3), (500, 6)])
def test_the_setting_caps_the_rounds(asked, allowed):
    assert terms(request(rounds=asked), simulation_rounds=6).rounds == allowed


@pytest.mark.parametrize("shares", [False, True])
@pytest.mark.parametrize("local_only", [False, True])
def test_who_reads_the_persons_own_sources(shares, local_only):
    agreed = terms(
        request(local_only=local_only, seed_text="Buses are full."), share_private=shares
    )
    seed = for_mirofish(agreed)
    assert "double fares" in seed
    assert "Buses are full." in seed
    assert ("secret fund" in seed) == ("My note" in seed) == (shares and not local_only)
    assert ("secret fund" in str(for_model(agreed.seed, hosted=True))) == (not local_only)
    assert "secret fund" in str(for_model(agreed.seed, hosted=False))


@pytest.mark.parametrize("shares", [False, True])
def test_a_simulation_is_as_private_as_its_case(shares):
    def may_leave(brief=None, **inquiry):
        wanted = SimulationRequested.of("c", "s", Inquiry(question="?", **inquiry), ANSWER, brief)
        return terms(wanted, share_private=shares).mirofish

    brief = BriefTopic(card_id="card", title="Review", query="review")
    assert may_leave()
    assert not may_leave(private=True)
    assert not may_leave(brief.model_copy(update={"local_only": True}))
    assert may_leave(brief) == shares
    assert may_leave(earlier=[Exchange(question="?", summary="", private=True)]) == shares


def test_the_first_result_of_a_step_wins():
    scenario = under_way()
    scenario.when(step(problem="Too late.")).then_nothing()
    assert [job.request.progress for job in scenario.jobs] == [RUNNING]


def test_only_a_long_one_raises_a_card_and_that_quotes_nothing():
    under_way().when(step(1, report=REPORT)).then(SimulationAdvanced, SimulationEnded)
    scenario = under_way().after(minutes=5).when(step(1, report=REPORT))
    scenario.then(SimulationAdvanced, SimulationEnded, CardRaised)
    card = scenario.decisions[-1].prediction
    assert "simulation report sim" in card.prediction
    assert "fares" not in card.model_dump_json()


def test_half_an_hour_without_progress_ends_it():
    def idle(seconds):
        return step(1, RUNNING.model_copy(update={"idle_seconds": seconds}))

    under_way().when(idle(1_799)).then(SimulationAdvanced)
    assert "30 minutes" in under_way().when(idle(1_800)).decisions[-1].problem


def test_taking_the_permission_back_ends_it():
    assert "research.outside" in under_way().when(research(), step(1)).decisions[-1].problem


@pytest.mark.parametrize(
    "ending",
    [
        SimulationStopRequested(**IT),
        CaseDeleted(case_id="case"),
        step(1, report=REPORT),
        step(1, problem="It broke."),
    ],
)
def test_however_it_ends_mirofish_is_let_go_and_nothing_is_kept(ending):
    scenario = under_way().when(ending)
    [job] = scenario.jobs
    assert isinstance(job.request, Release)
    scenario.when(MiroFishReleased(mirofish_id="sim_1"))
    assert scenario.state.simulations == simulations.Simulations()


def test_one_that_is_stopped_during_research_never_starts():
    inquiry = Inquiry(question="What if fares double?", simulate=True)
    scenario = analyst(model=[LOCAL]).when(QuestionAsked(case_id="case", inquiry=inquiry))

    def started():
        state = scenario.state
        return list(
            simulations.start(state.simulations, state.settings, "case", inquiry, ANSWER, NINE)
        )

    [opened] = started()
    assert opened.simulation_id == first_simulation_id("case")
    scenario.when(SimulationStopRequested(**dict(opened))).then(SimulationEnded)
    assert not started()


@pytest.mark.parametrize(
    ("allowed", "inquiry", "waits"),
    [
        (True, Inquiry(question="What if fares double?"), True),
        (False, Inquiry(question="What if fares double?"), False),
        (True, Inquiry(question="What is the fare?"), False),
        (True, Inquiry(question="What if fares double?", agent="synthesizer"), False),
    ],
)
def test_a_scenario_starts_one_unasked_only_by_the_setting(allowed, inquiry, waits):
    scenario = analyst(model=[LOCAL], simulate_scenarios=allowed)
    scenario.when(QuestionAsked(case_id="case", inquiry=inquiry))

    assert (first_simulation_id("case") in scenario.state.simulations.researching) is waits


def test_two_messages_may_wait_and_each_is_answered_once():
    def message(number):
        return SimulationQuestioned(**IT, message_id=str(number), message="Why?")

    scenario = analyst().when(message(1), message(2), message(3))
    scenario.then(SimulationChatOpened, SimulationChatClosed)
    reply = SimulationReplied(**IT, message_id="1", reply="Because.")
    assert scenario.when(reply).then(SimulationChatClosed).reply == "Because."
    scenario.when(reply).then_nothing()
    assert not scenario.when(CaseDeleted(case_id="case")).jobs


PIECES = ["[", "]", "(", ")", "!", "<", ">", "<a>", "http", ":", "/", "//", "www", ".", "x", " "]


@given(
    st.lists(st.sampled_from([*PIECES, "\0", "\x1b", "\ud83d"])).map("".join), st.integers(1, 80)
)
def test_what_a_model_wrote_is_bounded_printable_and_has_no_link(text, most):
    kept = plain(text, most)
    assert len(kept) <= most
    assert kept.isprintable()
    assert not re.search(r"://|\]\(|www\.\w", kept)
