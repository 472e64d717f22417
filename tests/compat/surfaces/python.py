"""What the author of a client, a plugin or a pack imports."""

import inspect
import pkgutil
import symtable
from enum import Enum
from importlib import import_module
from inspect import Parameter

from pydantic import BaseModel

from crosspoll_client import Client
from tests.compat.promises import ITSELF, Promise

FOR_AUTHORS = (
    "crosspoll_cli.stack",
    "crosspoll_collector.connectors",
    "crosspoll_collector.readers.reading",
    "crosspoll_collector.readers.text",
    "crosspoll_common.errors",
    "crosspoll_common.projection",
    "crosspoll_common.rules",
    "crosspoll_common.service",
    "crosspoll_common.testing",
    "crosspoll_domain_pack.pack",
    "crosspoll_outside",
    "crosspoll_predictor",
    "crosspoll_router.channels",
    "crosspoll_router.executors",
    "crosspoll_router.wording",
)
_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def promises():
    for module in (*_modules_of("crosspoll_client"), *map(import_module, FOR_AUTHORS)):
        yield from promises_of(module.__name__, inspect.getsource(module), vars(module))
    for module in _modules_of("crosspoll_events"):  # Their fields are held by `tools.proto`.
        names = _public_names(inspect.getsource(module), vars(module))
        yield from (Promise(module.__name__, ITSELF, name) for name in names)


def promises_of(module, source, namespace):
    for name in _public_names(source, namespace):
        value = namespace[name]
        # The client's bases are only how it is split into files, and it has all of their methods.
        if inspect.isclass(value) and value not in Client.__mro__[1:]:
            yield from _class(f"{module}.{name}", value)
        elif inspect.isfunction(inspect.unwrap(value)):
            yield from _function(module, name, value)
        else:
            yield Promise(module, ITSELF, name)


def _modules_of(package):
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    return [import_module(name) for name in (package, *(module.name for module in found))]


def _public_names(source, namespace):
    """What a module defines or lists in `__all__`, and not what it merely imports."""
    symbols = symtable.symtable(source, "module", "exec").get_symbols()
    defined = [each.get_name() for each in symbols if each.is_assigned()]
    return _public({*defined, *namespace.get("__all__", ())} & namespace.keys())


def _class(place, kind):
    yield from (Promise(place, ITSELF, trait) for trait in ("", *_traits_of_class(kind)))
    if not issubclass(kind, BaseModel | Enum) and inspect.isfunction(kind.__init__):
        yield from _function(place, ITSELF, kind.__init__, skip=1)
    for name in _members(kind):
        if inspect.isfunction(member := inspect.getattr_static(kind, name, None)):
            yield from _function(place, name, member, skip=1)
        elif isinstance(member, classmethod | staticmethod):
            yield from _function(place, name, getattr(kind, name))
        else:
            yield Promise(place, ITSELF, name)


def _members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("crosspoll_")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    return [name for name in _public(names) if not name.startswith("model_")]


def _traits_of_class(kind):
    for name, field in getattr(kind, "model_fields", {}).items():
        yield name
        if field.is_required():
            yield f"needs {name}"
    if issubclass(kind, BaseException):
        yield from (f"caught as {base.__name__}" for base in kind.__mro__[1:-2])
    for name in getattr(kind, "__abstractmethods__", ()):
        yield f"needs a subclass to define {name}"


def _function(place, name, function, skip=0):
    return (Promise(place, name, trait) for trait in _traits_of_function(function, skip))


def _traits_of_function(function, skip):
    yield "async def" if inspect.iscoroutinefunction(function) else "def"
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    for position, each in enumerate(parameters, 1):
        if each.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            yield "*" if each.kind is Parameter.VAR_POSITIONAL else "**"
            continue
        if each.kind is not Parameter.POSITIONAL_ONLY:
            yield f"{each.name}="
        if each.kind in _BY_POSITION:
            yield f"{position}={each.name}"
        if each.default is Parameter.empty:
            yield f"needs {each.name}"


def _public(names):
    return [name for name in names if not name.startswith("_")]
