"""Timings, each beside its peer or floor. `make bench` runs them."""
