"""A pack's description in YAML, and what is wrong with one, by line."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import regex  # type: ignore[import-untyped]
import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from crosspoll_common.errors import Problem
from crosspoll_domain_pack.files import as_text, read_bytes
from crosspoll_events.packs import FlagKind

MATCH_SECONDS = 1
LARGEST_PATTERN = 100_000
"""With its repeats written out, which the compiler does in memory."""
_PIECE = re.compile(r"\\.|\[(?:\\.|[^\\\[\]])+\]|\{(\d{1,10})(?:,\d*)?\}|.", re.DOTALL)

_Place = tuple[str | int, ...]


def matches(pattern: str, text: str) -> list[str]:
    """Of whole words, in any case. A pattern that backtracks without end raises `TimeoutError`."""
    found = _compiled(pattern).finditer(text, timeout=MATCH_SECONDS)
    return [match[0] for match in found if match[0]]


@cache
def _compiled(pattern: str) -> Any:
    return regex.compile(rf"(?<!\w)(?:{pattern})(?!\w)", regex.IGNORECASE)


def _checked(pattern: str) -> str:
    # A long pattern is folded over lines, and YAML makes a space of each fold.
    pattern = pattern.replace("| ", "|")
    if _written_out(pattern) > LARGEST_PATTERN:
        raise ValueError(f"its repeats come to over {LARGEST_PATTERN:,} characters")
    try:
        regex.compile(pattern)
        _compiled(pattern)
    except regex.error as error:
        raise ValueError(f"it is no regular expression ({error.msg})") from None
    except (KeyError, RecursionError):
        raise ValueError("its flags clash, or its groups are nested too deeply") from None
    return pattern


def _written_out(pattern: str) -> int:
    """Roughly its length then, counted only as far as the limit."""
    total, last, opened_at = 0, 0, list[int]()
    for piece in _PIECE.finditer(pattern):
        if piece[0] == "(":
            opened_at.append(total)
        elif piece[0] == ")" and opened_at:
            last = total - opened_at.pop()
        elif piece[1] or piece[0] == "+":
            total += last * int(piece[1] or 1)
        else:
            total, last = total + 1, 1
        if total > LARGEST_PATTERN:
            break
    return total


Words = Annotated[str, Field(min_length=1)]
Pattern = Annotated[Words, AfterValidator(_checked)]
Share = Annotated[float, Field(ge=0, le=1)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Sign(_Part):
    """A claim is flagged once the weights of its signs of one kind add up to 1."""

    kind: FlagKind = "other"
    reason: Words
    pattern: Pattern
    unless: Pattern | None = None
    weight: Share = 1


class EntityForm(_Part):
    kind: Words
    pattern: Pattern


class Notice(_Part):
    text: Words
    when: Pattern | None = None


class Description(_Part):
    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_-]{0,39}$")]
    keywords: list[Words] = []
    loose_keywords: list[Words] = []
    examples: Annotated[list[Words], Field(max_length=200)] = []
    always_deep: bool = False
    entities: list[EntityForm] = []
    notices: list[Notice] = []
    publishers: dict[Words, Share] = {}
    flags: list[Sign] = []


def read_description(path: Path) -> Description:
    text, lines = as_text(read_bytes(path, most_megabytes=1)), dict[_Place, int]()
    try:
        root = yaml.compose(text, yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode):
            raise Problem(f"{path} must hold `key: value` lines, such as `name: gardening`.")
        return Description.model_validate(_plain(root, (), lines, set()))
    except RecursionError:
        raise Problem(f"{path}: its YAML is nested too deeply.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise Problem(f"{path}{where}: {getattr(error, 'problem', 'not YAML')}.") from None
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling says more.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place = first["loc"]
        line = next((lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in lines), 1)
        key = next(part for part in reversed(place) if isinstance(part, str))
        why = {
            "extra_forbidden": "there is no such key; see docs/packs.md",
            "missing": "it is needed",
            "list_type": "it must be a list, such as [one, two]",
            "model_type": "each item must hold `key: value` lines",
            "string_pattern_mismatch": "use lower-case letters, digits, - and _",
        }.get(first["type"], first["msg"].removeprefix("Value error, ").replace("Input", "it"))
        raise Problem(f"{path}, line {line}: {key}: {why}.") from None


def _plain(node: yaml.Node, place: _Place, lines: dict[_Place, int], seen: set[int]) -> Any:
    """Every value stays text, so that the keyword `no` is not false."""
    if id(node) in seen:
        raise _mistake(node, "write this value again, instead of an alias to it")
    seen.add(id(node))
    lines.setdefault(place, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*place, n), lines, seen) for n, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    mapping = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _mistake(key, "a key must be a word")
        if (*place, key.value) in lines:
            raise _mistake(key, f"{key.value} is given twice; join the two")
        lines[*place, key.value] = key.start_mark.line + 1
        if value.value != "":  # A heading with all its lines commented out.
            mapping[key.value] = _plain(value, (*place, key.value), lines, seen)
    return mapping


def _mistake(node: yaml.Node, problem: str) -> yaml.YAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
