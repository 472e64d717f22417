"""Which simulations are taken on, which results count, and when one ends."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from crosspoll_analyst.simulations.seed import terms_of
from crosspoll_analyst.simulations.state import Run, Simulations
from crosspoll_events.answers import CitedAnswer
from crosspoll_events.cards import CardRaised
from crosspoll_events.cases import CaseDeleted, Inquiry
from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.predictions import Prediction
from crosspoll_events.requested import requested_card
from crosspoll_events.settings import Settings
from crosspoll_events.simulations import (
    MAX_OPEN_SIMULATIONS,
    NO_ENGINE,
    TOO_MANY_SIMULATIONS,
    MiroFishAbandoned,
    MiroFishReleased,
    SimulationAdvanced,
    SimulationChatClosed,
    SimulationChatOpened,
    SimulationEnded,
    SimulationOpened,
    SimulationQuestioned,
    SimulationRefused,
    SimulationReplied,
    SimulationRequested,
    SimulationStepTaken,
    SimulationStopRequested,
    first_simulation_id,
)

CONSUMES: frozenset[type[Event]] = frozenset(
    {
        CaseDeleted,
        MiroFishAbandoned,
        MiroFishReleased,
        SimulationQuestioned,
        SimulationReplied,
        SimulationRequested,
        SimulationStepTaken,
        SimulationStopRequested,
    }
)
EMITS: frozenset[type[Event]] = frozenset(
    {
        CardRaised,
        SimulationAdvanced,
        SimulationChatClosed,
        SimulationChatOpened,
        SimulationEnded,
        SimulationOpened,
        SimulationRefused,
    }
)

MAX_OPEN_CHATS = 2
MAX_IDLE_MINUTES = 30
WORTH_A_CARD_AFTER = timedelta(minutes=1)
CARD_LASTS = timedelta(days=1)
RULE = "simulation"


def start(
    sims: Simulations,
    settings: Settings,
    case_id: str,
    inquiry: Inquiry,
    answer: CitedAnswer,
    now: datetime,
) -> Iterator[Event]:
    """For a case that was asked with `simulate`, and has just been answered."""
    request = SimulationRequested.of(case_id, first_simulation_id(case_id), inquiry, answer)
    if request.simulation_id not in sims.called_off:
        yield _opened_or_refused(sims, settings, request)


def decide(
    sims: Simulations, settings: Settings, event: Envelope, now: datetime
) -> Iterator[Event]:
    match data := event.data:
        case SimulationRequested() if data.simulation_id not in sims.runs:
            yield _opened_or_refused(sims, settings, data)
        case SimulationStepTaken():
            if (run := sims.runs.get(data.simulation_id)) and run.turn == data.turn:
                yield from _after_step(run, data, settings, now)
        case SimulationStopRequested():
            if data.simulation_id in sims.runs or data.simulation_id in sims.researching:
                yield SimulationEnded(**dict(data), outcome="stopped")
        case SimulationQuestioned() if data.message_id not in sims.chats:
            allowed = "mirofish" in settings.research.outside
            yield SimulationChatOpened(
                **dict(data), chain=settings.research_chain, mirofish=allowed
            )
            if len(sims.chats) >= MAX_OPEN_CHATS:
                busy = f"{MAX_OPEN_CHATS} of your messages await a reply. Ask again after those."
                yield SimulationChatClosed(**dict(data), problem=busy)
        case SimulationReplied() if data.message_id in sims.chats:
            yield SimulationChatClosed(**dict(data))


def _opened_or_refused(
    sims: Simulations, settings: Settings, request: SimulationRequested
) -> SimulationOpened | SimulationRefused:
    terms = terms_of(request, settings)
    if len(sims.runs) >= MAX_OPEN_SIMULATIONS:
        reason = TOO_MANY_SIMULATIONS
    elif terms.mirofish or terms.chain:
        return SimulationOpened(**dict(request), terms=terms)
    elif "mirofish" in settings.research.outside:
        reason = (
            "This case is private, and MiroFish sends its text to third parties. "
            "Name a local model with `crosspoll settings set research.model=ollama:NAME`."
        )
    else:
        reason = NO_ENGINE
    return SimulationRefused(**dict(request), reason=reason)


def _after_step(
    run: Run, step: SimulationStepTaken, settings: Settings, now: datetime
) -> Iterator[Event]:
    yield SimulationAdvanced(**dict(step))
    problem = "" if step.report else step.problem or _reason_to_give_up(step, settings)
    if step.report or problem:
        ended = SimulationEnded(
            case_id=run.case_id,
            simulation_id=run.simulation_id,
            outcome="failed" if problem else "completed",
            report=step.report,
            problem=problem,
        )
        yield ended
        if now - run.since >= WORTH_A_CARD_AFTER:
            yield CardRaised(prediction=_card(ended, run.since, now))


def _reason_to_give_up(step: SimulationStepTaken, settings: Settings) -> str:
    progress = step.progress
    if progress.engine == "mirofish" and "mirofish" not in settings.research.outside:
        return "You took mirofish out of research.outside, so nothing more is asked of it."
    if progress.idle_seconds >= MAX_IDLE_MINUTES * 60:
        advice = progress.trouble or "Its own log may say why."
        return f"MiroFish got no further in {MAX_IDLE_MINUTES} minutes. {advice}"
    return ""


def _card(ended: SimulationEnded, asked_at: datetime, now: datetime) -> Prediction:
    """It quotes nothing of the case, which may be private, or be deleted before the card is."""
    short = ended.simulation_id[:8]
    return requested_card(
        RULE,
        ended.simulation_id,
        asked_at,
        now + CARD_LASTS,
        title="Your simulation is ready" if ended.report else "Your simulation failed",
        prediction=f"Read it on its case's page, or with: crosspoll simulation report {short}"
        if ended.report
        else f"See why on its case's page, or with: crosspoll simulation status {short}",
        reasoning="You started a simulation, and it has ended.",
    )
