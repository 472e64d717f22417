"""Records each outcome once, with what it says about the person."""
