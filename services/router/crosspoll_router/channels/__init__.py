"""The services that carry cards. A plugin's carrier needs only these names."""

from crosspoll_router.channels.carrier import Carrier, Errand, Pairing
from crosspoll_router.channels.options import Address, Options, Token, host_of
from crosspoll_router.channels.refusals import Busy, Gone, Refused, checked

__all__ = [
    "Address",
    "Busy",
    "Carrier",
    "Errand",
    "Gone",
    "Options",
    "Pairing",
    "Refused",
    "Token",
    "checked",
    "host_of",
]
