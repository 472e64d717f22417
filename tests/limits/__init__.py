"""Each stated limit, tried at its figure and past it, under caps. `make limits` runs it."""
