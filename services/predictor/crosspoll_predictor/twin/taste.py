"""How the person likes to be written to, as the preferences service has learned it."""

from pydantic import BaseModel

from crosspoll_events.envelope import Envelope, Event

EVENTS: tuple[type[Event], ...] = ()


class Taste(BaseModel):
    def evolve(self, event: Envelope) -> None:
        pass
