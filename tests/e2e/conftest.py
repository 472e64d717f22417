import itertools
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from crosspoll_client import Client
from tests.support.github import FakeGitHub
from tests.support.google import FakeGoogle
from tests.support.markets import FakeMarkets
from tests.support.mirofish import FakeMiroFish
from tests.support.models import FakeModels
from tests.support.open_meteo import FakeOpenMeteo
from tests.support.outside import Outside
from tests.support.searches import FakeInternet
from tests.support.stack import Stack
from tests.support.todoist import FakeTodoist

# So that a test gives the same result at any hour, and need not wait two minutes between cards.
ANY_HOUR = {
    "CROSSPOLL_DELIVERY__QUIET_HOURS": "off",
    "CROSSPOLL_SAFETY__MIN_INTERVAL_SEC": "0",
    "CROSSPOLL_SAFETY__BURST_LIMIT": "100",
    "CROSSPOLL_RULES__MORNING_BRIEF": "off",
    "CROSSPOLL_RULES__EARLY_START": "off",
}
# After a restore or the loss of Postgres, a stack waits for the length of one lease.
SHORT_LEASE = {"CROSSPOLL_LEASE_SECONDS": "4"}
_numbers = itertools.count(1)


@dataclass
class Person:
    name: str
    token: str
    client: Client

    @property
    def env(self):
        return {"CROSSPOLL_TOKEN": self.token}


@pytest.fixture(scope="package")
def outside():
    """A stand-in for every outside service."""
    with (
        FakeGitHub() as github,
        FakeTodoist() as todoist,
        FakeGoogle() as google,
        FakeOpenMeteo() as weather,
        FakeModels() as models,
        FakeMarkets() as markets,
        FakeMiroFish() as mirofish,
        FakeInternet() as internet,
        Outside() as nothing,
    ):
        addresses = github.config | todoist.config | google.config | {"open_meteo_url": weather.url}
        addresses["ntfy_url"] = nothing.url
        env = {f"CROSSPOLL_{name.upper()}": url for name, url in addresses.items()} | models.env
        env |= internet.environment
        env |= markets.env | mirofish.env
        yield SimpleNamespace(
            markets=markets,
            mirofish=mirofish,
            internet=internet,
            github=github,
            todoist=todoist,
            google=google,
            weather=weather,
            models=models,
            env=env,
        )


@pytest.fixture(scope="package")
def stack(tmp_path_factory, outside):
    """One `crosspoll up` for the tests that do it no harm. Each has a user of its own."""
    with Stack(tmp_path_factory.mktemp("shared") / "data", **ANY_HOUR, **outside.env) as running:
        yield running


@pytest.fixture
def own_stack(tmp_path):
    with Stack(tmp_path / "data", **ANY_HOUR, **SHORT_LEASE) as running:
        yield running


@pytest.fixture
def new_person(stack):
    people = []

    def add(operator=True):
        with stack.client() as owner:
            added = owner.add_user(f"person{next(_numbers)}", operator=operator)
        people.append(Person(added.user, added.token, stack.client(added.token)))
        return people[-1]

    yield add
    for person in people:
        person.client.close()


@pytest.fixture
def me(new_person):
    return new_person()
