"""Programs written against the last release keep working, and each comparison can fail."""

import pytest
import typer
from fastapi import FastAPI
from typer.main import get_command

from tests.compat.promises import as_text, breaks, from_text, snapshot_of
from tests.compat.surfaces import SURFACES, api, commands, deployment, python

PRELUDE = """
from abc import ABC, abstractmethod
from typing import Annotated, Literal
from pydantic import BaseModel
from typer import Option
"""
ROUTES = """
class Order(BaseModel):
    dish: Literal["soup", "pie"]
    count: int = 1
class Bill(BaseModel):
    lines: list[str]
    total: int
@app.post("/orders")
def order(order: Order, table: int = 1) -> Bill: ...
"""
COMMANDS = """
@app.command()
def order(
    dish: Literal["soup", "pie"], table: str = "1", hot: Annotated[bool, Option("--hot")] = False
): ...
@app.command()
def pay(): ...
"""
MODULE = """
LIMIT = 3
class Closed(ValueError): ...
class Order(BaseModel):
    count: int = 1
class Kitchen(ABC):
    def cook(self, dish, heat=1, *, salt=0): ...
"""


def run(source, **names):
    exec(PRELUDE + source, namespace := {"__name__": "crosspoll_kitchen"} | names)
    return namespace


def of_routes(source):
    return api.promises_of(run(source, app=FastAPI())["app"].openapi())


def of_commands(source):
    return commands.promises_of("cafe", get_command(run(source, app=typer.Typer())["app"]))


def of_module(source):
    return python.promises_of("kitchen", PRELUDE + source, run(source))


def breaks_by(promises_of, source, old, new):
    assert source.count(old) == 1
    snapshot = as_text(promises_of(source))
    return breaks(from_text(snapshot), promises_of(source.replace(old, new)))


@pytest.mark.parametrize("surface", SURFACES)
def test_nothing_that_was_released_is_broken(surface):
    released = list(from_text(snapshot_of(surface).read_text("utf-8")))
    assert released
    assert breaks(released, SURFACES[surface]()) == [], "see docs/compatibility.md"


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("/orders", "/meals", "lost: POST /orders"),
        (", table: int = 1", "", "lost: POST /orders query table"),
        ("table: int = 1", "table: int", "new: POST /orders: needs query table"),
        ("table: int = 1", "table: bool = True", "lost: POST /orders query table: integer"),
        ('"pie"', '"tart"', 'lost: request Order dish: "pie"'),
        ("count: int = 1", "count: int = 1; name: str", "new: request Order: needs name"),
        ("total: int", "sum: int", "lost: response Bill total"),
        ("total: int", "total: int = 0", "lost: response Bill total: always"),
        ("total: int", "total: int | None", "new: response Bill total: can be null"),
        ("list[str]", "list[int]", "new: response Bill lines[]: can be integer"),
        ('"pie"', '"pie", "tart"', None),
        ("count: int = 1", "count: int | None = 1; name: str = ''", None),
        ("total: int", "total: int; tip: int | None", None),
        ("@app", "@app.get('/menu')\ndef menu(day: int): ...\n@app", None),
    ],
)
def test_a_change_to_a_route(old, new, finding):
    found = breaks_by(of_routes, ROUTES, old, new)
    assert finding in found if finding else found == []


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("def pay", "def settle", "lost: cafe pay"),
        ("--hot", "--warm", "lost: cafe order --hot"),
        ("[bool", "[str", "lost: cafe order --hot: flag"),
        ('"pie"', '"tart"', "lost: cafe order argument 1: = pie"),
        ('str = "1"', "int = 1", "new: cafe order --table: needs int"),
        ("pay()", "pay(card: str)", "new: cafe pay: needs argument 1"),
        ("pay()", "pay(tip: int = 0)", None),
        ("dish:", "meal:", None),
    ],
)
def test_a_change_to_a_command(old, new, finding):
    found = breaks_by(of_commands, COMMANDS, old, new)
    assert finding in found if finding else found == []


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("LIMIT", "MOST", "lost: kitchen: LIMIT"),
        ("ValueError", "Exception", "lost: kitchen.Closed: caught as ValueError"),
        ("count: int", "number: int", "lost: kitchen.Order: count"),
        ("count: int = 1", "count: int = 1; note: str = ''", None),
        ("count: int = 1", "count: int", "new: kitchen.Order: needs count"),
        ("cook", "_cook", "lost: kitchen.Kitchen cook"),
        ("salt", "pepper", "lost: kitchen.Kitchen cook: salt="),
        ("salt=0", "salt", "new: kitchen.Kitchen cook: needs salt"),
        ("heat=1", "pan=1, heat=1", "lost: kitchen.Kitchen cook: 2=heat"),
        ("def cook", "async def cook", "lost: kitchen.Kitchen cook: def"),
        (
            "def",
            "@abstractmethod\n    def",
            "new: kitchen.Kitchen: needs a subclass to define cook",
        ),
        ("dish, heat=1", "dish='', heat=1, pan=1", None),
        ("LIMIT = 3", "LIMIT = 4\ndef wash(dish): ...", None),
    ],
)
def test_a_change_to_a_module(old, new, finding):
    found = breaks_by(of_module, MODULE, old, new)
    assert finding in found if finding else found == []


def test_a_migration_may_be_added_but_not_edited(tmp_path):
    (folder := tmp_path / "services/cafe/crosspoll_cafe/migrations").mkdir(parents=True)
    (folder / "0001.sql").write_text("CREATE TABLE orders ();")
    released = list(deployment.migrations_in(tmp_path))
    (folder / "0002.sql").write_text("CREATE TABLE bills ();")
    assert breaks(released, deployment.migrations_in(tmp_path)) == []
    (folder / "0001.sql").write_text("CREATE TABLE meals ();")
    assert breaks(released, deployment.migrations_in(tmp_path)) == [f"lost: {released[0]}"]
