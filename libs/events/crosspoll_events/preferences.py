"""What plugins and cards show of a person's taste, and what is learned from it."""

from typing import Literal

from pydantic import AwareDatetime

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.model import Model
from crosspoll_events.spending import ModelAttempt

OWN = "crosspoll"
"""Stands where a plugin's name would, for our own cards, briefs and actions."""
ANY = "*"
"""Stands for every plugin, or for every command."""
_DISTILLATIONS = "distillations"

HookName = Literal[
    "pre_command", "post_command", "correction", "mcp_call", "decision_point", "error"
]
HookOutcome = Literal["success", "failure", "degraded", "accepted", "rejected"]
PreferenceType = Literal["taste", "workflow"]
PreferenceStatus = Literal["candidate", "active", "approved", "rejected"]
Trait = Literal["length", "layout", "emoji", "greeting", "sign_off", "term", "distilled"]


class Hook(Model):
    """Something that happened in a plugin."""

    id: str
    """A digest of the rest, so that a repeat is known."""
    event: HookName
    plugin: str
    command: str
    time: AwareDatetime
    outcome: HookOutcome | None = None
    """How a command or a call ended, or what the person said at a decision point."""
    original: str = ""
    edited: str = ""
    kind: str = ""
    """Of a decision."""
    detail: str = ""
    company: str = ""
    contact: str = ""
    local_only: bool = False


class HooksReported(Event):
    """A plugin said what happened in it."""

    retention = Retention.PATTERNS

    hooks: tuple[Hook, ...]

    @property
    def part_of(self) -> str:
        return f"report:{self.hooks[0].id}" if self.hooks else ""


class WorkflowStep(Model):
    plugin: str
    command: str


class Preference(Model):
    """A taste in how things are written, or a chain of commands."""

    id: str
    type: PreferenceType
    plugin: str
    command: str
    """Where it applies. For a chain, its first step."""
    company: str = ""
    contact: str = ""
    """With either, it applies wherever that one comes up, and only there."""
    description: str
    instruction: str
    """For a model's prompt."""
    trait: Trait | None = None
    value: str = ""
    """shorter or longer; bullets, prose or table; none or some; the term to use; or what a
    model distilled."""
    term: str = ""
    """The term to avoid, or the usual greeting or sign-off."""
    steps: tuple[WorkflowStep, ...] = ()
    status: PreferenceStatus = "candidate"
    confidence: float = 0
    observations: int = 0
    confirmations: int = 0
    rejections: int = 0
    """A chain's counts are those of its weakest link."""
    reviewed: bool = False
    """The person set its status, so no observation moves it."""
    replaced_by: str = ""
    """The id of a later, contrary one."""
    local_only: bool = False
    """It draws on something that hosted models may not see."""
    last_seen: AwareDatetime

    @property
    def in_force(self) -> bool:
        return self.status in ("active", "approved")

    @property
    def about(self) -> str:
        return self.contact or self.company

    @property
    def notice(self) -> str:
        return f'[Intel] Applying learned preference: "{self.description}"'


class PreferenceLearned(Event):
    """It came into force, or changed while in force."""

    retention = Retention.PATTERNS

    preference: Preference


class PreferenceRetired(Event):
    """It no longer applies."""

    retention = Retention.PATTERNS

    preference_id: str


class PreferenceReviewed(Event):
    """The person approved or rejected it."""

    retention = Retention.FOREVER

    preference_id: str
    approved: bool
    everywhere: bool = False
    """A taste is to apply to every plugin, and to our own cards."""


class PreferencesReset(Event):
    """The person had what was learned forgotten: one preference, one plugin's, or all."""

    retention = Retention.FOREVER

    preference_id: str = ""
    plugin: str = ""


class CorrectionsDropped(Event):
    """After a reset. Earlier reports that hold corrected texts are erased, and then this one."""

    retention = Retention.FOREVER

    reports: tuple[str, ...]
    """What each is `part_of`."""
    hook_ids: tuple[str, ...]
    """Of all the hooks in them."""

    @property
    def deletes(self) -> tuple[str, ...]:
        return (*self.reports, _DISTILLATIONS)


class DistillationRequested(Event):
    """A model is asked what some corrections have in common."""

    retention = Retention.CONTEXT

    hook_ids: tuple[str, ...]
    known_ids: tuple[str, ...]
    """The corrections and the tastes in the prompt, each in the order of its numbers there."""
    chain: tuple[str, ...]
    prompt_version: str
    instructions: str
    context: str
    local_only: bool

    @property
    def part_of(self) -> str:
        return _DISTILLATIONS


class Insight(Model):
    instruction: str
    hook_ids: tuple[str, ...]
    """The corrections that show it."""
    same_as: str = ""
    contradicts: str = ""
    """Each is the id of a known taste."""


class DistillationEnded(Event):
    """Every attempt, and what the last one found if it worked."""

    retention = Retention.PATTERNS

    request_id: str
    attempts: tuple[ModelAttempt, ...] = ()
    insights: tuple[Insight, ...] = ()
    problem: str = ""
    """Why no model answered, if none did."""
