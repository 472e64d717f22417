"""Faults under load, on separate processes and a NATS cluster. See docs/faults.md."""
