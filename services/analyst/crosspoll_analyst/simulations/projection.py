"""Each simulation and its chat. A row's id starts with its case's, so that they go together."""

from collections.abc import Iterator

from crosspoll_analyst.simulations.state import leads_to_simulation
from crosspoll_common.projection import Change, Table
from crosspoll_events.cases import CaseDeleted, CaseOpened
from crosspoll_events.envelope import Envelope, Retention
from crosspoll_events.simulations import (
    OfChat,
    OfSimulation,
    SimulationAdvanced,
    SimulationChatClosed,
    SimulationChatOpened,
    SimulationEnded,
    SimulationOpened,
    SimulationRefused,
    first_simulation_id,
)

SIMULATIONS = Table(
    "simulations",
    ("question", "status", "origin", "terms", "progress", "report", "problem", "ended_at"),
    Retention.FEEDBACK,
)
MESSAGES = Table("simulation_messages", ("message", "reply", "problem"), Retention.FEEDBACK)
TABLES = (SIMULATIONS, MESSAGES)


def project(event: Envelope) -> Iterator[Change]:
    match data := event.data:
        case CaseOpened(case_id=case_id) if leads_to_simulation(data.inquiry):
            row = row_of(OfSimulation(case_id=case_id, simulation_id=first_simulation_id(case_id)))
            yield SIMULATIONS.put(row, question=data.inquiry.question, status="researching")
        case SimulationOpened(terms=terms):
            yield SIMULATIONS.put(
                row_of(data),
                question=terms.question,
                status="running",
                origin=event.origin,
                terms=terms,
            )
        case SimulationRefused():
            yield SIMULATIONS.put(
                row_of(data),
                question=data.question,
                status="refused",
                problem=data.reason,
                ended_at=event.time,
            )
        case SimulationAdvanced():
            yield SIMULATIONS.patch(row_of(data), progress=data.progress)
        case SimulationEnded():
            yield SIMULATIONS.patch(
                row_of(data),
                status=data.outcome,
                report=data.report,
                problem=data.problem,
                ended_at=event.time,
            )
        case SimulationChatOpened():
            yield MESSAGES.put(_message_row(data), message=data.message)
        case SimulationChatClosed():
            yield MESSAGES.patch(_message_row(data), reply=data.reply, problem=data.problem)
        case CaseDeleted():
            yield from (table.delete(data.case_id) for table in TABLES)


def row_of(data: OfSimulation) -> str:
    return f"{data.case_id}/{data.simulation_id}"


def _message_row(data: OfChat) -> str:
    return f"{row_of(data)}/{data.message_id}"
