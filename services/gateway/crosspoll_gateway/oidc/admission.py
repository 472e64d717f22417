"""Whom the operator lets in, going by what the provider says of them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, pairwise
from typing import Any, Self
from unicodedata import normalize

from crosspoll_events.subjects import SYSTEM_USER

Claims = Mapping[str, Any]

_LONGEST_STEM = 32  # Of a name's 40 characters. The rest is room for a number.
_UP_TO_A_COMMA = re.compile(r'(?:"[^"]*"|[^,])+')
_PART_OF_AN_LDAP_NAME = re.compile(r"(cn|ou|dc|o|c|l|st) *=", re.IGNORECASE)


@dataclass(frozen=True)
class Group:
    """Those who meet any of some conditions, as in `groups=staff, email=*@example.com`."""

    conditions: tuple[tuple[str, re.Pattern[str]], ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = [part.strip() for part in _UP_TO_A_COMMA.findall(text) if part.strip()]
        for before, part in pairwise(parts):
            # Cut at its commas, such a name would become conditions that strangers may meet.
            if _PART_OF_AN_LDAP_NAME.match(part) and not before.endswith('"'):
                raise ValueError(
                    f"{before},{part} may be one LDAP name or two conditions. "
                    'Put each value in double quotes, as in groups="cn=staff,ou=groups"'
                )
        return cls(tuple(map(_condition, parts)))

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def __contains__(self, claims: Claims) -> bool:
        return any(
            pattern.fullmatch(value)
            for name, pattern in self.conditions
            for value in _values(claims, name)
        )


def vouched_for(claims: Claims) -> dict[str, Any]:
    """At many providers anyone can type in any address, so only a verified one counts."""
    is_verified = claims.get("email_verified") in (True, "true")
    return {name: value for name, value in claims.items() if is_verified or name != "email"}


def names_for(claims: Claims) -> Iterator[str]:
    """What to call a newcomer, best first and without end. A name is no proof of who they are."""
    offered = (text for name in ("preferred_username", "email") for text in _values(claims, name))
    stem = next(filter(None, map(_stem, offered)), "person")
    if stem != SYSTEM_USER:
        yield stem
    yield from (f"{stem}-{number}" for number in count(2))


def _condition(text: str) -> tuple[str, re.Pattern[str]]:
    name, _, value = map(str.strip, ("sub=*" if text == "*" else text).partition("="))
    if value.startswith('"') and value.endswith('"'):
        value = value[1:-1]
    if not (name and value) or '"' in name + value:
        raise ValueError(f"write CLAIM=VALUE, as in groups=staff, and not {text}")
    pattern = ".*".join(map(re.escape, value.split("*")))
    # ASCII, or the Kelvin sign would pass for a k.
    return name, re.compile(pattern, re.IGNORECASE | re.ASCII if name == "email" else 0)


def _values(claims: Claims, name: str) -> list[str]:
    """A dot leads into an object, unless it is part of a claim's name, as in a URL."""
    found: Any = claims
    for step in [name] if name in claims else name.split("."):
        found = found.get(step) if isinstance(found, Mapping) else None
    return [
        each for each in (found if isinstance(found, list) else [found]) if isinstance(each, str)
    ]


def _stem(text: str) -> str:
    plain = normalize("NFKD", text.partition("@")[0]).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))[:_LONGEST_STEM].rstrip("-")
