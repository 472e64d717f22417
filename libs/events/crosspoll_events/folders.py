"""Folders that the knowledge store is kept in step with."""
