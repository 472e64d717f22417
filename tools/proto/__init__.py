"""Writes `proto/` from the pydantic events, and guards it against breaking changes."""
