"""Where things are published. Users and channels are checked, so they can never be wildcards."""

import re
from functools import lru_cache

PARTITIONS = 16
SYSTEM_USER = "system"
NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,39}$"


@lru_cache(maxsize=65_536)
def partition_of(user: str) -> int:
    """32-bit FNV-1a, as NATS's own `partition()` mapping computes it."""
    digest = 0x811C9DC5
    for byte in user.encode():
        digest = ((digest ^ byte) * 0x01000193) & 0xFFFFFFFF
    return digest % PARTITIONS


def event_subject(user: str, type_name: str) -> str:
    return f"ev.{partition_of(user)}.{_token(user)}.{_token(type_name)}"


def event_filter(
    *, user: str | None = None, partition: int | None = None, type_name: str | None = None
) -> str:
    anyone = f"{'*' if partition is None else partition}.*"
    whose = anyone if user is None else f"{partition_of(user)}.{_token(user)}"
    return f"ev.{whose}.{'*' if type_name is None else _token(type_name)}"


def delivery_subject(user: str, channel: str | None) -> str:
    """With no channel, a filter for all of the user's."""
    return f"deliver.{_token(user)}.{'*' if channel is None else _token(channel)}"


def _token(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError("a name has 1 to 40 lower-case letters, digits, - or _")
    return name
