"""Every event type. Importing the package registers them all in `EVENT_TYPES`."""

from crosspoll_events import (
    accounts,
    actions,
    activities,
    cards,
    channels,
    feedback,
    frames,
    places,
    predictions,
    routines,
    runtime,
    sources,
    spending,
    twin,
    verdicts,
)
from crosspoll_events.envelope import EVENT_TYPES, Envelope, Event, Retention, decode, encode

__all__ = [
    "EVENT_TYPES",
    "Envelope",
    "Event",
    "Retention",
    "accounts",
    "actions",
    "activities",
    "cards",
    "channels",
    "decode",
    "encode",
    "feedback",
    "frames",
    "places",
    "predictions",
    "routines",
    "runtime",
    "sources",
    "spending",
    "twin",
    "verdicts",
]
