"""A person's routines, learned from what they do. Nothing here does I/O or reads a clock."""

from crosspoll_predictor.routines.journal import action_key
from crosspoll_predictor.routines.model import Chance, Routines, relearn

__all__ = ["Chance", "Routines", "action_key", "relearn"]
