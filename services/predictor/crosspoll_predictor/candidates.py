"""What a prediction rule is, and what it returns."""

from collections.abc import Callable, Iterable
from importlib.metadata import entry_points

from pydantic import AwareDatetime, Field

from crosspoll_common.errors import Problem
from crosspoll_events.frames import ContextFrame
from crosspoll_events.model import Model
from crosspoll_events.predictions import RULE_ENTRY_POINTS, Action, Category, Urgency
from crosspoll_events.settings import Settings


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
    time_critical: bool = False
    may_wake: bool = False
    merge_key: str = ""
    keeps_current: bool = False
    """Update the card on the person's devices if its wording changes."""


Rule = Callable[[ContextFrame, Settings], Iterable[Candidate]]
"""Pure. It returns all that holds in the frame, due yet or not; what it drops is withdrawn."""


def installed_rules() -> dict[str, Rule]:
    rules = {}
    for entry in sorted(entry_points(group=RULE_ENTRY_POINTS), key=lambda entry: entry.name):
        try:
            rules[entry.name] = entry.load()
        except Exception as error:
            raise Problem(
                f"The rule {entry.name} ({entry.value}) cannot be loaded: {error!r}. "
                "Repair or uninstall the package that provides it."
            ) from error
    return rules
