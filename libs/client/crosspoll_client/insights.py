from typing import Literal

from crosspoll_events.model import Model


class Insight(Model):
    """Something that was learned, and is in force."""

    kind: Literal["store", "topic", "trust", "route", "provider", "pattern", "skill", "prompt"]
    text: str
    """What it is, and what it does to an answer."""
    undo: str = ""
    """The command that takes it back."""
