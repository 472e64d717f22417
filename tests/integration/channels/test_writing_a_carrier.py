"""The manual's example, installed as its reader would install it."""

import sys
import tomllib

import pytest

from crosspoll_router.channels.carrier import load_carrier
from tests.support.manual import samples
from tests.support.outside import Reply


@pytest.fixture
def installed(tmp_path, monkeypatch):
    code, [project] = samples("channels.md")[-1], samples("channels.md", "toml")
    [(group, entries)] = tomllib.loads(project)["project"]["entry-points"].items()
    (tmp_path / "crosspoll_sign.py").write_text(code)
    package = tmp_path / "crosspoll_sign-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: crosspoll-sign\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[{group}]\nsign = {entries['sign']}\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    load_carrier.cache_clear()
    del sys.modules["crosspoll_sign"]


async def test_the_example_is_found_by_its_entry_point_and_sends(installed, courier, receiver):
    receiver.scripted = [Reply(), Reply(status=404)]
    await courier.pair("sign", **receiver.options)
    assert [(await courier.push()).outcome for _ in range(2)] == ["taken", "gone"]
    assert receiver.requests[0].json["text"].startswith("Design review starts")
