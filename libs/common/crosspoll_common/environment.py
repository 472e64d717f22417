"""Settings that come from the environment alone, such as the keys of outside services."""

from typing import Self

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from crosspoll_common.errors import Problem


class EnvironmentSettings(BaseSettings):
    """Each is read from the variable of its name, unless it is given."""

    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, hide_input_in_errors=True)

    @classmethod
    def from_environment(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            first = error.errors()[0]
            advice = first["msg"].removeprefix("Value error, ")
            raise Problem(f"{str(first['loc'][0]).upper()}: {advice}.") from None
