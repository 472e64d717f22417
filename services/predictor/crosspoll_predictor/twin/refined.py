"""The person's own trained twin, which is asked ahead of their other models."""

from pydantic import BaseModel

from crosspoll_events.envelope import Envelope, Event
from crosspoll_events.settings import Settings
from crosspoll_events.training import Serving, twin_model

EVENTS: tuple[type[Event], ...] = Serving.EVENTS


class Refined(BaseModel):
    serving: Serving = Serving()

    def evolve(self, event: Envelope) -> None:
        if type(event.data) in EVENTS:
            self.serving = self.serving.after(event.data)

    def chain(self, settings: Settings) -> tuple[str, ...]:
        own = (twin_model(self.serving.served),) if self.serving.served else ()
        return (*own, *settings.prediction.model)
