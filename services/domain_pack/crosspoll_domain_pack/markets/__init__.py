"""Prices, the ranges stated for them, and the watchlist."""

from crosspoll_domain_pack.markets.capabilities import CAPABILITIES
from crosspoll_domain_pack.markets.polling import worker
from crosspoll_domain_pack.markets.quoting import Markets
from crosspoll_outside.markets import Company

__all__ = ["CAPABILITIES", "Company", "Markets", "worker"]
