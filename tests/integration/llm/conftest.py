import pytest
from pydantic import BaseModel, Field

from crosspoll_llm import Prompt
from tests.support.models import FakeModels, FakePurse

PROMPT = Prompt("You guess.", "Dentist at nine.", 200)


class Guess(BaseModel):
    title: str
    confidence: float = Field(default=0.5, ge=0, le=1)


@pytest.fixture
def models():
    with FakeModels('{"title":"Leave now","confidence":0.9}') as server:
        yield server


@pytest.fixture
def purse():
    return FakePurse()


@pytest.fixture
async def providers(models):
    """Makes providers that are pointed at the stand-in, with any variables changed."""
    made = []

    def make(**variables):
        made.append(models.providers(**variables))
        return made[-1]

    yield make
    for each in made:
        await each.aclose()


@pytest.fixture
def ask(providers, purse):
    async def ask(*chain, prompt_for=lambda _: PROMPT, via=None, **variables):
        return await (via or providers(**variables)).complete(chain, prompt_for, Guess, purse)

    return ask
