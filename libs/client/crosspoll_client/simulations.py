"""Simulations, which play a case's question forward. Nothing in them is evidence."""

from collections.abc import Iterator
from typing import Any, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from crosspoll_client.fields import Key, Prose, Request, Text
from crosspoll_client.polling import polled
from crosspoll_client.transport import Transport, segment
from crosspoll_events.model import Model
from crosspoll_events.simulations import Engine, SimulationReport

MAX_SEED_CHARACTERS = 12_000


class NewSimulation(Request):
    case_id: Key | None = None
    """An answered case, by its id or the start of it."""
    question: Text | None = None
    """In place of a case. It is researched first, as a case of its own."""
    private: bool = False
    """It goes to no outside service, and to no hosted model. A private case's always is."""
    rounds: int | None = Field(None, ge=1, le=10_000)
    """At most. The setting `research.simulation_rounds` caps it."""
    seed_text: Prose = Field("", max_length=MAX_SEED_CHARACTERS)
    """Background of your own. Whatever runs the simulation reads it."""

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if bool(self.case_id) == bool(self.question):
            raise ValueError("give either a case or a question")
        return self


class NewSimulationMessage(Request):
    message: Text


class SimulationMessage(Model):
    id: str
    time: AwareDatetime
    message: str
    reply: str = ""
    problem: str = ""
    """Why there is no reply. With neither, one is awaited."""


class Simulation(Model):
    id: str
    case_id: str
    time: AwareDatetime
    question: str
    status: Literal["researching", "running", "completed", "failed", "stopped", "refused"]
    engine: Engine | None = None
    activity: str = ""
    """What is being done, in words."""
    percent: int = 0
    round: int = 0
    rounds: int = 0
    notice: str = ""
    problem: str = ""
    """Why it failed or was refused, or what is holding it up."""
    ended_at: AwareDatetime | None = None

    @property
    def is_open(self) -> bool:
        return self.status in ("researching", "running")


class SimulationsApi(Transport):
    def submit_simulation(self, **fields: Any) -> Simulation:
        """Returns at once, while the work goes on. The fields are those of `NewSimulation`."""
        body = NewSimulation(**fields).model_dump(mode="json")
        return Simulation.model_validate(self.call("POST", "/simulations", json=body))

    def simulations(self, case_id: str | None = None) -> list[Simulation]:
        """Newest first."""
        found = self.call("GET", "/simulations", params={"caseId": case_id})
        return [Simulation.model_validate(each) for each in found]

    def simulation(self, simulation_id: str) -> Simulation:
        return Simulation.model_validate(self.call("GET", _path(simulation_id)))

    def follow_simulation(self, simulation_id: str) -> Iterator[Simulation]:
        """As it is now, and after each change until it has ended. It rides out a restart."""
        last = None
        for simulation in polled(lambda: self.simulation(simulation_id)):
            if simulation != last:
                yield (last := simulation)
            if not simulation.is_open:
                return

    def simulation_report(self, simulation_id: str) -> SimulationReport:
        return SimulationReport.model_validate(self.call("GET", _path(simulation_id, "/report")))

    def simulation_messages(self, simulation_id: str) -> list[SimulationMessage]:
        """Oldest first."""
        found = self.call("GET", _path(simulation_id, "/chat"))
        return [SimulationMessage.model_validate(each) for each in found]

    def chat_with_simulation(self, simulation_id: str, message: str) -> SimulationMessage:
        """Returns once there is a reply, or a problem."""
        sent = self.call("POST", _path(simulation_id, "/chat"), json={"message": message})
        return next(
            each
            for messages in polled(lambda: self.simulation_messages(simulation_id))
            for each in messages
            if each.id == sent["id"] and (each.reply or each.problem)
        )

    def stop_simulation(self, simulation_id: str) -> Simulation:
        return Simulation.model_validate(self.call("POST", _path(simulation_id, "/stop")))


def _path(simulation_id: str, rest: str = "") -> str:
    return f"/simulations/{segment(simulation_id)}{rest}"
