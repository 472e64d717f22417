"""Decides what is worth saying, from each frame. A plugin's rule needs only these two names."""

from crosspoll_predictor.candidates import Candidate, Rule

__all__ = ["Candidate", "Rule"]
