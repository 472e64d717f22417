"""What cards may run."""

from fastapi import APIRouter, HTTPException

from crosspoll_client.actions import Command, Permission
from crosspoll_common.lookups import look_up
from crosspoll_events.actions import EXECUTORS_SUBJECT, Executors, ExecutorsWanted
from crosspoll_events.autonomy import ACTING, AutonomyGranted
from crosspoll_events.preferences import OWN
from crosspoll_gateway import intel
from crosspoll_gateway.access import Caller, Signed
from crosspoll_gateway.accounts import change_settings, settings_of
from crosspoll_gateway.inbox import PATIENCE_SECONDS

routes = APIRouter(tags=["actions"])


@routes.get("/actions")
async def list_commands(caller: Signed) -> list[Command]:
    """Any of them runs when you accept its card. Unasked, it must be allowed and trusted."""
    resources = caller.resources
    installed = await look_up(
        resources.log.nats,
        EXECUTORS_SUBJECT,
        ExecutorsWanted(),
        Executors,
        seconds=PATIENCE_SECONDS,
        of="router",
    )
    allowed = await _allowed(caller)
    levels = {each.kind: each.level for each in await intel.autonomy(caller) if each.plugin == OWN}
    return [
        Command(
            **dict(each),
            allowed=each.command in allowed,
            level=levels.get(each.command, "ask"),
            approved=levels.get(each.command) in ACTING,
        )
        for each in installed.executors
    ]


@routes.put("/actions/{command}")
async def permit_command(caller: Signed, command: str, permission: Permission) -> Command:
    await _command(caller, command)
    others = [name for name in await _allowed(caller) if name != command]
    allow = ",".join(others + [command] * permission.unasked)
    await change_settings(caller.resources, caller.user, {"actions.allow": allow})
    grant = AutonomyGranted(
        plugin=OWN, kind=command, level="notify" if permission.unasked else "ask"
    )
    await intel.tell(caller, grant)
    return await _command(caller, command)


async def _command(caller: Caller, name: str) -> Command:
    for command in await list_commands(caller):
        if command.command == name:
            return command
    raise HTTPException(404, "There is no such command. `crosspoll actions` lists them.")


async def _allowed(caller: Caller) -> tuple[str, ...]:
    return (await settings_of(caller.resources, caller.user)).settings.actions.allow
