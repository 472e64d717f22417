"""Finds the answer among what models put round it."""

import json
import math
import re
from dataclasses import dataclass

from pydantic import ValidationError

from crosspoll_llm.contract import T
from crosspoll_llm.failure import Failure

MAX_CHARACTERS = 500_000
MAX_DEPTH = 32
MAX_LANDMARKS = 200

_THOUGHT = "(?:think|thinking|reasoning)"
_THOUGHT_END = re.compile(f"</{_THOUGHT}>", re.IGNORECASE)
_FRESH_START = re.compile(f"</{_THOUGHT}>|```", re.IGNORECASE)
_LANDMARK = re.compile(
    rf"(?P<open><{_THOUGHT}>)|(?P<close></{_THOUGHT}>)|(?P<fence>```(?:json)?)"
    r'|(?P<json>\{\s*["}]|\[\s*[\[{])',
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Candidate:
    json: str
    fenced: bool


def extract(text: str, output: type[T]) -> tuple[T, tuple[str, ...]]:
    """The one value of this type in the text, and what was stripped to reach it."""
    if len(text) > MAX_CHARACTERS:
        raise Failure("unparsable", "The answer is too long to be read.")
    candidates, stripped = _scan(text)
    problem = "The answer holds no complete JSON object."
    fitting: list[tuple[T, bool]] = []
    for candidate in candidates:
        try:
            value = output.model_validate_json(candidate.json)
        except ValidationError as error:
            # Only the kind of error: its message and its path can both quote the answer.
            problem = f"The answer does not fit the schema ({error.errors()[0]['type']})."
            continue
        # Where every field has a default, any object at all would pass for an empty answer.
        if value.model_fields_set & output.model_fields.keys():
            fitting.append((value, candidate.fenced))
        else:
            problem = "The answer has none of the schema's fields."
    values = [value for value, fenced in fitting if fenced] or [value for value, _ in fitting]
    if not values:
        raise Failure("unparsable", problem)
    if any(value != values[0] for value in values):
        raise Failure("unparsable", "The model gave several different answers.")
    return values[0], tuple(sorted(stripped | ({"prose"} if len(candidates) > 1 else set())))


def _scan(text: str) -> tuple[list[_Candidate], set[str]]:
    """Reads left to right, so that a tag or a fence inside a JSON string is left alone."""
    candidates: list[_Candidate] = []
    stripped: set[str] = set()
    position, fenced = 0, False
    for _ in range(MAX_LANDMARKS):
        mark = _LANDMARK.search(text, position)
        if text[position : mark.start() if mark else None].strip():
            stripped.add("prose")
        if not mark:
            return candidates, stripped
        position = mark.end()
        if mark["open"]:
            stripped.add("think")
            end = _THOUGHT_END.search(text, position)
            position = end.end() if end else len(text)
        elif mark["close"]:
            # The chat template opened this thought, so all that came before was part of it.
            candidates, stripped, fenced = [], {"think"}, False
        elif mark["fence"]:
            stripped.add("fence")
            fenced = not fenced
        elif length := _json_length(text[mark.start() :]):
            position = mark.start() + length
            candidates.append(_Candidate(text[mark.start() : position], fenced))
        else:
            # An object inside a broken one is a fragment of the answer, not the answer.
            stripped.add("prose")
            restart = _FRESH_START.search(text, position)
            position = restart.start() if restart else len(text)
    raise Failure("unparsable", "The answer is in too many pieces to be read.")


def _json_length(text: str) -> int:
    """Of the JSON that the text starts with; 0 if that is broken or too deep."""
    try:
        value, end = json.JSONDecoder(parse_float=_finite, parse_constant=_finite).raw_decode(text)
    except (ValueError, RecursionError):
        return 0
    return end if _fits(value, MAX_DEPTH) else 0


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError("not a finite number")
    return value


def _fits(value: object, depth: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    children = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_fits(child, depth - 1) for child in children)
