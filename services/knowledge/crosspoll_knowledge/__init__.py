"""Holds and searches documents, and runs the local models, so that one process holds torch."""
