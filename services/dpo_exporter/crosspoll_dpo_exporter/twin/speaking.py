"""What is asked of a loaded twin, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

Messages = Sequence[Mapping[str, str]]


class Question(NamedTuple):
    messages: Messages
    most_tokens: int
    schema: Mapping[str, Any] | None = None
    temperature: float = 0


class Answer(NamedTuple):
    text: str
    prompt_tokens: int
    answer_tokens: int
    finished: bool


class Speaker(Protocol):
    def answer(self, question: Question, abandoned: Callable[[], bool]) -> Answer:
        """Takes seconds. It stops early once nobody is waiting for it."""
