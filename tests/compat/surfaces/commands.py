"""The commands, with their arguments and flags."""

from datetime import datetime
from enum import EnumType
from importlib import import_module
from typing import Literal, get_args, get_origin

from typer.main import get_group

from crosspoll_cli.main import COMMANDS
from tests.compat.promises import ITSELF, Promise


def promises():
    for panel in COMMANDS.values():
        for name, (module, _) in panel.items():
            app = import_module(f"crosspoll_cli.commands.{module}").app
            yield from promises_of(f"crosspoll {name}", get_group(app).commands[name])


def promises_of(words, command):
    yield Promise(words)
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for parameter in command.params:
        is_argument = parameter in arguments
        names = [*parameter.opts, *parameter.secondary_opts]
        names = [f"argument {arguments.index(parameter) + 1}"] if is_argument else names
        for name in names:
            yield from (Promise(words, name, trait) for trait in _traits(parameter))
        if parameter.required:
            yield Promise(words, ITSELF, f"needs {names[0]}")
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from promises_of(f"{words} {name}", subcommand)


def _traits(parameter):
    yield "flag" if getattr(parameter, "is_flag", False) else "value"
    kind = parameter.type_descriptor.annotation
    if choices := _choices(kind):
        yield "needs one of these"
        yield from (f"= {choice}" for choice in choices)
    elif kind in (int, float, datetime):
        yield f"needs {kind.__name__}"
    if parameter.multiple or parameter.nargs == -1:
        yield "repeats"


def _choices(kind):
    if isinstance(kind, EnumType):
        return [member.value for member in kind]
    if get_origin(kind) is Literal:
        return get_args(kind)
    return [choice for inner in get_args(kind) for choice in _choices(inner)]
