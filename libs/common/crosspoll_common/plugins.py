"""What connectors, carriers and executors share: an entry point, and options that people type."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, SecretStr, ValidationError

from crosspoll_common.errors import Problem


def installed(group: str) -> list[str]:
    return sorted(entry_points(group=group).names)


def load(group: str, name: str, noun: str) -> Any:
    """Only when it is wanted, so that a plugin which is broken costs nobody else anything."""
    for entry in entry_points(group=group, name=name):
        try:
            return entry.load()
        except Exception as error:
            raise Problem(
                f"The {noun} {name} cannot be loaded ({type(error).__name__}). "
                "Repair or reinstall the package that provides it."
            ) from error
    raise Problem(f"There is no {noun} {name!r}. They are {', '.join(installed(group))}.")


class Options(BaseModel):
    """What a person gives to add a source or a channel. It is encrypted before it is logged.

    A field's docstring is its help. A `SecretStr` is asked for without an echo.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, use_attribute_docstrings=True
    )

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            name, known = ".".join(map(str, first["loc"])), ", ".join(cls.model_fields)
            if first["type"] == "extra_forbidden":
                raise Problem(f"There is no option {name!r}. The options are {known}.") from None
            if first["type"] == "missing":
                raise Problem(f"The option {name} is needed. Add {name}=VALUE.") from None
            why = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise Problem(f"{name}: {why}." if name else f"{why}.") from None

    def as_text(self) -> dict[str, str]:
        """As they would be typed, secrets and all. A fixed default is left to the plugin."""
        fields = type(self).model_fields
        return {
            name: _as_typed(value)
            for name, value in self
            if value is not None and (name in self.model_fields_set or fields[name].default_factory)
        }


def _as_typed(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
