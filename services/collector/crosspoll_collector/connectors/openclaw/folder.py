"""Finds OpenClaw's state folder, and reads each agent in whichever form it is stored."""

import os
from pathlib import Path

from crosspoll_collector.connectors.openclaw import database, jsonl
from crosspoll_collector.connectors.openclaw.turns import Findings, Scope
from crosspoll_common.errors import Problem

USUAL_PLACES = ("~/.openclaw", "~/.clawdbot", "~/.moltbot")


def read(given: str, scope: Scope) -> Findings:
    found = Findings()
    try:
        for agent in sorted((_root(given) / "agents").iterdir()):
            # A migration leaves the old files behind, so they count only without a database.
            if not database.read(agent / "agent" / "openclaw-agent.sqlite", scope, found):
                jsonl.read(agent / "sessions", scope, found)
    except PermissionError as error:
        raise Problem(
            f"No permission to read {error.filename}. Run crosspoll as the account that runs "
            "OpenClaw, or give the gateway's url and token."
        ) from None
    except OSError as error:
        raise Problem(
            f"Cannot read OpenClaw's state: {error.strerror}. Check the folder and the disk."
        ) from None
    return found


def _root(given: str) -> Path:
    chosen = given or os.environ.get("OPENCLAW_STATE_DIR", "").strip()
    places = (chosen,) if chosen else USUAL_PLACES
    for place in places:
        root = Path(os.path.expanduser(place))  # noqa: PTH111 (pathlib raises for ~nobody)
        if (root / "agents").is_dir():
            return root
    raise Problem(
        f"OpenClaw has no state in {' or '.join(places)}. Name the folder that holds `agents` "
        "with folder=PATH, or give the gateway's url and token."
    )
