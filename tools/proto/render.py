"""Messages as the text of `.proto` files, one file for each Python module."""

import inspect
import re
import sys
import textwrap
from collections.abc import Iterator, Mapping, Sequence

from .numbering import Numbering
from .schema import STRUCT, TIMESTAMP, Field, Message

PACKAGE = "crosspoll.v1"
FOLDER = PACKAGE.replace(".", "/")
WIDTH = 100
_WELL_KNOWN = {STRUCT: "google/protobuf/struct.proto", TIMESTAMP: "google/protobuf/timestamp.proto"}


def render(messages: Sequence[Message], recorded: Mapping[str, Numbering]) -> dict[str, str]:
    """The text of each file, by its path under `proto/`."""
    homes = _WELL_KNOWN | {message.name: _path(message.module) for message in messages}
    files = {}
    for module in sorted({message.module for message in messages}):
        own = [message for message in messages if message.module == module]
        used = {field.type.element for message in own for field in message.fields}
        imports = {homes[name] for name in used if name in homes} - {_path(module)}
        blocks = [
            [f"// Generated from {module} by `make proto`. Do not edit."],
            _comment(inspect.getdoc(sys.modules[module]) or ""),
            ['syntax = "proto3";'],
            [f"package {PACKAGE};"],
            [f'import "{path}";' for path in sorted(imports)],
            *(list(_message(message, recorded.get(message.name, Numbering()))) for message in own),
        ]
        files[_path(module)] = "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
    return files


def _path(module: str) -> str:
    return f"{FOLDER}/{module.rpartition('.')[2]}.proto"


def _message(message: Message, recorded: Numbering) -> Iterator[str]:
    numbers = recorded.updated(message.name, [field.name for field in message.fields])
    yield from _comment(message.comment)
    yield f"message {message.name} {{"
    for name in sorted(numbers.reserved, key=lambda name: numbers.reserved[name]):
        yield f"  reserved {numbers.reserved[name]};"
        yield f'  reserved "{name}";'
    for field in sorted(message.fields, key=lambda field: numbers.live[field.name]):
        yield from _comment(field.comment, indent="  ")
        yield f"  {_type(field)} {field.name} = {numbers.live[field.name]}{_options(field)};"
    yield "}"


def _type(field: Field) -> str:
    element = field.type.element
    match field.type.shape:
        case "list":
            return f"repeated {element}"
        case "map":
            return f"map<string, {element}>"
        case "single" if not element.islower():  # A message always tracks its presence.
            return element
        case _:
            # Without `optional`, protobuf drops a zero when it prints. Python would then miss a
            # required field, or put a default such as `enabled = True` in place of a `false`.
            return f"optional {element}"


def _options(field: Field) -> str:
    implied = re.sub(r"_+(.?)", lambda match: match[1].upper(), field.name)
    return "" if field.json_name == implied else f' [json_name = "{field.json_name}"]'


def _comment(text: str, indent: str = "") -> list[str]:
    lead = f"{indent}// "
    return [
        (lead + line).rstrip()
        for source_line in text.splitlines()
        for line in textwrap.wrap(source_line, WIDTH - len(lead), break_on_hyphens=False) or [""]
    ]
