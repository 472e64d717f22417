"""A case's question played forward, by MiroFish or by a model. None of it is evidence."""

from typing import Literal, Self

from crosspoll_events.answers import CitedAnswer, CitedSource
from crosspoll_events.cases import BriefTopic, Inquiry, OfCase
from crosspoll_events.envelope import Event, Retention, derived_id
from crosspoll_events.model import Model
from crosspoll_events.spending import ModelAttempt

Engine = Literal["mirofish", "scenario"]
MiroFishStep = Literal[
    "ontology",
    "build",
    "graph",
    "create",
    "prepare",
    "agents",
    "start",
    "run",
    "generate",
    "report",
]
ScenarioStep = Literal["actors", "round", "outcomes"]
SimulationStep = Literal["choose", MiroFishStep, ScenarioStep]
SimulationOutcome = Literal["completed", "failed", "stopped"]

NO_ENGINE = (
    "A simulation needs a model or MiroFish. Name a model with `crosspoll settings set "
    "research.model=NAME`, or add mirofish to research.outside once the operator has set "
    "CROSSPOLL_MIROFISH_URL."
)
MAX_OPEN_SIMULATIONS = 2
TOO_MANY_SIMULATIONS = (
    f"You have {MAX_OPEN_SIMULATIONS} simulations open, which is the limit. "
    "Wait for one, or end it with `crosspoll simulation stop`."
)


def first_simulation_id(case_id: str) -> str:
    """The id of the one that starts from the answer to a question asked with `simulate`."""
    return derived_id("simulation", case_id)


class OfSimulation(OfCase):
    simulation_id: str


class SimulationRequested(OfSimulation, Event):
    """The person wants an answered case played forward."""

    retention = Retention.FEEDBACK

    question: str
    sources: tuple[CitedSource, ...] = ()
    """Those that the case's answer cites."""
    seed_text: str = ""
    rounds: int | None = None
    private: bool = False
    """It goes neither to MiroFish nor to a hosted model."""
    local_only: bool = False
    """Hosted models may not see some of the person's own among the sources."""
    personal: bool = False
    """The question itself came from the person's own sources, as a brief's does."""

    @classmethod
    def of(
        cls,
        case_id: str,
        simulation_id: str,
        inquiry: Inquiry,
        answer: CitedAnswer,
        brief: BriefTopic | None = None,
    ) -> Self:
        """It is as private as its case."""
        return cls(
            case_id=case_id,
            simulation_id=simulation_id,
            question=inquiry.question,
            sources=answer.sources,
            seed_text=inquiry.seed_text,
            rounds=inquiry.rounds,
            private=inquiry.private or bool(brief and brief.local_only),
            local_only=answer.local_only,
            personal=bool(brief) or any(each.private for each in inquiry.earlier),
        )


class SeedPassage(Model):
    title: str
    text: str
    reach: Literal["anywhere", "models", "local_models"]
    """Who may read it. Only `anywhere` includes MiroFish."""


class SimulationTerms(Model):
    question: str
    seed: tuple[SeedPassage, ...] = ()
    rounds: int
    """At most."""
    chain: tuple[str, ...] = ()
    """The models that may be asked."""
    mirofish: bool = False
    """Whether MiroFish may be told of it."""
    private: bool = False


class SimulationOpened(OfSimulation, Event):
    """The analyst took it on, under the settings of that moment."""

    retention = Retention.FEEDBACK

    terms: SimulationTerms


class SimulationRefused(OfSimulation, Event):
    """Too many are open, or there is nothing to run it with."""

    retention = Retention.FEEDBACK

    question: str
    reason: str


class MiroFishIds(Model):
    project_id: str = ""
    simulation_id: str = ""
    report_id: str = ""
    task_id: str = ""
    """Of the step that is being waited for. MiroFish forgets it when it restarts."""


class ScenarioActor(Model):
    name: str
    wants: str
    can: str


class ScenarioMove(Model):
    round: int
    actor: str
    move: str


class ScenarioOutcome(Model):
    title: str
    description: str
    likelihood: Literal["likely", "possible", "unlikely"]
    """The model's guess. It has not been scored against anything."""
    assumptions: tuple[str, ...]
    signs: tuple[str, ...] = ()
    """What would show early that things are going this way."""


class SimulationProgress(Model):
    """All that it takes to go on from here."""

    engine: Engine | None = None
    step: SimulationStep = "choose"
    """The one to be taken next, or waited for."""
    percent: int = 0
    round: int = 0
    """How many have been played."""
    rounds: int = 0
    notice: str = ""
    """Why it is not run by the engine that the person would expect."""
    trouble: str = ""
    """What is holding it up."""
    ids: MiroFishIds = MiroFishIds()
    claim: str = ""
    """Known only to the process that logged it, and only until that tries the step."""
    repeats: int = 0
    """How often a step was sent again, because MiroFish had lost it."""
    idle_seconds: int = 0
    """How long MiroFish has been watched without getting further."""
    actors: tuple[ScenarioActor, ...] = ()
    moves: tuple[ScenarioMove, ...] = ()
    local_only: bool = False
    """It draws on something that hosted models may not see."""


class SimulationReport(Model):
    engine: Engine
    label: str
    """Says that it is simulated. Show it wherever any of the rest is shown."""
    summary: str
    markdown: str
    """The whole report, with no links."""
    outcomes: tuple[ScenarioOutcome, ...] = ()
    """MiroFish gives none apart from its text."""
    model: str = ""


class SimulationStepTaken(OfSimulation, Event):
    """A worker's result. With a report or a problem, it is the last."""

    retention = Retention.FEEDBACK

    turn: int
    """How many results had counted before it."""
    progress: SimulationProgress
    report: SimulationReport | None = None
    problem: str = ""
    attempts: tuple[ModelAttempt, ...] = ()


class SimulationAdvanced(OfSimulation, Event):
    """A result counted."""

    retention = Retention.FEEDBACK

    progress: SimulationProgress


class SimulationStopRequested(OfSimulation, Event):
    """The person called it off."""

    retention = Retention.FEEDBACK


class SimulationEnded(OfSimulation, Event):
    """Nothing more is done for it, but to answer questions on its report."""

    retention = Retention.FEEDBACK

    outcome: SimulationOutcome
    report: SimulationReport | None = None
    problem: str = ""


class MiroFishAbandoned(Event):
    """Its owner is being erased, so the `system` user has it stopped. It names nobody."""

    retention = Retention.FEEDBACK

    mirofish_id: str


class MiroFishReleased(Event):
    """A run was stopped and its environment closed. It outlives its case, so it names none."""

    retention = Retention.FEEDBACK

    mirofish_id: str
    problem: str = ""
    """Why that was given up."""


class OfChat(OfSimulation):
    message_id: str


class SimulationQuestioned(OfChat, Event):
    """The person asked about a report."""

    retention = Retention.FEEDBACK

    message: str


class SimulationChatOpened(OfChat, Event):
    """The analyst took a message on, under the settings of that moment."""

    retention = Retention.FEEDBACK

    message: str
    chain: tuple[str, ...] = ()
    mirofish: bool = False


class SimulationReplied(OfChat, Event):
    """A worker's result."""

    retention = Retention.FEEDBACK

    reply: str = ""
    problem: str = ""
    attempts: tuple[ModelAttempt, ...] = ()


class SimulationChatClosed(OfChat, Event):
    """The reply that counts, or why there is none."""

    retention = Retention.FEEDBACK

    reply: str = ""
    problem: str = ""
