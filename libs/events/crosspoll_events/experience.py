"""What the analyst has learned from its own cases."""
