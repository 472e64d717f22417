"""Settings as people write them: dotted keys with text values, in a command, YAML or a variable."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from difflib import get_close_matches
from functools import cache
from importlib.metadata import entry_points
from typing import Any
from zoneinfo import available_timezones

from pydantic import ValidationError

from crosspoll_events.predictions import RULE_ENTRY_POINTS
from crosspoll_events.settings import DEFAULT_SETTINGS, Settings

QUIET = "delivery.quiet_hours"
MAX_ADDRESSES = 20
MAX_MODELS = 5
_OFF = ("off", "false", "no", "none", "null", "")
_CLOCK = r"(\d{1,2})(?:[:.](\d\d))?(?::00)?\s*([ap]m)?"


class BadSetting(ValueError):
    """The message names the key and says what it takes."""


def resolve(*layers: Mapping[str, str], base: Settings = DEFAULT_SETTINGS) -> Settings:
    """The base, overlaid with each layer in turn."""
    tree = base.model_dump(by_alias=False)
    for layer in layers:
        for key, text in layer.items():
            *sections, leaf = _field_path(key)
            branch = tree
            for section in sections:
                branch = branch[section]
            branch[leaf] = _parse(key, text)
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        first = error.errors()[0]
        key = _key(".".join(part for part in first["loc"] if isinstance(part, str)))
        raise BadSetting(f"{key} cannot be {first['input']!r}: {first['msg'].lower()}.") from None


def checked(values: Mapping[str, str]) -> dict[str, str]:
    """Validate what someone typed, and spell out the short forms of quiet hours."""
    plain: dict[str, str] = {}
    for typed, text in values.items():
        key = typed.strip().lower().removeprefix("crosspoll.")
        if key == QUIET:
            plain |= _quiet_hours(text.strip())
        elif key in known_keys():
            if key in (f"{QUIET}.start", f"{QUIET}.end"):
                plain.setdefault(f"{QUIET}.enabled", "on")
            plain[key] = text.strip()
        else:
            hint = _did_you_mean(key, known_keys()) or " `crosspoll settings` lists them."
            raise BadSetting(f"There is no setting {typed!r}.{hint}")
    resolve(plain)
    return plain


def describe(settings: Settings) -> dict[str, Any]:
    """Every key with its value."""
    rules = dict.fromkeys(_rule_names(), True)
    tree = settings.model_dump(mode="json", by_alias=False) | {"rules": rules | settings.rules}
    return {
        _key(path): value / 1e6 if path.endswith("_micro_usd") else value
        for path, value in flatten(tree)
    }


@cache
def known_keys() -> tuple[str, ...]:
    return tuple(describe(DEFAULT_SETTINGS))


def flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def zone_name(text: str) -> str:
    """The IANA name that `text` means, whatever its case."""
    if name := _zones().get(text.strip().lower().replace(" ", "_")):
        return name
    cities = {name.rpartition("/")[2]: full for name, full in _zones().items()} | _zones()
    close = get_close_matches(text.lower(), cities, n=1, cutoff=0.8)
    hint = f"Did you mean {cities[close[0]]}?" if close else "Use a name like Europe/Berlin."
    raise BadSetting(f"There is no time zone {text!r}. {hint}")


@cache
def _rule_names() -> list[str]:
    """Finding them opens a file of every installed package."""
    return sorted(entry_points(group=RULE_ENTRY_POINTS).names)


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime"})}


def _field_path(key: str) -> list[str]:
    return re.sub(r"_usd$", "_micro_usd", key).split(".", 1 if key.startswith("rules.") else -1)


def _key(field_path: str) -> str:
    snake = re.sub(r"[A-Z]", lambda capital: f"_{capital[0].lower()}", field_path)
    return snake.replace("_micro_usd", "_usd")


def _parse(key: str, text: str) -> object:
    if key == "timezone":
        return zone_name(text)
    if key == "email":
        return _addresses(text)
    if key in ("prediction.model", "research.model"):
        return _models(key, text)
    if key == "actions.allow":
        return _names(text)
    if key == "research.outside":
        return _names(text.lower())
    if key == "preferences.autonomy_cap":
        return text.lower()
    if key.endswith("_usd"):
        return _micro_dollars(key, text)
    if key.endswith(("_at", ".start", ".end")):
        return _clock(key, text)
    return text


def _addresses(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\s,;\[\]\"<>]+", text.lower())
    addresses = tuple(dict.fromkeys(word.strip("'").removeprefix("mailto:") for word in words))
    for address in addresses:
        if not re.fullmatch(r"[^@]{1,64}@[^@]{1,255}", address) or not address.isprintable():
            raise BadSetting(f"{address!r} is not an email address. Separate several with commas.")
    if len(addresses) > MAX_ADDRESSES:
        raise BadSetting(f"email takes at most {MAX_ADDRESSES} addresses.")
    return addresses


def _names(text: str) -> tuple[str, ...]:
    return () if text.lower() in _OFF else tuple(dict.fromkeys(re.findall(r"[\w.-]+", text)))


def _models(key: str, text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(re.findall(r"[^\s,\[\]\"']+", text)))
    if text.lower() in _OFF:
        return ()
    if len(names) > MAX_MODELS or not all(re.fullmatch(r"[\w./:@+-]{1,200}", n) for n in names):
        raise BadSetting(
            f"{key} cannot be {text!r}: write off, or up to {MAX_MODELS} names "
            "with commas between, such as claude-haiku,ollama:llama3.2."
        )
    return names


def _micro_dollars(key: str, text: str) -> int:
    try:
        dollars = Decimal(text.removeprefix("$"))
        if 0 <= dollars <= 1_000_000:
            return int(dollars * 1_000_000)
    except InvalidOperation:
        pass
    raise BadSetting(f"{key} cannot be {text!r}: write dollars, such as 1.50.")


def _clock(key: str, text: str) -> str:
    if match := re.fullmatch(_CLOCK, text.strip().lower()):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if half and 1 <= hour <= 12:
            hour = hour % 12 + (12 if half == "pm" else 0)
        if minute < 60 and (hour, minute) <= (24, 0):
            return f"{hour % 24:02}:{minute:02}"
    raise BadSetting(f"{key} cannot be {text!r}: write a time of day, such as 08:30.")


def _quiet_hours(text: str) -> dict[str, str]:
    if text.lower() in _OFF:
        return {f"{QUIET}.enabled": "off"}
    if text.lower() in ("on", "true", "yes"):
        return {f"{QUIET}.enabled": "on"}
    match [part.strip() for part in re.split(r"-|\N{EN DASH}|to", text)]:
        case [start, end]:
            return {f"{QUIET}.enabled": "on", f"{QUIET}.start": start, f"{QUIET}.end": end}
    raise BadSetting(f"{QUIET} cannot be {text!r}: write off, or a range such as 22:00-07:00.")


def _did_you_mean(key: str, keys: tuple[str, ...]) -> str:
    close = [known for known in keys if known.endswith(f".{key}")] or get_close_matches(key, keys)
    return f" Did you mean {close[0]}?" if close else ""
