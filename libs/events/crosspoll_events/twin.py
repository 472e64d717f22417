"""Asking a language model what the person needs now."""

from typing import Literal

from pydantic import AwareDatetime, Field

from crosspoll_events.embeddings import Embedding
from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model
from crosspoll_events.predictions import Category, Urgency
from crosspoll_events.spending import ModelAttempt

CHECK_SUBJECT = "crosspoll.lookups.check-models"


class Subject(Model):
    """Something in a prompt that a suggestion may be about."""

    topic_key: str
    based_on: str
    until: AwareDatetime | None = None
    """When it is too late to say anything about it."""
    pattern_id: str = ""
    probability: float | None = None
    """A pattern's own, if it is expected now."""


class InferenceRequested(Event):
    """Something meaningful changed, so the twin is asked."""

    retention = Retention.CONTEXT

    frame_id: str
    changes: tuple[str, ...]
    """Digests of what is new, each of which is reason for one call at most."""
    chain: tuple[str, ...]
    prompt_version: str
    instructions: str
    context: str
    shareable_context: str | None = None
    """What a hosted model is given instead, if some sources are local-only. Empty: nothing."""
    subjects: dict[str, Subject] = Field(default_factory=dict)
    """By the reference that each has in the contexts."""
    most: int
    """How many suggestions are wanted."""


class Suggestion(Model):
    text: str
    action_type: Literal["notify", "prepare", "suggest"]
    """A model cannot ask for anything to be executed."""
    action: str
    reasoning: str
    confidence: float
    urgency: Urgency
    category: Category
    about: str = ""
    embedding: Embedding | None = None


class InferenceEnded(Event):
    """Every attempt, and what the last one suggested if it worked."""

    retention = Retention.PREDICTIONS

    request_id: str
    attempts: tuple[ModelAttempt, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    discarded: tuple[str, ...] = ()
    """Why each of the other suggestions was not valid."""
    budget_returns_at: AwareDatetime | None = None
    """If a budget refused an attempt."""
    problem: str = ""
    """Why no model was asked, if none was."""
    rejections: dict[str, Embedding] = Field(default_factory=dict)
    """Of rejected cards that had none, by their predictions' ids."""
    embedding_problem: str = ""


class ModelsChecked(Event):
    """The person had their models checked, and one works. A twin that had stopped goes on."""

    retention = Retention.CONTEXT


class ModelsToCheck(Model):
    chain: tuple[str, ...]
    user: str = ""
    """Whose trained twin the chain may name."""


class ModelHealth(Model):
    model: str
    hosted: bool
    problem: str | None = None


class ModelsHealth(Model):
    models: tuple[ModelHealth, ...]
