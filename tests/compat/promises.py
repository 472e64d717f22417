"""A surface is a set of promises, so one comparison and one format serve for all.

Most traits are offers, such as `flag` or `= pie`, and must stay. Those in `DEMANDS` burden whoever
uses the part. One may go, but none may be added to a part that was already offered.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

RELEASED = Path(__file__).with_name("released")
DEMANDS = ("needs ", "can be ")
ITSELF = "-"


class Promise(NamedTuple):
    thing: str
    """Such as a route, a command or a class."""
    part: str = ITSELF
    """Such as a field, a flag or a method."""
    trait: str = ""
    """Empty if all that is promised is that the part exists."""

    def __str__(self):
        place = self.thing if self.part == ITSELF else f"{self.thing} {self.part}"
        return f"{place}: {self.trait}" if self.trait else place


def breaks(released, present):
    released, present = _with_parts(released), _with_parts(present)
    lost = [each for each in released - present if not each.trait.startswith(DEMANDS)]
    demanded = [
        each
        for each in present - released
        if each.trait.startswith(DEMANDS) and Promise(each.thing, each.part) in released
    ]
    return sorted([*(f"lost: {each}" for each in lost), *(f"new: {each}" for each in demanded)])


def snapshot_of(surface):
    return RELEASED / f"{surface}.txt"


def as_text(promises):
    """A paragraph for each thing, with a line for each part. Things that are alike share one."""
    things = defaultdict(lambda: defaultdict(list))
    for thing, part, trait in sorted(set(promises)):
        things[thing][part] += [trait] if trait else []
    paragraphs = defaultdict(str)
    for thing, parts in things.items():
        lines = (" | ".join([part, *traits]) for part, traits in parts.items())
        paragraphs["".join(f" {line}\n" for line in lines if line != ITSELF)] += f"{thing}\n"
    return "\n".join(names + lines for lines, names in paragraphs.items())


def from_text(text):
    for paragraph in text.split("\n\n"):
        lines = paragraph.splitlines()
        parts = [line[1:].split(" | ") for line in lines if line.startswith(" ")]
        for thing in (line for line in lines if not line.startswith(" ")):
            yield Promise(thing)
            for part, *traits in parts:
                yield from (Promise(thing, part, trait) for trait in ("", *traits))


def _with_parts(promises):
    """A trait implies its part, and a part its thing."""
    return {
        implied
        for each in promises
        for implied in (each, Promise(each.thing, each.part), Promise(each.thing))
    }
