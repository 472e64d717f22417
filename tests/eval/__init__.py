"""Quality figures, each beside its target."""
