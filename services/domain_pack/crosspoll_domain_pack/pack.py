"""What a domain pack is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict

from crosspoll_common.errors import Problem
from crosspoll_events.packs import Entity

Line = Mapping[str, Any]
"""One line of JSON, into or out of `crosspoll pack run`."""

MOST_CHARACTERS = 20_000


class Context(TypedDict):
    user: str
    as_of: datetime | None
    """Use nothing from after it."""
    outside: Sequence[str]
    """The outside services that may be told of the question. Ask no other."""
    publishers: Sequence[str]
    """In verification, each claim's site. It is empty for the person's own words."""


class DomainPack(ABC):
    """Only the five abstract members are needed."""

    always_deep = False
    """Whether every question of its own is verified."""
    loose_keywords: Sequence[str] = ()
    """Keywords with an everyday sense too. They count only if the meaning agrees."""
    examples: Sequence[str] = ()
    """Typical questions, for detection by meaning."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def keywords(self) -> list[str]: ...

    @abstractmethod
    async def enhance_research(self, query: str, context: Context) -> dict[str, Any]:
        """Any of `evidence`, `entities`, `notices` and `failures`. Other keys become evidence."""

    @abstractmethod
    async def enhance_verification(self, claims: list[str], context: Context) -> dict[str, Any]:
        """Any of `flags`, `credibility` and `failures`."""

    @abstractmethod
    def get_capabilities(self) -> list[str]: ...

    async def recognise(self, text: str, context: Context) -> Sequence[Entity]:
        """The entities that are enough to make a question this pack's."""
        return ()

    async def run(self, capability: str, lines: Sequence[Line], context: Context) -> Sequence[Line]:
        """One answer for each line."""
        raise Problem(
            f"The pack {self.name} cannot run {capability} alone. Try research or verification."
        )


def context_for(
    user: str,
    *,
    as_of: datetime | None = None,
    outside: Sequence[str] = (),
    publishers: Sequence[str] = (),
) -> Context:
    return Context(user=user, as_of=as_of, outside=outside, publishers=publishers)


def text_in(line: Line, key: str = "text") -> str:
    if not isinstance(text := line.get(key), str):
        raise Problem(f'It needs the form {{"{key}": "..."}}.')
    if len(text) > MOST_CHARACTERS:
        raise Problem(f"Its {key} is over {MOST_CHARACTERS:,} characters. Send it in parts.")
    return text
