"""Reads the sources, and builds the context frame from what they hold."""
