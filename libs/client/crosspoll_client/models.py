"""The bodies of the HTTP API."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, AwareDatetime, Field, model_validator

from crosspoll_client.fields import Key, Label, Line, Link, Name, Request, Text
from crosspoll_events.cards import Answer, Delivery, Outcome, RejectionReason
from crosspoll_events.feedback import Evidence
from crosspoll_events.frames import ContextFrame
from crosspoll_events.model import Model
from crosspoll_events.predictions import Action, Category, Provenance, ScoreTerms, Urgency
from crosspoll_events.verdicts import Check

MAX_UPLOAD_BYTES = 32 * 2**20
MAX_PAYLOAD_BYTES = 16_384
MAX_PAYLOAD_DEPTH = 16


def _storable(action: Action) -> Action:
    level: list[Any] = [action.payload]
    for _ in range(MAX_PAYLOAD_DEPTH + 1):
        if any(isinstance(value, str) and "\0" in value for value in level):
            raise ValueError("its payload holds a NUL character")
        level = [
            inner
            for value in level
            if isinstance(value, dict | list)
            for inner in ([*value, *value.values()] if isinstance(value, dict) else value)
        ]
    if level:
        raise ValueError(f"its payload is nested more than {MAX_PAYLOAD_DEPTH} deep")
    if (
        len(json.dumps(action.payload, allow_nan=False, ensure_ascii=False).encode())
        > MAX_PAYLOAD_BYTES
    ):
        raise ValueError(f"its payload is over {MAX_PAYLOAD_BYTES} bytes")
    return action


Status = Literal["pending", "delivered", "accepted", "rejected", "expired", "auto_executed"]


class Proposal(Request):
    key: Key
    """Proposing the same key again changes nothing."""
    text: Text
    urgency: Urgency = "soon"
    expires_at: AwareDatetime | None = None
    """An hour from now if left out, and a week from now at the latest."""
    action: Annotated[Action, AfterValidator(_storable)] = Action()
    title: Line = ""
    url: Link = ""
    topic: Key | None = None
    """What proposals share when rejecting one should cool the others. The key, if left out."""
    category: Category = "suggestion"
    confidence: float = Field(default=0.8, ge=0, le=1)


class Proposed(Model):
    id: str


class Reply(Request):
    answer: Answer
    reason: RejectionReason | None = None
    text: Text | None = None
    minutes: int | None = Field(default=None, ge=1, le=10_080)

    @model_validator(mode="after")
    def _fits_the_answer(self) -> Self:
        if self.reason and self.answer != "dismiss":
            raise ValueError("A reason goes with dismiss")
        if self.minutes and self.answer != "later":
            raise ValueError("Minutes go with later")
        if self.answer == "edit" and not self.text:
            raise ValueError("With edit, give the text that you would have wanted")
        if self.text and self.answer not in ("edit", "accept"):
            raise ValueError("A text goes with edit, or with accept if it is a note")
        return self


class Sighting(Request):
    asked_why: bool = False


class Receipt(Request):
    device: Name
    channel: Name | None = None
    """The channel that the device listens on, if only one."""
    sequence: int = Field(ge=1, lt=2**63)
    unattended: bool = False
    """Nobody may be looking at it, so the card goes on to the next channel."""


class DeviceZone(Request):
    timezone: Annotated[str, Field(max_length=100)]


class NewSource(Request):
    url: Annotated[str, Field(max_length=4_000)] | None = None
    path: Annotated[str, Field(max_length=4_000, pattern=r"^/[^\x00]*$")] | None = None
    """A file on the server. Only a local stack's operator may give one."""
    connector: Name | None = None
    options: dict[Name, Annotated[str, Field(max_length=4_000)]] = Field(default_factory=dict)
    """The connector's. They are encrypted before they are logged."""
    key: Annotated[str, Field(max_length=4_000)] = ""
    """A connector's source replaces an earlier one with the same key."""
    local_only: bool = False
    """Keep it from hosted models."""

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if sum(given is not None for given in (self.url, self.path, self.connector)) != 1:
            raise ValueError("Give one of a url, a path and a connector")
        return self


