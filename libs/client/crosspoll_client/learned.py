"""What the API shows of routines, places and the model."""

from typing import Self

from pydantic import AwareDatetime, Field, model_validator

from crosspoll_client.fields import Label, Request
from crosspoll_client.observations import Latitude, Longitude
from crosspoll_events.model import Model
from crosspoll_events.observations import GeoPoint
from crosspoll_events.routines import Pattern
from crosspoll_events.spending import ModelAttempt


class Routine(Pattern):
    paused: bool


class Routines(Model):
    routines: tuple[Routine, ...] = ()
    learning: bool = False
    """Imported history is still being learned."""


class KnownPlace(Model):
    label: str
    point: GeoPoint | None = None
    radius_m: float
    visits: int
    last_visit: AwareDatetime | None = None
    named: bool
    """By the person or their phone, and not by a guess."""


class PlaceNaming(Request):
    label: Label
    was: Label | None = None
    """The present label of a known place. Leave it out to add one by its coordinates."""
    lat: Latitude | None = None
    lng: Longitude | None = None
    radius_m: float | None = Field(default=None, ge=20, le=5_000)

    @model_validator(mode="after")
    def _says_which(self) -> Self:
        if (self.lat is None) != (self.lng is None) or (self.lat is None and not self.was):
            raise ValueError("Give the label that it has, or lat and lng")
        return self


class Spend(Model):
    spent_usd: float
    budget_usd: float


class Inference(Model):
    time: AwareDatetime
    attempts: tuple[ModelAttempt, ...]
    problem: str
    embedding_problem: str


class ModelStatus(Model):
    chain: tuple[str, ...]
    today: Spend
    month: Spend
    deployment: Spend | None = None
    """This month's, of all users together. Only an operator is told."""
    stopped_until: AwareDatetime | None = None
    calls_in_a_day: int
    last_call: Inference | None = None
