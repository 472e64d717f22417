from contextlib import AsyncExitStack

import pytest

from crosspoll_outside import Outside
from tests.support.searches import FakeInternet


@pytest.fixture(scope="module")
def stand_ins():
    with FakeInternet() as started:
        yield started


@pytest.fixture
def internet(stand_ins):
    stand_ins.reset()
    return stand_ins


@pytest.fixture
async def replica(resources, internet):
    """Opens an `Outside` on the stand-ins, as one more process would."""
    async with AsyncExitStack() as stack:

        async def opened(on=resources, **changes):
            return await stack.enter_async_context(Outside.open(on, internet.settings(**changes)))

        yield opened


@pytest.fixture
async def outside(replica):
    return await replica()
