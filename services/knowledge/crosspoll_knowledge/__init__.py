"""Runs the local models, so that one process holds torch."""
