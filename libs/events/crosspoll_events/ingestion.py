"""What the person wants followed, and what was gathered on it."""
