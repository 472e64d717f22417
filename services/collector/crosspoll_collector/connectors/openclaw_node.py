"""Where a phone that is paired with OpenClaw is, by OpenClaw's own command."""

import asyncio
import json
import os
import re
import shlex
import signal
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Any

from pydantic import BaseModel, Field, field_validator

from crosspoll_collector.connectors import Connector, Errand, Options, Reading
from crosspoll_collector.connectors.openclaw.turns import instant
from crosspoll_collector.readers.text import NAME_LENGTH, one_line
from crosspoll_common.config import PREFIX
from crosspoll_common.errors import Problem
from crosspoll_events.observations import Fix, GeoPoint

DEADLINE_SECONDS = 45.0
MOST_OUTPUT = 2**16
MOST_OBJECTS = 100
"""Each may have to be read to the end of the output."""

_LOCATION_GET = ("nodes", "location", "get")
_HOW = ("--accuracy", "balanced", "--max-age", "60000", "--json")
_NEEDS_THE_PERSON = {
    "LOCATION_DISABLED": "Location is off in the phone's OpenClaw app. Turn it on in its settings.",
    "LOCATION_PERMISSION_REQUIRED": (
        "The phone does not let OpenClaw see its location. Allow that in the phone's settings."
    ),
    "(unknown|ambiguous) node": (
        "OpenClaw knows no single node by that name. Take the id from `openclaw nodes status`."
    ),
    "command not allowed": (
        "OpenClaw does not allow location.get on this node. Allow it in the gateway's settings."
    ),
}
_ASLEEP = re.compile(
    "BACKGROUND_UNAVAILABLE|LOCATION_TIMEOUT|LOCATION_UNAVAILABLE"
    "|node (not |dis)connected|node invoke timed out"
)


class NodeOptions(Options):
    node: str
    """The phone's id or name, as `openclaw nodes status` lists it."""

    @field_validator("node")
    @classmethod
    def _no_option(cls, node: str) -> str:
        if not node or node.startswith("-") or node != one_line(node, NAME_LENGTH):
            raise ValueError("give an id or a name that `openclaw nodes status` lists")
        return node


class _Position(BaseModel, allow_inf_nan=False):
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)
    accuracy: float | None = Field(default=None, alias="accuracyMeters")
    speed: float | None = Field(default=None, alias="speedMps")
    timestamp: Any = None


async def read(options: NodeOptions, errand: Errand) -> Reading:
    if not errand.may_use_host:
        raise Problem(
            "This account may not run the server's programs. Send positions by OwnTracks instead."
        )
    arguments = (*_LOCATION_GET, "--node", options.node, *_HOW)
    status, output = await _run(errand.config.openclaw_command, arguments)
    name = f"OpenClaw node {options.node}"
    if status == 0 and (fix := await asyncio.to_thread(fix_in, output, errand.now)):
        return Reading(kind="location", name=name, fixes=(fix,))
    for error, remedy in _NEEDS_THE_PERSON.items():
        if re.search(error, output):
            raise Problem(remedy)
    if _ASLEEP.search(output):
        warning = "The phone gave no position. It may be asleep, or the app in the background."
        return Reading(kind="location", name=name, warnings=(warning,))
    # The output is not repeated: it may hold the gateway's token.
    raise Problem(
        f"OpenClaw gave no position (exit status {status}). To see why, run "
        f"`openclaw nodes location get --node {shlex.quote(options.node)}` on the server."
    )


def fix_in(output: str, now: datetime) -> Fix | None:
    """The first position in it, whatever banners come before and whatever is wrapped round it."""
    for brace in islice(re.finditer(r'\{\s*\\?"', output), MOST_OBJECTS):
        rest = output[brace.start() :]
        if brace[0].endswith('\\"'):  # JSON within a JSON string.
            rest = rest.replace('\\"', '"')
        try:
            position = _Position.model_validate(json.JSONDecoder().raw_decode(rest)[0])
        except (ValueError, RecursionError):
            continue
        return Fix(
            time=min(instant(position.timestamp) or now, now),
            point=GeoPoint(lat=position.lat, lng=position.lon),
            accuracy_m=_known(position.accuracy),
            speed_mps=_known(position.speed),
        )
    return None


def _known(measure: float | None) -> float | None:
    """iOS reports what it does not know as -1."""
    return measure if measure is not None and measure >= 0 else None


async def _run(command: str, arguments: Sequence[str]) -> tuple[int, str]:
    child = await _start(command, arguments)
    assert child.stdout
    try:
        async with asyncio.timeout(DEADLINE_SECONDS):
            try:
                await child.stdout.readexactly(MOST_OUTPUT)
            except asyncio.IncompleteReadError as end:
                return await child.wait(), end.partial.decode(errors="replace")
        raise Problem(f"OpenClaw printed far more than a position. Check {PREFIX}OPENCLAW_COMMAND.")
    except TimeoutError:
        raise Problem(
            f"OpenClaw did not answer in {DEADLINE_SECONDS:g} seconds. Check that its gateway runs."
        ) from None
    finally:
        if child.returncode is None or not child.stdout.at_eof():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)  # The group: the command starts itself again.
            with suppress(TimeoutError):
                await asyncio.wait_for(child.communicate(), timeout=1)


async def _start(command: str, arguments: Sequence[str]) -> asyncio.subprocess.Process:
    try:
        program, *prefix = shlex.split(command)
        return await asyncio.create_subprocess_exec(
            program,
            *prefix,
            *arguments,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            env={name: value for name, value in os.environ.items() if not name.startswith(PREFIX)},
            start_new_session=True,
        )
    except (OSError, ValueError):
        raise Problem(
            "The openclaw command cannot be started on the server. "
            f"Install it, or put its path in {PREFIX}OPENCLAW_COMMAND."
        ) from None


CONNECTOR = Connector(
    summary="Your phone's location, through OpenClaw",
    options=NodeOptions,
    read=read,
    identity=lambda options: options.node,
    cadence="location",
)
