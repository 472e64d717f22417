"""Every event type. Importing the package registers them all in `EVENT_TYPES`."""

from crosspoll_events import (
    accounts,
    cards,
    feedback,
    frames,
    predictions,
    runtime,
    sources,
    verdicts,
)
from crosspoll_events.envelope import EVENT_TYPES, Envelope, Event, Retention, decode, encode

__all__ = [
    "EVENT_TYPES",
    "Envelope",
    "Event",
    "Retention",
    "accounts",
    "cards",
    "decode",
    "encode",
    "feedback",
    "frames",
    "predictions",
    "runtime",
    "sources",
    "verdicts",
]
