"""Asks the person's models, at the cost of the budget for learning."""

import re
from collections.abc import Iterator

import structlog
from pydantic import BaseModel, Field

from crosspoll_common.errors import Problem
from crosspoll_common.failures import describe
from crosspoll_common.log import EventLog
from crosspoll_common.rules import Job
from crosspoll_events.preferences import DistillationEnded, DistillationRequested, Insight
from crosspoll_events.spending import LEARNING
from crosspoll_events.text import printable_line
from crosspoll_llm import Prompt, Providers
from crosspoll_llm.log_purse import LogPurse

logger = structlog.get_logger()

MOST_TASTES = 3
MOST_TOKENS = 600
LONGEST_INSTRUCTION = 200
ONLY_HOSTED = "Some corrections are local-only, and none of your models is local."

_ADDRESS = re.compile(r"://|\bwww\.|\w@\w|\w\.[a-z]{2,}/", re.IGNORECASE)


class FoundTaste(BaseModel):
    instruction: str = Field(json_schema_extra={"maxLength": LONGEST_INSTRUCTION})
    corrections: list[int] = Field(json_schema_extra={"maxItems": 5})
    same_as: int = Field(default_factory=int)
    contradicts: int = Field(default_factory=int)


class FoundTastes(BaseModel):
    tastes: list[FoundTaste] = Field(json_schema_extra={"maxItems": MOST_TASTES})


async def distill(log: EventLog, providers: Providers, user: str, job: Job) -> DistillationEnded:
    """It never raises: the runtime would try again, and pay again."""
    request = job.request
    assert isinstance(request, DistillationRequested)

    def prompt_for(hosted: bool) -> Prompt | None:
        prompt = Prompt(request.instructions, request.context, MOST_TOKENS)
        return None if hosted and request.local_only else prompt

    purse = LogPurse(log, "preferences", user, job.origin, LEARNING)
    try:
        if await purse.was_opened(DistillationRequested):
            raise Problem("A restart cut it short. It may have been billed, so it is not repeated.")
        completion = await providers.complete(request.chain, prompt_for, FoundTastes, purse)
    except Exception as error:
        problem = str(error) if isinstance(error, Problem) else f"It failed: {describe(error)}."
        logger.warning("corrections could not be distilled", user=user, problem=problem)
        return DistillationEnded(request_id=job.origin.id, problem=problem)
    ended = DistillationEnded(request_id=job.origin.id, attempts=completion.attempts)
    if completion.value is None:
        failures = " ".join(f"{each.model}: {each.detail}" for each in completion.attempts)
        return ended.model_copy(update={"problem": failures or ONLY_HOSTED})
    return ended.model_copy(update={"insights": tuple(insights_in(completion.value, request))})


def insights_in(found: FoundTastes, request: DistillationRequested) -> Iterator[Insight]:
    """Those that are valid, each once. An instruction goes into prompts, so it holds no address."""
    hooks, known = dict(enumerate(request.hook_ids, 1)), dict(enumerate(request.known_ids, 1))
    given: set[str] = set()
    for taste in found.tastes[:MOST_TASTES]:
        words = printable_line(taste.instruction)
        shown_by = tuple(hook for number, hook in hooks.items() if number in taste.corrections)
        same_as = known.get(taste.same_as, "")
        is_valid = 0 < len(words) <= LONGEST_INSTRUCTION and not _ADDRESS.search(words)
        if is_valid and shown_by and (name := same_as or words.lower()) not in given:
            given.add(name)
            contradicts = known.get(taste.contradicts, "")
            yield Insight(
                instruction=words, hook_ids=shown_by, same_as=same_as, contradicts=contradicts
            )
