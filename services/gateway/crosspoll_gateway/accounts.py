"""Users and their settings. Both are read from the log itself, so a change is seen at once."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from crosspoll_common.errors import Problem
from crosspoll_common.records import Record
from crosspoll_common.resources import Resources
from crosspoll_common.tombstones import Erased
from crosspoll_events.accounts import SettingsChanged, UserAdded
from crosspoll_events.ceilings import Ceilings
from crosspoll_events.envelope import Event, EventFromTheFuture, UnreadableEvent
from crosspoll_events.settings_text import known_keys, resolve
from crosspoll_events.subjects import SYSTEM_USER, event_filter
from crosspoll_gateway.inbox import submit_if_last_is

OWNER = "owner"
DEVICE_ZONE = "device.timezone"
"""Among a user's overrides: the zone that a device last reported. Their own choice wins."""


async def add_user(resources: Resources, name: str, *, operator: bool) -> bool:
    """Returns False if the name is taken, or was an erased user's."""
    if name == SYSTEM_USER:
        raise Problem(f"The name {name} is reserved. Choose another.")
    if await resources.log.tombstones.of(name):
        return False
    return await open_account(resources, name, operator=operator)


async def open_account(resources: Resources, name: str, *, operator: bool) -> bool:
    """This lifts a tombstone, so nothing must be left of the name's former account."""
    added = await submit_if_last_is(resources, name, UserAdded(operator=operator), 0)
    await change_settings(resources, name)
    return added is not None


async def user_exists(resources: Resources, name: str) -> bool:
    return bool(await _added(resources, name)) and not await resources.log.tombstones.of(name)


async def user_names(resources: Resources) -> list[str]:
    added = await _latest_by_user(resources, UserAdded)
    return [name for name in sorted(added) if not await resources.log.tombstones.of(name)]


async def account_id(resources: Resources, name: str) -> str:
    """Empty if there is no such user."""
    with suppress(UnreadableEvent):
        if added := await _added(resources, name):
            return added.event().id
    return ""


def ceilings_of(resources: Resources) -> Ceilings:
    return Ceilings.parse(resources.config.ceilings)


async def settings_of(resources: Resources, user: str) -> SettingsChanged:
    return (await _last_settings(resources, user))[1] or _resolved(resources, {})


async def change_settings(
    resources: Resources, user: str, values: Mapping[str, str] = {}, reset: Collection[str] = ()
) -> SettingsChanged:
    ceilings_of(resources).check({key: values[key] for key in values if key != DEVICE_ZONE})
    while True:
        sequence, current = await _last_settings(resources, user)
        kept = {k: v for k, v in (current.overrides if current else {}).items() if k not in reset}
        changed = _resolved(resources, {**kept, **values})
        if changed == current or await submit_if_last_is(resources, user, changed, sequence):
            return changed


async def follow_defaults(resources: Resources) -> None:
    """Log new settings for each user whom new defaults or ceilings affect."""
    latest = await _latest_by_user(resources, SettingsChanged)
    for user, record in latest.items():
        current = _settings_in(record)
        if current is None or current != _resolved(resources, current.overrides):
            with suppress(Erased):
                await change_settings(resources, user)


async def _latest_by_user(resources: Resources, kind: type[Event]) -> dict[str, Record]:
    log = resources.log
    batches = log.read([event_filter(type_name=kind.name)], 0, await log.last_sequence())
    return {record.user: record async for records in batches for record in records}


async def _added(resources: Resources, name: str) -> Record | None:
    return await resources.log.last(event_filter(user=name, type_name=UserAdded.name))


def _resolved(resources: Resources, overrides: dict[str, str]) -> SettingsChanged:
    # A key that this release does not know is kept for the one that does.
    usable = {key: text for key, text in overrides.items() if key in known_keys()}
    followed = {"timezone": overrides[DEVICE_ZONE]} if DEVICE_ZONE in overrides else {}
    settings = resolve(resources.config.defaults, followed, usable)
    # What they chose is kept as it is, and comes back if the ceiling is raised.
    return SettingsChanged(settings=ceilings_of(resources).clamp(settings), overrides=overrides)


async def _last_settings(resources: Resources, user: str) -> tuple[int, SettingsChanged | None]:
    record = await resources.log.last(event_filter(user=user, type_name=SettingsChanged.name))
    return (record.sequence, _settings_in(record)) if record else (0, None)


def _settings_in(record: Record) -> SettingsChanged | None:
    try:
        data = record.event().data
    except EventFromTheFuture:
        raise
    except UnreadableEvent:  # The services have parked it, and must not be left without settings.
        return None
    assert isinstance(data, SettingsChanged)
    return data
