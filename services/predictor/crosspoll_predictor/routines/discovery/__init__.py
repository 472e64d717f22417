"""Finding the habits in a history: those that chance does not explain, and each of them once."""

from crosspoll_predictor.routines.discovery.choosing import discover

__all__ = ["discover"]
