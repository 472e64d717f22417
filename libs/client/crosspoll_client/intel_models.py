"""The bodies of the routes under /v1/intel."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, AwareDatetime, BeforeValidator, Field, model_validator

from crosspoll_client.fields import Label, Line, Request
from crosspoll_client.learned import Spend
from crosspoll_events.autonomy import Level
from crosspoll_events.model import Model
from crosspoll_events.preferences import ANY, HookName, HookOutcome

MOST_HOOKS_AT_ONCE = 500
LONGEST_OUTPUT = 50_000
LONGEST_DETAIL = 200


def _folded(word: object) -> object:
    return word.strip().lower().replace("-", "_") if isinstance(word, str) else word


def _name(text: str) -> str:
    if text == ANY or len(text) > 80:
        raise ValueError(f"give a name of up to 80 characters, and not {ANY}")
    return text.lower()


def _output(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def _null_as_blank(text: object) -> object:
    return "" if text is None else text


def _cut_short(text: object) -> object:
    """An error is often a whole traceback, which is no reason to refuse the hooks around it."""
    return " ".join(text.split())[:LONGEST_DETAIL] if isinstance(text, str) else text


def _plausible(time: datetime) -> datetime:
    if not 1970 <= time.year <= 2200:
        raise ValueError("it is not between 1970 and 2200")
    return time.astimezone(UTC)


AnyCase = Annotated[Label, AfterValidator(_name)]
Output = Annotated[str, Field(max_length=LONGEST_OUTPUT), AfterValidator(_output)]
Remark = Annotated[Line, BeforeValidator(_null_as_blank)]


class HookReport(Request):
    event: Annotated[HookName, BeforeValidator(_folded)]
    plugin: AnyCase
    command: AnyCase
    time: Annotated[AwareDatetime, AfterValidator(_plausible)]
    """When it happened. Two reports that are alike in this and all else are one."""
    outcome: Annotated[HookOutcome, BeforeValidator(_folded)] | None = None
    """success, failure or degraded; at a `decision_point`, accepted or rejected."""
    original: Output | None = None
    edited: Output | None = None
    """If the two are the same, the person kept the output as it was."""
    kind: AnyCase | None = None
    """Of a decision. The command, if left out."""
    detail: Annotated[Remark, BeforeValidator(_cut_short)] = ""
    """Such as the tool that was called, or the error. Its first 200 characters are kept."""
    company: Remark = ""
    contact: Remark = ""
    local_only: bool = False
    """Keep a correction, and what is learned from it, from hosted models and other plugins."""

    @model_validator(mode="after")
    def _fits_the_event(self) -> Self:
        if self.event == "correction" and (not self.original or self.edited is None):
            raise ValueError("A correction needs original and edited")
        if self.event == "post_command" and self.outcome not in ("success", "failure", "degraded"):
            raise ValueError("A post_command needs an outcome: success, failure or degraded")
        return self


class Observed(Model):
    new: int
    known: int


class GuidanceWanted(Request):
    plugin: AnyCase
    command: AnyCase
    about: Annotated[str, Field(max_length=10_000)] = ""
    """Any text in which a company or a contact may come up."""


class Memory(Model):
    """A preference that has been promoted: it is recalled in any plugin."""

    id: str
    category: Literal["preference", "workflow"]
    company: str
    contact: str
    content: str
    confidence: int
    """From 0 to 100."""


class Guidance(Model):
    instructions: tuple[str, ...] = ()
    """To put in the command's prompt."""
    notices: tuple[str, ...] = ()
    """To show to the person, one for each."""
    memories: tuple[Memory, ...] = ()
    """Those of the companies and contacts that came up."""


class PatternReview(Request):
    approved: bool
    everywhere: bool = False
    """Apply a taste to every plugin, and to crosspoll's own cards."""


class DecisionWanted(Request):
    plugin: AnyCase
    kind: AnyCase


class Grant(DecisionWanted):
    level: Level


class Decision(Model):
    """The level that was given, the person's answer, or both."""

    id: str
    time: AwareDatetime
    plugin: str
    kind: str
    level: Level | None = None
    answer: Literal["accepted", "rejected"] | None = None
    reason: str


class Autonomy(Model):
    plugin: str
    kind: str
    level: Level
    reason: str
    granted: Level | None = None
    confidence: float
    confirmations: int
    rejections: int


class IntelStatus(Model):
    hooks: dict[str, int]
    """How many are kept, by event."""
    patterns: dict[str, int]
    """By status."""
    autonomy: tuple[Autonomy, ...]
    cap: Level
    distills_with: tuple[str, ...]
    """The models that corrections are shown to."""
    spend: Spend
    """Today's, on learning."""
    problem: str = ""
    """Why the last distillation failed, if it did."""
