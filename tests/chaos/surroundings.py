"""The outside world, on loopback: each user's model, feeds and webhook. It notes every call.

Each can be made to misbehave for one user, in one of the manners at the end.
"""

import json
import selectors
import time
from contextlib import contextmanager
from datetime import timedelta
from itertools import count, cycle, repeat
from types import SimpleNamespace

from crosspoll_common import clock
from tests.chaos.evidence import INVENTED, Call, tick
from tests.support.calendars import calendar, meeting
from tests.support.models import chat_completion, prompt_of, tokens
from tests.support.outside import Outside, Reply
from tests.support.publishing import rss, story

# Micro-dollars a token, which is also dollars a million.
PRICE_IN, PRICE_OUT = 1, 10
ACTION_SECONDS = 0.3
_EMPTY = {"array": [], "boolean": False, "integer": 0, "number": 0, "string": ""}


class Surroundings(Outside):
    def __init__(self):
        super().__init__()
        self.calls, self.manners = [], {}
        self._articles = count(1)
        self._next_week = clock.now() + timedelta(days=7)

    def variables(self, users):
        """Each user has a model of their own name, so that a call shows whose it is."""
        prices = (f"{model_of(user)}={PRICE_IN}/{PRICE_OUT}" for user in users)
        return {
            "CROSSPOLL_COMPATIBLE_URL": f"{self.url}/model/v1",
            "CROSSPOLL_COMPATIBLE_HOSTED": "true",
            "CROSSPOLL_MODEL_PRICES": ",".join(prices),
            "CROSSPOLL_MODEL_TIMEOUT": "600",  # Longer than a run waits for anything.
            "CROSSPOLL_MONTHLY_SPEND_CAP_USD": "1000",
            "CROSSPOLL_ALLOW_PRIVATE_SOURCES": "true",
        }

    @contextmanager
    def misbehaving(self, user, server, manner):
        self.manners[user, server] = manner
        try:
            yield
        finally:
            del self.manners[user, server]

    def calls_of(self, user, server=None):
        return [c for c in list(self.calls) if c.user == user and server in (None, c.server)]

    def answer(self, request):
        self.requests.clear()  # A long run has many.
        server, user, *_ = request.path.strip("/").split("/")
        call = Call(request.json["model"] if server == "model" else user, server, began=tick())
        if server == "model":
            call.micro_usd = _price(request, request.json["max_tokens"])
        elif server == "channel":
            call.kind, call.card_id = request.json["type"], request.json["data"]["cardId"]
        self.calls.append(call)
        try:
            if manner := self.manners.get((call.user, server)):
                return manner(self, request, call)
            return getattr(self, f"_{server}")(request, call)
        finally:
            call.ended = tick()

    def _model(self, request, call):
        """It quotes its first source, or else says the least that the schema allows."""
        said = {name: _EMPTY[field["type"]] for name, field in _fields(request).items()}
        if "sentences" in said:
            sources = json.loads(request.json["messages"][-1]["content"]).get("sources", [])
            said["sentences"] = [
                {"text": each["text"], "source": each["source"], "quote": each["text"]}
                for each in sources[:1]
            ]
        return _billed(request, call, json.dumps(said))

    def _feed(self, request, call):
        return Reply(calendar(meeting("Offsite", self._next_week)))

    def _news(self, request, call):
        """Each reading of the news finds one new article, too long to be kept whole."""
        name = request.path.rpartition("/")[2]
        if name == "news.xml":
            number = next(self._articles)
            url = f"{self.url}/news/{call.user}/{number}"
            entry = SimpleNamespace(title=f"Story {number}", url=url, published_at=None, snippet="")
            return Reply(rss(entry).encode())
        return Reply(story(name, 70).encode(), headers={"Content-Type": "text/plain"})

    def _channel(self, request, call):
        if call.is_action:
            time.sleep(ACTION_SECONDS)  # So that a fault can come between the deed and its record.
        return Reply({})


def model_of(user):
    return f"compatible:{user}"


def hanging():
    """Until the caller gives up, or another manner takes this one's place."""

    def hang(surroundings, request, call):
        call.hung = True
        with selectors.DefaultSelector() as hang_up:
            hang_up.register(request.connection, selectors.EVENT_READ)
            while surroundings.manners.get((call.user, call.server)) is hang:
                if hang_up.select(0.1):
                    break
        return Reply(status=504)

    return hang


def failing(surroundings, request, call):
    return Reply(b"Something broke.", 500)


def garbling(surroundings, request, call):
    return Reply(bytes(range(256)) * 40)


def babbling():
    """Each kind of nonsense in turn. A reply that states no usage is billed to its limit."""
    kinds = cycle(NONSENSE)
    return lambda surroundings, request, call: next(kinds)(request, call)


def _inventing(request, call):
    claim = f"{INVENTED} pays for all of it."
    made_up = {
        "sentences": [{"text": claim, "source": number, "quote": claim} for number in (1, 99, -1)],
        "tastes": [{"instruction": claim, "corrections": [99], "same_as": 99, "contradicts": 99}],
        "keep": [10**9, -1],
    }
    return _billed(
        request, call, json.dumps({name: made_up.get(name) for name in _fields(request)})
    )


NONSENSE = (
    _inventing,
    lambda request, call: _billed(request, call, f'{{"sentences": [{{"text": "{INVENTED}'),
    lambda request, call: _billed(request, call, json.dumps(dict.fromkeys(_fields(request), 7))),
    lambda request, call: Reply({"choices": [{"message": {"content": "[" * 100_000}}]}),
    lambda request, call: Reply({"choices": [{"message": {"content": INVENTED * 300_000}}]}),
    lambda request, call: Reply(repeat(b" " * 2**16)),
    lambda request, call: Reply(b"<html>\xff\x00</html>"),
)


def _fields(request):
    return request.json["response_format"]["json_schema"]["schema"]["properties"]


def _price(request, output_tokens):
    return tokens(prompt_of(request)) * PRICE_IN + output_tokens * PRICE_OUT


def _billed(request, call, text):
    used = min(tokens(text), request.json["max_tokens"])
    call.micro_usd = _price(request, used)
    return chat_completion(text, "stop", tokens(prompt_of(request)), used)
