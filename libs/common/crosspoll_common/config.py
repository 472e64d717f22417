"""What an operator configures: a YAML file, overridden by CROSSPOLL_* variables."""

import os
import socket
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from crosspoll_common.errors import Problem
from crosspoll_events import settings_text
from crosspoll_events.ceilings import BOUNDED, Ceilings
from crosspoll_events.settings_text import BadSetting

PREFIX = "CROSSPOLL_"
CEILINGS = "ceilings."
MAX_FILE_BYTES = 1_000_000
_UNSET = SecretStr("")


class Config(BaseSettings):
    """How a process runs. In the file, these go under `server:`."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    nats_url: SecretStr = _UNSET
    nats_replicas: int = Field(default=1, ge=1, le=5)
    postgres_url: SecretStr = _UNSET
    postgres_pool: int = Field(default=16, ge=4)
    redis_url: SecretStr = _UNSET
    secret_key: SecretStr = _UNSET
    owner_token: SecretStr = _UNSET
    tombstones_file: Path | None = None
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=0, le=65_535)
    instance: str = Field(default_factory=lambda: f"{socket.gethostname()}-{os.getpid()}")
    lease_seconds: float = Field(default=10, ge=1)
    local_files: bool = False
    allow_private_sources: bool = False
    requests_per_minute: int = Field(default=3_000, ge=1)
    questions_per_minute: int = Field(default=600, ge=1)
    public_url: str = Field(default="", pattern=r"^(https?://[^\s/?#@]+/?)?$")
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = _UNSET
    oidc_name: str = ""
    oidc_scopes: str = "openid email profile"
    oidc_users: str = ""
    oidc_operators: str = ""
    oidc_session_hours: int = Field(default=168, ge=1, le=2_160)
    nats_auth_url: SecretStr = _UNSET
    nats_sys_url: SecretStr = _UNSET
    nats_issuer_seed: SecretStr = _UNSET
    device_nats_url: str = ""
    device_websocket_url: str = ""
    ntfy_url: str = "https://ntfy.sh"
    ntfy_internal_url: str = ""
    ntfy_token: SecretStr = _UNSET
    monthly_spend_cap_usd: float = Field(default=100, ge=0, le=1_000_000)
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    ranking_model: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    entailment_model: str = "cross-encoder/nli-deberta-v3-xsmall"
    packs: str = "finance,policy"
    company_list: str = ""
    twin_base_model: str = "HuggingFaceTB/SmolLM2-360M-Instruct"
    twin_epochs: int = Field(default=2, ge=1, le=20)
    twin_threads: int = Field(default_factory=lambda: max((os.cpu_count() or 1) // 2, 1), ge=1)
    google_calendar_url: str = "https://www.googleapis.com/calendar/v3"
    google_consent_url: str = "https://accounts.google.com/o/oauth2/v2/auth"
    google_token_url: str = "https://oauth2.googleapis.com/token"
    todoist_url: str = "https://api.todoist.com/api/v1"
    github_url: str = "https://api.github.com"
    open_meteo_url: str = "https://api.open-meteo.com/v1/forecast"
    openclaw_command: str = "openclaw"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    defaults: dict[str, str] = Field(default_factory=dict)
    """Every user's settings, where they have not chosen otherwise."""
    ceilings: dict[str, str] = Field(default_factory=dict)
    """Bounds on those, and on what users choose."""

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    def require(self, *names: str) -> None:
        if missing := [PREFIX + name.upper() for name in names if not getattr(self, name)]:
            raise Problem(f"Set {', '.join(missing)}, or run `crosspoll up`, which needs none.")


def load_config(path: Path | None) -> Config:
    values = read_config_file(path) if path else {}
    server: dict[str, Any] = _take_section(values, "server.") | {"defaults": {}, "ceilings": {}}
    for layer, origin in ((values, str(path)), (_variables(), "the environment")):
        try:
            Ceilings.parse(ceilings := _take_section(layer, CEILINGS))
            server["ceilings"] |= ceilings
            server["defaults"] |= settings_text.checked(layer)
        except BadSetting as error:
            raise Problem(f"In {origin}: {error}") from None
    try:
        return Config(**server)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        raise Problem(f"server.{name} ({PREFIX}{name.upper()}): {first['msg'].lower()}.") from None


def read_config_file(path: Path) -> dict[str, str]:
    """The file's dotted keys and their text, with or without the `crosspoll:` heading."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise Problem(f"{path} is over 1 MB, so it is not a configuration file.")
        tree = yaml.load(_decode(content), _TextLoader) or {}
    except OSError as error:
        raise Problem(f"{path} cannot be read: {error.strerror}.") from None
    except RecursionError:
        raise Problem(f"{path}: its YAML is nested too deeply.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f", line {mark.line + 1}" if mark else ""
        raise Problem(f"{path}{where}: {getattr(error, 'problem', 'not YAML')}.") from None
    if not isinstance(tree, dict):
        raise Problem(f"{path} must hold `key: value` lines, such as `timezone: Europe/Berlin`.")
    return {
        key.removeprefix("crosspoll."): ",".join(map(str, text)) if isinstance(text, list) else text
        for key, text in settings_text.flatten(tree)
        if text != ""  # A heading with all its lines commented out.
    }


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text. YAML's own guesses would make 23:00 the number 1380."""

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        if self.check_event(yaml.AliasEvent):
            mark = self.peek_event().start_mark  # type: ignore[no-untyped-call]
            raise yaml.MarkedYAMLError(problem="write the value, not an alias", problem_mark=mark)
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                problem = "a key must be a word"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if key.value in names:
                problem = f"{key.value} is given twice; join the two"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            names.add(key.value)
        return super().construct_mapping(node, deep)


def _decode(content: bytes) -> str:
    utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    # Only comments can hold more than ASCII, so a legacy encoding does no harm.
    return content.decode("utf-16" if utf16 else "utf-8-sig", "replace").replace("\xa0", " ")


def _variables() -> dict[str, str]:
    """CROSSPOLL_SAFETY__MAX_PER_HOUR is `safety.max_per_hour`. One underscore will do too."""
    keys = (*settings_text.known_keys(), *(CEILINGS + key for key in BOUNDED))
    known = {key.replace(".", "_"): key for key in keys}
    names = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in sorted(os.environ.items())
        if name.startswith(PREFIX) and value
    }
    if "defaults" in names:
        raise Problem(f"{PREFIX}DEFAULTS means nothing. Name each setting, as in {PREFIX}TIMEZONE.")
    if "ceilings" in names:
        raise Problem(
            f"{PREFIX}CEILINGS means nothing. Name each, as in {PREFIX}CEILINGS__ACTIONS__ALLOW."
        )
    return {
        known.get(name) or name.replace("__", "."): value
        for name, value in names.items()
        if name in known or "__" in name
    }


def _take_section(values: dict[str, str], prefix: str) -> dict[str, Any]:
    keys = [key for key in values if key.startswith(prefix)]
    return {key.removeprefix(prefix): values.pop(key) for key in keys}
