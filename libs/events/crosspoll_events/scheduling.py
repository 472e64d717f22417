"""When learning runs, and why it did not."""
