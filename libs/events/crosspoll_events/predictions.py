"""Things worth saying, before any rail has judged them."""

import json
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import AwareDatetime, Field

from crosspoll_events.embeddings import Embedding
from crosspoll_events.envelope import Event, Firing, Retention, derived_id
from crosspoll_events.model import Model

Urgency = Literal["immediate", "soon", "whenever"]
Category = Literal["task", "info", "reminder", "suggestion", "preparation"]

RULE_ENTRY_POINTS = "crosspoll.rules"
AWAITED_FOR = timedelta(minutes=10)
BRIEF, MEETING_NOTE, LAST_NOTE = "brief", "meeting_note", "last_note"
"""The rules of the cards that bring a brief, offer to keep a note, and quote one."""
DEMO_MARK = "[Demo]"
"""In the title of each meeting and task of the invented day."""


class Action(Model):
    type: Literal["notify", "prepare", "execute", "suggest"] = "notify"
    payload: dict[str, Any] = Field(default_factory=dict)

    def call(self) -> tuple[str, dict[str, Any]] | None:
        """The command that accepting it runs, and its arguments."""
        if self.type == "prepare":
            return "prepare", self.payload
        if self.type == "execute":
            arguments = self.payload.get("args", {})
            named = arguments if isinstance(arguments, dict) else {"args": arguments}
            return str(self.payload.get("command", "")), named
        return None

    def in_words(self) -> str:
        """What would really run, since whoever wrote the card's text may have said otherwise."""
        if self.type != "execute" or not (call := self.call()):
            return ""
        # The short arguments first, so that a long one cannot push them out of sight.
        pairs = (
            f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call[1].items()
        )
        words = "".join(filter(str.isprintable, " ".join([call[0], *sorted(pairs, key=len)])))
        return (
            words if len(words) <= 300 else f"{words[:260]}… ({len(words) - 260} more characters)"
        )


class ScoreTerms(Model):
    """The five terms of the confidence score. One that nothing is known about is absent."""

    pattern_confidence: float | None = None
    model_confidence: float | None = None
    temporal_relevance: float | None = None
    historical_accuracy: float | None = None
    freshness_bonus: float | None = None


class Cost(Model):
    input_tokens: int = 0
    output_tokens: int = 0
    micro_usd: int = 0


class Provenance(Model):
    pattern_ids: tuple[str, ...] = ()
    model_id: str = ""
    generation_time_ms: int = 0
    prompt_version: str = ""
    inference_id: str = ""
    """The `inference_requested` event, which holds the prompt."""
    proposer: str = ""
    """The plugin, if one proposed it with a token of its own."""


class Prediction(Model):
    id: str
    context_frame_id: str = ""
    timestamp: AwareDatetime
    expires_at: AwareDatetime
    """When it stops being useful."""
    planned_for: AwareDatetime | None = None
    """For a time-critical card that was known of beforehand, when it was meant to be sent."""
    time_slot: int = 0
    """How many steps later, or earlier, than usual it comes, after a `bad_timing`."""
    not_before: AwareDatetime | None = None
    """The rails hold it until then."""
    title: str
    prediction: str
    url: str = ""
    action: Action = Action()
    reasoning: str = ""
    based_on: tuple[str, ...] = ()
    confidence: float
    score: float | None = None
    """What its confidence would be if the person had never answered a card."""
    terms: ScoreTerms = ScoreTerms()
    urgency: Urgency
    category: Category
    rule: str
    occurrence_key: str
    """This very thing, such as today's stand-up. Once dismissed, it never returns."""
    topic_key: str
    """What it is about, such as the stand-up series. Mutes and cool-downs apply to it."""
    certain: bool = False
    """A fact from a calendar or a deadline, not a guess."""
    time_critical: bool = False
    may_wake: bool = False
    """It may override quiet hours."""
    requested: bool = False
    """The person asked for this very card, so no limit holds or counts it unless it is late."""
    channel: str = ""
    """Where it must go, if not by the usual route."""
    merge_key: str = ""
    """Predictions with the same one, waiting at the same time, become one card."""
    embedding: Embedding | None = None
    """Of a model's own words."""
    cost: Cost = Cost()
    metadata: Provenance = Provenance()
    button: str = ""
    """What the button for `accept` says, if not the usual. Only the router's own cards set it."""
    local_only: bool = False
    """It draws on what hosted models may not see, and so does any brief or note that follows."""

    def is_awaited(self, now: datetime) -> bool:
        """It was asked for at its `timestamp`, not for whenever a sleeping host wakes."""
        return self.requested and now < self.timestamp + AWAITED_FOR

    @property
    def kind(self) -> str:
        """Who made it, and its category. Suggestions of a kind tend to fare alike."""
        return "/".join(filter(None, (self.rule, self.metadata.proposer, self.category)))

    @property
    def takes_note(self) -> bool:
        """The text of an answer is a note to keep, not a better wording."""
        return self.rule == MEETING_NOTE

    @property
    def case_id(self) -> str:
        """That of the case, if it is a brief."""
        return str(self.action.payload.get("caseId", "")) if self.rule == BRIEF else ""

    @property
    def accept_label(self) -> str:
        if self.takes_note:
            return "Keep note"
        usual = {"notify": "Got it", "prepare": "Yes, prepare", "execute": "Yes, do it"}
        return self.button or usual.get(self.action.type, "Yes")

    @property
    def runs(self) -> str:
        return "" if self.button else self.action.in_words()


class PredictionProposed(Event):
    """A plugin asks for a card. It is scored and judged like any other suggestion."""

    retention = Retention.PREDICTIONS

    key: str
    text: str
    title: str = ""
    url: str = ""
    topic: str = ""
    urgency: Urgency
    category: Category = "suggestion"
    action: Action = Action()
    confidence: float
    expires_at: AwareDatetime
    proposer: str = ""
    """The plugin whose token it came with. Its keys and topics are its own."""


def proposal_id(user: str, key: str, proposer: str = "") -> str:
    """The id of the prediction that a proposal becomes."""
    return derived_id("proposal", user, key, *([proposer] if proposer else ()))


class FrameCameDue(Firing):
    """The predictor has something to say about now, and wants a fresh frame to say it from."""

    retention = Retention.CONTEXT


class PredictionsMade(Event):
    """All that one frame gave rise to, together, so that they can be ranked and merged."""

    retention = Retention.PREDICTIONS

    predictions: tuple[Prediction, ...]


class PredictionRevised(Event):
    """A detail changed, such as the room."""

    retention = Retention.PREDICTIONS

    prediction: Prediction


class PredictionWithdrawn(Event):
    """It is no longer true."""

    retention = Retention.PREDICTIONS

    prediction_id: str
    occurrence_key: str
    expires_at: AwareDatetime


class RuleFailed(Event):
    """A rule raised an error, so it says nothing about this frame. The others still do."""

    retention = Retention.CONTEXT

    rule: str
    error: str


class PlanChanged(Event):
    """When the predictor next has something to say."""

    retention = Retention.CONTEXT

    next_at: AwareDatetime | None = None
    time_critical_at: tuple[AwareDatetime, ...] = ()
    """When time-critical cards will come, so that others can be kept out of their way."""
    forgotten: tuple[str, ...] = ()
    """Occurrences that were said and are now over."""
