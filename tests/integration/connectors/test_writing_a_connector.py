"""The manual's example, installed as its reader would install it."""

import sys
import tomllib

import pytest

from crosspoll_collector.connectors.connector import load_connector
from crosspoll_common.errors import Problem
from tests.support import errands
from tests.support.manual import samples
from tests.support.outside import Outside, Reply


@pytest.fixture
def tickets(tmp_path, monkeypatch):
    [code], [project] = samples("connectors.md"), samples("connectors.md", "toml")
    [(group, entries)] = tomllib.loads(project)["project"]["entry-points"].items()
    (tmp_path / "crosspoll_tickets.py").write_text(code)
    package = tmp_path / "crosspoll_tickets-1.0.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: crosspoll-tickets\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(f"[{group}]\ntickets = {entries['tickets']}\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield load_connector("tickets")
    del sys.modules["crosspoll_tickets"]
    load_connector.cache_clear()


async def test_the_example_is_found_by_its_entry_point_and_reads(tickets):
    with Outside() as server:
        server.scripted = [Reply([{"id": 7, "title": "Fix the\nprinter"}]), Reply(status=401)]
        options = {"url": server.url, "token": "s3cret"}
        reading = await errands.read(tickets, options)
        with pytest.raises(Problem, match="Check the token"):
            await errands.read(tickets, options)
    assert [task.title for task in reading.tasks] == ["Fix the printer"]
