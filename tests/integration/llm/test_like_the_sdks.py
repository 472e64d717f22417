"""No provider can be called from here, so their own SDKs say what a right request is."""

from datetime import datetime
from typing import Annotated, Literal

import anthropic
import openai
import pytest
from pydantic import BaseModel, Field

from crosspoll_analyst import drafting
from crosspoll_analyst.agents import planner, research
from crosspoll_analyst.evolution import pairs, rewriting
from crosspoll_analyst.simulations import scenario
from crosspoll_events.guesses import guesses_up_to
from crosspoll_learning_scheduler.ingestion import editor
from crosspoll_llm.schemas import for_anthropic, for_openai
from crosspoll_preferences.worker import FoundTastes
from tests.integration.llm.conftest import PROMPT, Guess
from tests.support.models import KEYS


class Part(BaseModel):
    """Its fields are named like keywords."""

    properties: int = Field(ge=0, le=5, description="A count.")
    default: str | None = None
    items: Literal["x", "y"] = "x"
    type: Literal["part"]


class Awkward(BaseModel):
    plain: Part
    described: Part = Field(description="Another.")
    optional: Part | None
    some: list[Part] = Field(min_length=1, max_length=3)
    words: list[Annotated[str, Field(max_length=4)]] = Field(min_length=2)
    when: datetime
    data: bytes


OUTPUTS = [
    *(Awkward, guesses_up_to(3), FoundTastes, editor.Choice),
    *(planner.Proposal, research.Searches, drafting.Draft, pairs.Preference, rewriting.Rewrite),
    *(*scenario.OUTPUTS.values(), scenario.ChatReply),
]


def strict_schema(output):
    return openai.pydantic_function_tool(output)["function"]["parameters"]


def essentials(request):
    headers = ("Authorization", "Accept", "Content-Type", "anthropic-version")
    return request.path, [request.headers[name] for name in headers], request.json


@pytest.mark.parametrize("output", OUTPUTS, ids=lambda output: output.__name__)
def test_a_schema_is_the_one_that_the_sdk_would_send(output):
    assert for_anthropic(output) == anthropic.transform_schema(output)
    assert for_openai(output) == strict_schema(output)


async def test_anthropic_is_asked_as_its_sdk_would_ask(ask, models):
    await ask("anthropic:claude-haiku-4-5")
    url = models.env["CROSSPOLL_ANTHROPIC_URL"]
    with anthropic.Anthropic(api_key=KEYS["anthropic"], base_url=url) as sdk:
        sdk.messages.parse(
            model="claude-haiku-4-5",
            system=PROMPT.system,
            messages=[{"role": "user", "content": PROMPT.user}],
            max_tokens=PROMPT.max_output_tokens,
            output_format=Guess,
        )

    ours, theirs = map(essentials, models.calls)
    assert ours == theirs


async def test_openai_is_asked_as_its_sdk_would_ask(ask, models):
    await ask("openai:gpt-6-luna")
    strict = {"name": "answer", "schema": strict_schema(Guess), "strict": True}
    with openai.OpenAI(api_key=KEYS["openai"], base_url=models.env["CROSSPOLL_OPENAI_URL"]) as sdk:
        sdk.chat.completions.create(
            model="gpt-6-luna",
            messages=[
                {"role": "system", "content": PROMPT.system},
                {"role": "user", "content": PROMPT.user},
            ],
            max_completion_tokens=PROMPT.max_output_tokens,
            response_format={"type": "json_schema", "json_schema": strict},
        )

    ours, theirs = map(essentials, models.calls)
    assert ours == theirs
