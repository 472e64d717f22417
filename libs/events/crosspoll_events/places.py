"""What a person says about their places."""

from pydantic import Field

from crosspoll_events.envelope import Event, Retention
from crosspoll_events.observations import GeoPoint, Visit


class VisitsImported(Event):
    """Past stays, from which places and arrivals are learned."""

    retention = Retention.CONTEXT

    source_id: str
    visits: tuple[Visit, ...]


class PlaceNamed(Event):
    """The person named a place that was discovered, or added one by its coordinates."""

    retention = Retention.PATTERNS

    label: str
    was: str = ""
    """The label that it had, if it was known."""
    point: GeoPoint | None = None
    radius_m: float | None = None


class PlaceForgotten(Event):
    """The person removed a place."""

    retention = Retention.PATTERNS

    label: str


class PlacesRenamed(Event):
    """Routines that were learned under a former label go on under the present one."""

    retention = Retention.PATTERNS

    labels: dict[str, str] = Field(default_factory=dict)
    """Every former label that is remembered, with the present one."""
