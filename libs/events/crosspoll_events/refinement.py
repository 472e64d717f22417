"""Preference data, and the twin that is trained on it."""
