"""The served twin's API, as OpenAI's own client sees it."""

import httpx2
import openai
import pytest

from crosspoll_dpo_exporter.twin.endpoint import MAX_BODY_BYTES, Offer, endpoint
from tests.support.twins import Parrot

HELLO = [{"role": "developer", "content": [{"type": "text", "text": "Hello"}]}]


@pytest.fixture
def twin():
    return Parrot("Hi")


@pytest.fixture
async def client(twin):
    transport = httpx2.ASGITransport(endpoint(Offer("abc", twin), "token"))
    async with openai.AsyncOpenAI(
        base_url="http://twin/v1",
        api_key="token",
        http_client=httpx2.AsyncClient(transport=transport),
    ) as connected:
        yield connected


async def test_it_answers_whole_or_streamed(client, twin):
    chat = await client.chat.completions.create(model="abc", messages=HELLO, max_tokens=7)
    stream = await client.chat.completions.create(model="twin", messages=HELLO, stream=True)

    assert (chat.choices[0].message.content, chat.usage.total_tokens) == ("Hi", 12)
    assert [chunk.choices[0].delta.content async for chunk in stream] == ["Hi"]
    assert twin.asked[0] == ([{"role": "system", "content": "Hello"}], 7, None, 0)


@pytest.mark.parametrize(
    ("key", "request_", "status"),
    [
        ("another", {}, 401),
        ("token", {"model": "someone-elses"}, 404),
        ("token", {"messages": []}, 400),
        ("token", {"max_tokens": 0}, 400),
        ("token", {"messages": [{"role": "user", "content": "x" * MAX_BODY_BYTES}]}, 413),
    ],
)
async def test_it_refuses_before_the_model_is_asked(client, twin, key, request_, status):
    with pytest.raises(openai.APIStatusError) as refused:
        await client.with_options(api_key=key).chat.completions.create(
            **{"model": "twin", "messages": HELLO} | request_
        )
    assert (refused.value.status_code, twin.asked) == (status, [])
    assert refused.value.body["message"].endswith(".")
