"""Turns feedback into preference data, and trains the twin on it."""
