"""What a case comes to, and the work that leads there."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.evidence import EvidenceKind, FailedSource
from crosspoll_events.model import Model
from crosspoll_events.packs import GENERAL, Flag

Mode = Literal["solo", "standard", "deep"]
Support = Literal["supported", "contradicted", "unsupported"]


class Route(Model):
    task_family: Literal["normal", "simulation"] = "normal"
    domain_pack: str = GENERAL
    complexity: Literal["simple", "medium", "complex"]
    execution_mode: Mode
    reasons: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    """The ids of those that had a say."""
    preferred_sites: tuple[str, ...] = ()
    """Research reads them first, and ranks them a little higher."""


class Plan(Model):
    """Suggestions, not findings: they carry no citation."""

    actions: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()
    simulation_recommended: bool = False


class DraftSentence(Model):
    text: str
    evidence: int
    """Its source's place in the case's evidence, from 0."""
    quote: str


class CitedSource(Model):
    title: str
    url: str
    quote: str
    """Word for word, from the source."""
    kind: EvidenceKind
    publisher: str = ""
    published_at: AwareDatetime | None = None


class Statement(Model):
    """A sentence of the answer."""

    text: str
    source: int
    """Its number among the answer's sources, from 1."""
    support: float
    """How surely the source says so. It is 1 for the source's own words."""


class RemovedSentence(Model):
    text: str
    reason: str


class Contradiction(Model):
    first: CitedSource
    second: CitedSource


class CitedAnswer(Model):
    summary: str
    confidence: float
    """From the evidence. No model is asked for it."""
    uncertainty_factors: tuple[str, ...] = ()
    sources: tuple[CitedSource, ...] = ()
    simulation_recommended: bool = False
    method: Literal["model", "extraction", "none"]
    """`none`: nothing that was found answers it."""
    model: str = ""
    statements: tuple[Statement, ...] = ()
    removed: tuple[RemovedSentence, ...] = ()
    """What a model wrote and its source did not bear out."""
    contradictions: tuple[Contradiction, ...] = ()
    flags: tuple[Flag, ...] = ()
    failed_sources: tuple[FailedSource, ...] = ()
    plan: Plan | None = None
    notices: tuple[str, ...] = ()
    local_only: bool = False
    """It draws on something that hosted models may not see."""
