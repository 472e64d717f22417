"""Reading what people type on the command line."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from crosspoll_common.errors import Problem

M = TypeVar("M", bound=BaseModel)


def assignments(pairs: Iterable[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not (equals and key):
            raise Problem(f"Write {pair!r} as KEY=VALUE, such as safety.max_per_hour=5.")
        values[key] = f"{values[key]},{value}" if key == "email" and key in values else value
    return values


def instant(text: str, option: str, zone: tzinfo | None) -> datetime:
    """A date or a date-time, in `zone` (or this machine's) unless it has an offset."""
    try:
        parsed = datetime.fromisoformat(text.strip())
        if 1900 <= parsed.year <= 2200:
            return parsed.replace(tzinfo=parsed.tzinfo or zone).astimezone(UTC)
    except ValueError:
        pass
    raise Problem(f"{option} cannot be {text!r}. Write it like 2026-03-17 or 2026-03-17T09:30.")


def validated(body: type[M], /, **values: object) -> M:
    """The body of a request, or a message about the first thing that is wrong with it."""
    try:
        return body.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        why = first["msg"].removeprefix("Value error, ")
        raise Problem(": ".join([*map(str, first["loc"][:1]), why]) + ".") from None


@contextmanager
def naming(file: Path) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise Problem(f"{file}: {problem}") from None
