"""Where a person is, and the places that they go to. No I/O and no clock."""

from crosspoll_collector.whereabouts.places import KnownPlace
from crosspoll_collector.whereabouts.state import Whereabouts

__all__ = ["KnownPlace", "Whereabouts"]
