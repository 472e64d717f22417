"""What an agent can reach while it works on one step. It keeps the step's record too."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel

from crosspoll_analyst import prompts
from crosspoll_analyst.work import StepWork
from crosspoll_common.errors import Problem
from crosspoll_common.local_models import LocalModels
from crosspoll_common.lookups import look_up
from crosspoll_common.resources import Resources
from crosspoll_events.evidence import FailedSource
from crosspoll_events.model import Model
from crosspoll_events.prompts import PromptName
from crosspoll_events.spending import QUESTIONS, ModelAttempt
from crosspoll_events.trust import Trust
from crosspoll_llm import Prompt, Providers
from crosspoll_llm.log_purse import LogPurse
from crosspoll_outside import Outside

A = TypeVar("A", bound=Model)
T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

LOOK_UP_SECONDS = 150
"""The first look-up may download a model."""


@dataclass
class Desk:
    resources: Resources
    providers: Providers
    outside: Outside
    models: LocalModels
    user: str
    work: StepWork
    attempts: list[ModelAttempt] = field(default_factory=list)
    failures: list[FailedSource] = field(default_factory=list)
    prompt_version: str = ""
    trust: dict[str, Trust] = field(default_factory=dict)
    """Of the publishers that have been looked up in this step."""

    async def look_up(self, service: str, subject: str, wanted: Model, answer: type[A]) -> A:
        nats = self.resources.log.nats
        return await look_up(
            nats, subject, wanted, answer, seconds=LOOK_UP_SECONDS, of=service, wait_for_it=True
        )

    async def unless_failed(self, source: str, work: Awaitable[T], otherwise: T) -> T:
        """A source that fails is named in the answer, and costs it no more than that."""
        try:
            return await work
        except Problem as problem:
            self.failures.append(FailedSource(source=source, problem=str(problem)))
            return otherwise

    async def ask_model(
        self,
        name: PromptName,
        data_for: Callable[[bool], Mapping[str, object] | None],
        output: type[M],
        most_tokens: int,
    ) -> M | None:
        """`data_for(hosted)` returns None to pass a model over."""
        case, text = self.work.case, self.work.prompts.texts[name]
        system = prompts.instructions(name, text.guidance)

        def prompt_for(hosted: bool) -> Prompt | None:
            data = None if hosted and case.stays_local else data_for(hosted)
            return Prompt(system, prompts.as_data(data), most_tokens) if data else None

        lost = case.lost_models
        chain = [each for each in case.opened.chain if self.providers.full_name(each) not in lost]
        purse = LogPurse(self.resources.log, "analyst", self.user, case.origin, QUESTIONS)
        asking = self.providers.complete(chain, prompt_for, output, purse)
        if not (completion := await self.unless_failed("the model", asking, None)):
            return None
        if completion.attempts:
            self.attempts += completion.attempts
            self.prompt_version = text.label
        return completion.value