class NewPushSource(Request):
    name: Label
    local_only: bool = False


class Sharing(Request):
    local_only: bool


class SettingsEdit(Request):
    values: dict[str, str | bool | int | float | list[str]] = Field(default_factory=dict)
    reset: tuple[str, ...] = ()
    """Keys that go back to the operator's defaults."""


class NewUser(Request):
    name: Name
    operator: bool = False


class Credentials(Model):
    user: str
    token: str
    expires_at: AwareDatetime | None = None
    """Never later than the token that asked for it, so it may be sooner than was asked."""


class Identity(Model):
    user: str
    operator: bool
    timezone: str
    may_add_paths: bool


class UserSettings(Model):
    values: dict[str, Any]
    chosen: tuple[str, ...]
    """The keys that the user has set."""


class Source(Model):
    id: str
    label: str
    title: str
    via: str
    connector: str
    kind: str
    local_only: bool
    events: int
    tasks: int
    reviews: int
    messages: int
    warnings: tuple[str, ...]
    checked_at: AwareDatetime
    problem: str | None


class PushSource(Model):
    source: Source
    token: str
    """It can push to this source, and do nothing else. It is shown this once."""
    expires_at: AwareDatetime | None = None
    """When the token that asked for it does."""


class Mute(Model):
    topic_key: str
    title: str
    since: AwareDatetime


class CardCost(Model):
    input_tokens: int
    output_tokens: int
    estimated_cost_usd: float


class ActionResult(Model):
    outcome: Literal["running", "done", "failed", "unknown"]
    report: str = ""


class Card(Model):
    """A prediction, and what has become of it."""

    id: str
    context_frame_id: str
    timestamp: AwareDatetime
    prediction: str
    action: Action
    reasoning: str
    confidence: float
    urgency: Urgency
    category: Category
    status: Status
    delivered_at: AwareDatetime | None
    responded_at: AwareDatetime | None
    cost: CardCost
    metadata: Provenance
    title: str
    url: str
    expires_at: AwareDatetime
    rule: str
    topic_key: str
    based_on: tuple[str, ...]
    tier: str | None
    channels: tuple[str, ...]
    accept_label: str
    runs: str
    """What accepting it would run, in words. Empty if nothing."""
    result: ActionResult | None
    received_at: AwareDatetime | None
    """When a device or a push service took it. A delivered card without one reached nobody."""
    push_problem: str | None
    """Why a push service last did not take it."""
    wanted_at: AwareDatetime | None
    seen_at: AwareDatetime | None
    snoozed_until: AwareDatetime | None
    reason: str | None
    """The rail that holds it back, or `missed` or `withdrawn`."""
    explanation: str | None
    takes_note: bool = False
    """The text of an accept or an edit is kept as a note."""
    case_id: str = ""
    """If it is a brief, the case that has all of it."""


class Verdict(Model):
    time: AwareDatetime
    attempt: int
    verdict: Literal["approved", "held", "suppressed"]
    reason: str | None
    checks: tuple[Check, ...]


class Feedback(Model):
    prediction_id: str
    timestamp: AwareDatetime
    outcome: Outcome
    evidence: Evidence
    rejection_reason: RejectionReason | None
    modification: str | None
    response_time_ms: int | None
    interaction_depth: int


class Explanation(Model):
    """The chain from what was observed to what the person said."""

    card: Card
    correlation_id: str
    frame: ContextFrame | None
    """With the observations it rests on. Absent once it has expired."""
    certain: bool
    terms: ScoreTerms
    score: float | None
    """What the confidence would be if the person had never answered a card."""
    verdicts: tuple[Verdict, ...]
    feedback: tuple[Feedback, ...]


class Arrival(Delivery):
    sequence: int
    """Send it back in a receipt, so that the device is not given this again."""
