"""One module for each step of a case. Each is given the case and a desk, and returns an event."""
