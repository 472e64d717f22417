"""The caller, and their settings."""

from fastapi import APIRouter

from crosspoll_client.models import DeviceZone, Identity, SettingsEdit, UserSettings
from crosspoll_client.people import Ceilings
from crosspoll_common.errors import Problem
from crosspoll_events.accounts import SettingsChanged
from crosspoll_events.settings_text import checked, describe, known_keys, zone_name
from crosspoll_gateway.access import OnDevice, Signed
from crosspoll_gateway.accounts import DEVICE_ZONE, ceilings_of, change_settings, settings_of

routes = APIRouter(tags=["settings"])


@routes.get("/me")
async def identify(caller: OnDevice) -> Identity:
    return Identity(
        user=caller.user,
        operator=caller.operator,
        timezone=(await settings_of(caller.resources, caller.user)).settings.timezone,
        may_add_paths=caller.operator and caller.resources.config.local_files,
    )


@routes.get("/settings")
async def get_settings(caller: Signed) -> UserSettings:
    return _present(await settings_of(caller.resources, caller.user))


@routes.patch("/settings")
async def edit_settings(caller: Signed, edit: SettingsEdit) -> UserSettings:
    """All of the changes are made, or none."""
    values = checked(
        {
            key: ",".join(value) if isinstance(value, list) else str(value)
            for key, value in edit.values.items()
        }
    )
    reset = [key for name in edit.reset for key in _keys_under(name)]
    return _present(await change_settings(caller.resources, caller.user, values, reset))


@routes.get("/settings/ceilings")
async def get_ceilings(caller: Signed) -> Ceilings:
    """The operator's bounds on what may be chosen."""
    return Ceilings.model_validate(ceilings_of(caller.resources), from_attributes=True)


@routes.put("/zone", status_code=204)
async def report_zone(caller: OnDevice, zone: DeviceZone) -> None:
    """Where a device is. The person's zone follows it, unless they have set `timezone`."""
    await change_settings(caller.resources, caller.user, {DEVICE_ZONE: zone_name(zone.timezone)})


def _keys_under(name: str) -> list[str]:
    if keys := [key for key in known_keys() if key == name or key.startswith(f"{name}.")]:
        return keys
    raise Problem(f"There is no setting {name!r}. `crosspoll settings` lists them.")


def _present(current: SettingsChanged) -> UserSettings:
    chosen = tuple(key for key in current.overrides if key != DEVICE_ZONE)
    return UserSettings(values=describe(current.settings), chosen=chosen)
