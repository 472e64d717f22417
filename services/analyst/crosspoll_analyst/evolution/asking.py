"""A review's calls on models, paid for from the budget for learning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar
from uuid import uuid4

from pydantic import BaseModel

from crosspoll_analyst import prompts
from crosspoll_common.errors import Problem
from crosspoll_common.log import EventLog
from crosspoll_events.envelope import Origin
from crosspoll_events.spending import LEARNING, WORTH_ASKING_AGAIN
from crosspoll_llm import Prompt, Providers
from crosspoll_llm.log_purse import LogPurse

M = TypeVar("M", bound=BaseModel)


class Unanswered(Problem):
    """A model could not be reached or paid for, which says nothing of the prompt."""


@dataclass(frozen=True)
class Asker:
    log: EventLog
    providers: Providers
    user: str
    origin: Origin

    def local(self, chain: Sequence[str]) -> list[str]:
        return [model for model in chain if not self.providers.is_hosted(model)]

    async def ask(
        self, model: str, system: str, data: Mapping[str, object], output: type[M], most_tokens: int
    ) -> M | None:
        """None if it answered, but with nothing that can be read."""
        prompt = Prompt(system, prompts.as_data(data), most_tokens)
        # Safety caps what is spent under one id. That is sized for a call, and a pair makes four.
        call = self.origin.model_copy(update={"id": str(uuid4())})
        purse = LogPurse(self.log, "analyst", self.user, call, LEARNING)
        completion = await self.providers.complete([model], lambda _: prompt, output, purse)
        [attempt] = completion.attempts
        if attempt.outcome not in WORTH_ASKING_AGAIN:
            raise Unanswered(f"{attempt.model}: {attempt.detail}")
        return completion.value
