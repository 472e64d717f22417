"""Simulations of what may follow from a case."""
