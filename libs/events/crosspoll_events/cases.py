"""A question, each step that is taken on it, and what the person makes of the answer."""

from typing import Literal

from pydantic import AwareDatetime, Field

from crosspoll_events.answers import CitedAnswer, DraftSentence, Mode, Plan, Route
from crosspoll_events.envelope import Event, Retention
from crosspoll_events.evidence import Evidence, FailedSource
from crosspoll_events.model import Model
from crosspoll_events.packs import Entity, Flag
from crosspoll_events.spending import ModelAttempt
from crosspoll_events.trust import SiteVerdict

Agent = Literal["switchboard", "research", "planner", "verifier", "synthesizer"]
Step = Literal["switchboard", "research", "planner", "verifier", "synthesizer", "citations"]


class OfCase(Model):
    case_id: str

    @property
    def part_of(self) -> str:
        return f"case:{self.case_id}"


class Exchange(Model):
    question: str
    summary: str
    local_only: bool = False
    private: bool = False
    """Its question may reach no outside search: it was a brief, or was asked as private."""


class Inquiry(Model):
    question: str
    as_of: AwareDatetime | None = None
    """Nothing from after it is used."""
    mode: Mode | None = None
    pack: str = ""
    """These two overrule the switchboard."""
    agent: Agent | None = None
    """To be run alone, on whatever it needs from the steps before it."""
    private: bool = False
    """It goes to no outside search, and to no hosted model."""
    follows: str = ""
    """The id of the case that it follows up."""
    earlier: tuple[Exchange, ...] = ()
    """That case and those before it, oldest first."""
    simulate: bool = False
    """A simulation is to start from the answer."""
    rounds: int | None = None
    seed_text: str = ""
    """These two are for that simulation."""


class QuestionAsked(OfCase, Event):
    """The person asked something. A repeat of its id changes nothing."""

    retention = Retention.FEEDBACK

    inquiry: Inquiry


class BriefTopic(Model):
    """A card's "Yes, prepare"."""

    card_id: str
    title: str
    query: str
    about: tuple[str, ...] = ()
    """The meeting's `series:ID`, and a `person:` for each guest's address and name."""
    held: tuple[Evidence, ...] = ()
    """What came with the card."""
    public: bool = False
    """Its query may go outside as a typed question would. Otherwise all of it is private."""
    local_only: bool = False
    report_to: str = ""
    """The paired channel where the answer is likely to have come from."""


class BriefRequested(OfCase, Event):
    """The person accepted a card that offered to prepare."""

    retention = Retention.FEEDBACK

    brief: BriefTopic


class CaseOpened(OfCase, Event):
    """The analyst took it on, under the settings of that moment."""

    retention = Retention.FEEDBACK

    inquiry: Inquiry
    brief: BriefTopic | None = None
    chain: tuple[str, ...] = ()
    """The models that may be asked."""
    outside: tuple[str, ...] = ()
    """The outside services that may be told of the question."""


class CaseRefused(OfCase, Event):
    """Too many are open."""

    retention = Retention.FEEDBACK

    inquiry: Inquiry
    reason: str


class StepResult(OfCase):
    milliseconds: int = 0
    attempts: tuple[ModelAttempt, ...] = ()
    prompt_version: str = ""
    failures: tuple[FailedSource, ...] = ()
    """A step that fails still ends, with less to show."""


class CaseRouted(StepResult, Event):
    """The switchboard's step."""

    retention = Retention.FEEDBACK

    route: Route


class EvidenceGathered(StepResult, Event):
    """The research step."""

    retention = Retention.FEEDBACK

    focus: str = ""
    """The question as it would stand alone, which a follow-up does not."""
    queries: tuple[str, ...] = ()
    """What was sent to outside searches."""
    evidence: tuple[Evidence, ...] = ()
    undated: int = 0
    """How many sources were left out of a dated question, for having no date."""
    entities: tuple[Entity, ...] = ()
    notices: tuple[str, ...] = ()


class PlanMade(StepResult, Event):
    """The planner's step."""

    retention = Retention.FEEDBACK

    plan: Plan


class CheckedClaim(Model):
    text: str
    evidence: int
    """Its source's place in the case's evidence, from 0. So are the next two."""
    supported_by: tuple[int, ...] = ()
    contradicted_by: tuple[int, ...] = ()
    """Only other sources count."""


class EvidenceVerified(StepResult, Event):
    """The verifier's step."""

    retention = Retention.FEEDBACK

    claims: tuple[CheckedClaim, ...] = ()
    flags: tuple[Flag, ...] = ()
    credibility: dict[str, float] = Field(default_factory=dict)
    """By publisher."""


class AnswerDrafted(StepResult, Event):
    """The synthesizer's step. Nothing in it has been checked."""

    retention = Retention.FEEDBACK

    sentences: tuple[DraftSentence, ...] = ()
    model: str = ""
    """None if no model wrote it."""


class CitationsChecked(StepResult, Event):
    """The last step, in every mode."""

    retention = Retention.FEEDBACK

    answer: CitedAnswer
    verdicts: tuple[SiteVerdict, ...] = ()


STEP_OF: dict[type[Event], Step] = {
    CaseRouted: "switchboard",
    EvidenceGathered: "research",
    PlanMade: "planner",
    EvidenceVerified: "verifier",
    AnswerDrafted: "synthesizer",
    CitationsChecked: "citations",
}


class StepDiscarded(OfCase, Event):
    """A result came twice, or after its case was deleted."""

    retention = Retention.FEEDBACK

    result_id: str


class CaseAnswered(OfCase, Event):
    """The case is closed."""

    retention = Retention.FEEDBACK

    route: Route
    answer: CitedAnswer | None = None
    """Absent if an agent before the synthesizer was run alone."""


class CaseRated(OfCase, Event):
    """What the person thought of the answer. A later rating replaces it."""

    retention = Retention.FEEDBACK

    rating: int
    """From 1 to 5."""
    comment: str = ""


class CaseEdited(OfCase, Event):
    """The person rewrote the summary. Their words carry no citation."""

    retention = Retention.FEEDBACK

    text: str
    original: str = ""
    """The summary that it corrects, if taste is to be learned from the difference."""
    local_only: bool = False


class CaseDeleted(Event):
    """Its other events are erased from the log, and then this one."""

    retention = Retention.FOREVER

    case_id: str
    was_brief: bool = False
    """Its card goes with it."""

    @property
    def deletes(self) -> tuple[str, ...]:
        return (f"case:{self.case_id}",)
