"""Records each outcome once, and calibrates the person's confidence scores on them."""
