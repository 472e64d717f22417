"""How far a plugin, or crosspoll itself, may go unasked with one kind of decision."""

from typing import Literal, get_args

from crosspoll_events.envelope import Event, Retention

Level = Literal["ask", "suggest", "notify", "silent"]
"""`notify` is to act and then tell; `silent`, only to act."""
LEVELS: tuple[Level, ...] = get_args(Level)
ACTING: tuple[Level, ...] = ("notify", "silent")


class AutonomyGranted(Event):
    """The person set a level themselves. `ask` takes back what was granted or earned."""

    retention = Retention.FOREVER

    plugin: str
    kind: str
    level: Level


class AutonomyChanged(Event):
    """The level that now holds, under the person's cap."""

    retention = Retention.PATTERNS

    plugin: str
    kind: str
    level: Level
    reason: str


class AutonomyAsked(Event):
    """A plugin has come to a decision, and asks how far it may go."""

    retention = Retention.PATTERNS

    decision_id: str
    plugin: str
    kind: str


class AutonomyDecided(Event):
    """What the plugin was told."""

    retention = Retention.PATTERNS

    decision_id: str
    plugin: str
    kind: str
    level: Level
    reason: str


class ActionJudged(Event):
    """The person's answer to a card spoke for or against running one of our own commands."""

    retention = Retention.PATTERNS

    card_id: str
    """That of the card whose action it is."""
    command: str
    approving: bool
