"""Fits the routine model's priors on simulated people: `python -m tools.routines`."""
