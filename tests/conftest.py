import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from crosspoll_cli.stack import LocalStack
from crosspoll_common.config import Config
from crosspoll_common.resources import connect
from crosspoll_events import EVENT_TYPES
from crosspoll_knowledge.local import Models
from tests.support.diary import rules as diary
from tests.support.servers import config_for, wipe
from tests.support.sharing import share_out

gc.set_threshold(100_000, 20, 20)  # The default looks through torch's objects again and again.

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Whoever runs the tests may have a stack of their own configured.
for name in list(os.environ):
    if (
        name.startswith("CROSSPOLL_")
        and name.removeprefix("CROSSPOLL_")
        not in (
            "CACHE",
            "CONDA_CHANNEL",
            "EVAL_DATA",
        )
    ) or name.endswith("_API_KEY"):
        del os.environ[name]


def pytest_collection_modifyitems(items):
    share_out(items, Path(__file__).parent)
    gc.freeze()


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Real NATS, Postgres and Redis, started as `crosspoll up` starts them."""
    with LocalStack(tmp_path_factory.mktemp("servers")) as stack:
        yield stack


@pytest.fixture
async def resources(servers):
    """Connections to those servers, emptied."""
    await wipe(servers.addresses)
    async with connect(config_for(servers.addresses)) as connected:
        yield connected


@pytest.fixture(scope="session")
def local_models():
    """The real ones. Each is loaded when a test first uses it."""
    return Models(Config())


@pytest.fixture
def diary_events(monkeypatch):
    for name, kind in diary.TYPES.items():
        monkeypatch.setitem(EVENT_TYPES, name, kind)
    yield
    diary.BUGS.clear()
