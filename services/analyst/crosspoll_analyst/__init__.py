"""Answers questions: it routes, researches, plans, verifies, writes and checks."""
