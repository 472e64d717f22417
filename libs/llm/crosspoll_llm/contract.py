"""What a caller brings, and what it gets back."""

from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from pydantic import BaseModel

from crosspoll_events.spending import ModelAttempt

T = TypeVar("T", bound=BaseModel)


@dataclass(frozen=True, repr=False)
class Prompt:
    system: str
    user: str
    max_output_tokens: int

    def __post_init__(self) -> None:
        # Some servers read anything less as "no limit".
        if self.max_output_tokens < 1:
            raise ValueError("max_output_tokens must be at least 1")


class OverBudget(Exception):
    """The purse will not cover an attempt."""

    def __init__(self, explanation: str) -> None:
        super().__init__(explanation)
        self.explanation = explanation


class Purse(Protocol):
    async def reserve(self, micro_usd: int) -> str:
        """Set this much aside and return the reservation's id, or raise `OverBudget`."""

    async def settle(self, reservation: str, micro_usd: int) -> None:
        """Replace the reservation with what was spent. One never settled stays spent."""


@dataclass(frozen=True)
class Completion(Generic[T]):
    value: T | None
    attempts: tuple[ModelAttempt, ...]

    @property
    def model(self) -> str:
        """The one that answered, as `provider:id`; empty if none did."""
        return self.attempts[-1].model if self.value is not None else ""

    @property
    def hosted(self) -> bool:
        return self.value is not None and self.attempts[-1].hosted


@dataclass(frozen=True)
class ModelCheck:
    model: str
    hosted: bool
    problem: str | None
