"""A package, so that the control plane stops when these tests end."""
