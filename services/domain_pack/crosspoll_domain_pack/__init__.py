"""The registry of domain packs, and those that come with crosspoll."""
