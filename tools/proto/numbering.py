"""Field numbers, which never change. The generated files are their only record."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from crosspoll_common.errors import Problem

# These read only what `render` writes, which spares `write` a protobuf compiler.
_MESSAGE = re.compile(r"^message (\w+) \{$(.*?)^\}$", re.MULTILINE | re.DOTALL)
_FIELD = re.compile(r"^  \w[^=\n]* (\w+) = (\d+)", re.MULTILINE)
_RESERVED = re.compile(r'^  reserved (\d+);\n  reserved "(\w+)";', re.MULTILINE)


@dataclass(frozen=True)
class Numbering:
    """One message's numbers, by field name."""

    live: Mapping[str, int] = field(default_factory=dict)
    reserved: Mapping[str, int] = field(default_factory=dict)

    def updated(self, message: str, names: Sequence[str]) -> "Numbering":
        """New names take numbers that were never used, and names that are gone are reserved."""
        if reused := [name for name in names if name in self.reserved]:
            raise Problem(
                f"{message}.{reused[0]} was removed, and old events may still hold it. Choose "
                "another name or, if it was never released, delete its two `reserved` lines."
            )
        known = {**self.live, **self.reserved}
        unused = count(max(known.values(), default=0) + 1)
        return Numbering(
            live={name: known.get(name) or next(unused) for name in names},
            reserved={name: number for name, number in known.items() if name not in names},
        )


def recorded_in(files: Iterable[str]) -> dict[str, Numbering]:
    """By message name alone, so that a model keeps its numbers when it moves to another module."""
    return {
        message: Numbering(
            live={name: int(number) for name, number in _FIELD.findall(body)},
            reserved={name: int(number) for number, name in _RESERVED.findall(body)},
        )
        for text in files
        for message, body in _MESSAGE.findall(text)
    }
