from contextlib import aclosing

import pytest

from crosspoll_common.web import Web
from tests.support.carriers import Courier, Receiver


@pytest.fixture
async def courier():
    async with aclosing(Web()) as web:
        yield Courier(web)


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running
