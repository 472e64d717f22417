"""One user as one service knows them: the rules' state, and the runtime's notes beside it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Generic, Literal

from pydantic import BaseModel, BeforeValidator, Field, PlainSerializer

from crosspoll_common.rules import Job, Rules, S
from crosspoll_events.envelope import Envelope

REMEMBERED_INPUTS = 64

Standing = Literal["active", "disabled", "erased"]

# A list in JSON. In memory, a look-up need not compare with each id.
OrderedIds = Annotated[dict[str, None], BeforeValidator(dict.fromkeys), PlainSerializer(list)]


class Seen(BaseModel):
    """Recognises an event that is in the log twice, in constant space.

    A service publishes its decisions in order, so one high-water mark for each service catches
    every repeat, however late. Inputs have no order, but are only repeated by a prompt retry.
    """

    decisions: dict[str, tuple[int, int]] = Field(default_factory=dict)
    inputs: OrderedIds = Field(default_factory=dict)

    def admit(self, event: Envelope) -> bool:
        """Note the event, and say whether it is new."""
        if place := event.decided_at:
            if place <= self.decisions.get(event.source, (0, 0)):
                return False
            self.decisions[event.source] = place
            return True
        inputs = self.inputs
        if event.id in inputs:
            return False
        inputs[event.id] = None
        if len(inputs) > REMEMBERED_INPUTS:
            del inputs[next(iter(inputs))]
        return True


class Parked(BaseModel):
    sequence: int
    event_type: str
    error: str
    since: datetime


@dataclass(slots=True)
class User(Generic[S]):
    id: str
    state: S
    seen: Seen = field(default_factory=Seen)
    parked: Parked | None = None
    standing: Standing = "active"
    position: int = 0
    """The sequence of the last event taken for them."""
    size: int = 0
    """Of the state as last stored, in characters."""

    @property
    def is_served(self) -> bool:
        """Timers and jobs are all that a service does unprompted, so without them it is still."""
        return self.standing == "active" and not self.parked

    def due(self, rules: Rules[S]) -> datetime | None:
        return rules.timer.due(self.state) if rules.timer and self.is_served else None

    def jobs(self, rules: Rules[S]) -> list[Job]:
        return list(rules.jobs(self.state)) if self.is_served else []
