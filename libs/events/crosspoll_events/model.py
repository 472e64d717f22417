"""The base of everything that travels on the wire."""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema


class Model(BaseModel):
    """A frozen value that is camelCase in JSON and snake_case in Python.

    Unknown fields are ignored, so that a service can read what a newer one wrote.
    """

    model_config = ConfigDict(
        frozen=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        allow_inf_nan=False,
        defer_build=True,
        cache_strings="keys",  # Most values are ids, which only churn the cache.
    )

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, note in field_notes(cls).items():
            properties.get(to_camel(name), {})["description"] = note
        return schema


def field_notes(model: type[BaseModel]) -> dict[str, str]:
    """The docstring under each field.

    Pydantic can read them itself, but does so at import, where that is a third of a start-up.
    """
    ours = (base for base in reversed(model.__mro__) if issubclass(base, Model))
    return {name: note for base in ours for name, note in _own_notes(base)}


def _own_notes(model: type) -> tuple[tuple[str, str], ...]:
    return _notes_by_class(model.__module__).get(model.__name__, ())


@cache
def _notes_by_class(module: str) -> dict[str, tuple[tuple[str, str], ...]]:
    """Asked for a class, `inspect.getsource` would parse its whole module each time."""
    with suppress(KeyError, OSError, TypeError):  # It was made at run time, and has no source.
        body = ast.parse(inspect.getsource(sys.modules[module])).body
        return {each.name: tuple(_notes_in(each)) for each in body if type(each) is ast.ClassDef}
    return {}


def _notes_in(definition: ast.ClassDef) -> Iterator[tuple[str, str]]:
    for statements in pairwise(definition.body):
        match statements:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(note))):
                yield name, inspect.cleandoc(note)
