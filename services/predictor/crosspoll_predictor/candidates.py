"""What a prediction rule is, and what it returns."""

from collections.abc import Callable, Iterable
from importlib.metadata import entry_points

from pydantic import AwareDatetime, Field, field_validator

from crosspoll_common.errors import Problem
from crosspoll_events.frames import ContextFrame
from crosspoll_events.model import Model
from crosspoll_events.predictions import RULE_ENTRY_POINTS, Action, Category, Urgency
from crosspoll_events.settings import Settings

PLUGIN = "plugin"
"""Stands for the rule in a prediction that was proposed over the API."""
TWIN = "twin"
"""The same, for a model's prediction and for a notice about the model."""
ROUTINE = "routine"


class Candidate(Model):
    """Something that is true in a frame, and when it is worth saying."""

    key: str
    """Names the occurrence within its rule. Each is said once."""
    topic: str
    not_before: AwareDatetime
    expires_at: AwareDatetime
    title: str
    text: str
    reasoning: str
    based_on: tuple[str, ...] = ()
    url: str = ""
    action: Action | None = None
    urgency: Urgency = "soon"
    category: Category = "info"
    probability: float | None = Field(default=None, ge=0, le=1)
    """How often a guess like this comes true. Leave it out for a fact."""
    pattern_ids: tuple[str, ...] = ()
    """The routines that it rests on. They then get no card of their own."""
    time_critical: bool = False
    may_wake: bool = False
    merge_key: str = ""
    keeps_current: bool = False
    """Update the card on the person's devices if its wording changes."""
    local_only: bool = False
    """The predictor sets this if the rule would say otherwise without the local-only sources."""

    @field_validator("action")
    @classmethod
    def _can_be_logged(cls, action: Action | None) -> Action | None:
        """Fail here, inside the rule. Later, it would hold up all of the person's cards."""
        if action:
            action.model_dump_json()
        return action


Rule = Callable[[ContextFrame, Settings], Iterable[Candidate]]
"""Pure. It returns all that holds in the frame, due yet or not; what it drops is withdrawn."""


def installed_rules() -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    for entry in sorted(entry_points(group=RULE_ENTRY_POINTS), key=lambda entry: entry.name):
        if entry.name in (*rules, PLUGIN, TWIN):
            raise Problem(
                f"The rule name {entry.name} is taken. Rename or uninstall the package "
                "whose entry point repeats it."
            )
        try:
            rules[entry.name] = entry.load()
        except Exception as error:
            raise Problem(
                f"The rule {entry.name} ({entry.value}) cannot be loaded: {error!r}. "
                "Repair or uninstall the package that provides it."
            ) from error
    return rules
