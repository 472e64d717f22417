"""The simulations and chats that are under way, and the work that each is waiting for."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel, Field

from crosspoll_common.rules import Job
from crosspoll_events.cases import CaseAnswered, CaseDeleted, CaseOpened, Inquiry
from crosspoll_events.envelope import Envelope, Origin, Retention
from crosspoll_events.model import Model
from crosspoll_events.runtime import HistoryExpired
from crosspoll_events.simulations import (
    MiroFishAbandoned,
    MiroFishReleased,
    SimulationAdvanced,
    SimulationChatClosed,
    SimulationChatOpened,
    SimulationEnded,
    SimulationOpened,
    SimulationProgress,
    SimulationTerms,
    first_simulation_id,
)


class SimulationWork(Model):
    """The request of each of these jobs."""

    origin: Origin
    since: datetime


class Run(SimulationWork):
    case_id: str
    simulation_id: str
    terms: SimulationTerms
    progress: SimulationProgress = SimulationProgress()
    turn: int = 0


class Chat(SimulationWork):
    opened: SimulationChatOpened


class Release(SimulationWork):
    """MiroFish goes on spending until it is stopped, and keeps a process until it is closed."""

    mirofish_id: str
    may_be_starting: bool


class Simulations(BaseModel):
    """Once a simulation has ended, only its row is left."""

    researching: dict[str, datetime] = Field(default_factory=dict)
    """By id, those that wait for their case's answer, and since when."""
    runs: dict[str, Run] = Field(default_factory=dict)
    chats: dict[str, Chat] = Field(default_factory=dict)
    releases: dict[str, Release] = Field(default_factory=dict)
    called_off: dict[str, datetime] = Field(default_factory=dict)
    """Those that were stopped while they waited for the answer."""


def leads_to_simulation(inquiry: Inquiry) -> bool:
    """An earlier agent that is run alone gives no answer to start from."""
    return inquiry.simulate and inquiry.agent in (None, "synthesizer")


def evolve(sims: Simulations, event: Envelope) -> None:
    match data := event.data:
        case CaseOpened() if leads_to_simulation(data.inquiry):
            sims.researching[first_simulation_id(data.case_id)] = event.time
        case CaseAnswered():
            _stop_waiting(sims, data.case_id)
        case SimulationOpened():
            sims.runs[data.simulation_id] = Run(origin=event.origin, since=event.time, **dict(data))
        case SimulationAdvanced() if run := sims.runs.get(data.simulation_id):
            moved = {"progress": data.progress, "turn": run.turn + 1}
            sims.runs[data.simulation_id] = run.model_copy(update=moved)
        case SimulationEnded():
            if since := sims.researching.pop(data.simulation_id, None):
                sims.called_off[data.simulation_id] = since
            _close(sims, data.simulation_id)
        case MiroFishAbandoned(mirofish_id=mirofish_id):
            sims.releases[mirofish_id] = Release(
                origin=event.origin, since=event.time, mirofish_id=mirofish_id, may_be_starting=True
            )
        case MiroFishReleased():
            sims.releases.pop(data.mirofish_id, None)
        case SimulationChatOpened():
            sims.chats[data.message_id] = Chat(origin=event.origin, since=event.time, opened=data)
        case SimulationChatClosed():
            sims.chats.pop(data.message_id, None)
        case CaseDeleted(case_id=case_id):
            _stop_waiting(sims, case_id)
            for run in [run for run in sims.runs.values() if run.case_id == case_id]:
                _close(sims, run.simulation_id)
            sims.chats = {
                k: chat for k, chat in sims.chats.items() if chat.opened.case_id != case_id
            }


def jobs(sims: Simulations) -> Iterator[Job]:
    for simulation_id, run in sims.runs.items():
        yield Job(f"simulation:{simulation_id}:{run.turn}", run.origin, run)
    for message_id, chat in sims.chats.items():
        yield Job(f"simulation-chat:{message_id}", chat.origin, chat)
    for mirofish_id, release in sims.releases.items():
        yield Job(f"simulation-release:{mirofish_id}", release.origin, release)


def forget(sims: Simulations, expired: HistoryExpired) -> None:
    def is_kept(since: datetime) -> bool:
        return not expired.covers(Retention.FEEDBACK, since)

    sims.researching = {key: since for key, since in sims.researching.items() if is_kept(since)}
    sims.called_off = {key: since for key, since in sims.called_off.items() if is_kept(since)}
    sims.runs = {key: run for key, run in sims.runs.items() if is_kept(run.since)}
    sims.chats = {key: chat for key, chat in sims.chats.items() if is_kept(chat.since)}
    sims.releases = {key: each for key, each in sims.releases.items() if is_kept(each.since)}


def _stop_waiting(sims: Simulations, case_id: str) -> None:
    for waiting in (sims.researching, sims.called_off):
        waiting.pop(first_simulation_id(case_id), None)


def _close(sims: Simulations, simulation_id: str) -> None:
    run = sims.runs.pop(simulation_id, None)
    if run and run.progress.step in ("start", "run", "generate", "report"):
        mirofish_id = run.progress.ids.simulation_id
        sims.releases[mirofish_id] = Release(
            origin=run.origin,
            since=run.since,
            mirofish_id=mirofish_id,
            may_be_starting=run.progress.step == "start",
        )
