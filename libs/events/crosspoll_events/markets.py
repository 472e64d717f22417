"""A watchlist, its prices, and forecasts of them."""
