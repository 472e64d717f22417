"""The person's own trained twin, which is asked ahead of their other models."""

from pydantic import BaseModel

from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.settings import Settings

EVENTS: tuple[type[Event], ...] = ()


class Refined(BaseModel):
    def evolve(self, event: Envelope) -> None:
        pass

    def chain(self, settings: Settings) -> tuple[str, ...]:
        return settings.prediction.model
