"""The services that carry cards."""
