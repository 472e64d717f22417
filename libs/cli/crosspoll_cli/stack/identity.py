"""Who Postgres runs as.

It refuses to be root, and another account may be unable to enter the folders that lead to its
programs and data. launcher.py has two ways round that, neither of which opens those folders.
"""

import os
import pwd
import sys
from pathlib import Path

from crosspoll_cli.stack.command import Command, Identity
from crosspoll_common.errors import Problem

FOR_ROOT: tuple[Identity, ...] = ("namespace", "nobody") if sys.platform == "linux" else ()


def choose(program: Path, folder: Path) -> Identity:
    """The first identity, other than root's, that can run the program and write to the folder."""
    if os.geteuid() != 0:
        return "unchanged"
    reasons = []
    for identity in FOR_ROOT:
        probe = 'test -x "$0" && test -w "$1"'
        failure = Command(["/bin/sh", "-c", probe, program, folder], identity).run()
        if failure is None:
            return identity
        reasons.append(f"- {identity}: {failure or 'cannot reach the files'}")
    remedy = (
        "Postgres refuses to run as root, and this machine does not let it take another identity. "
        "Run crosspoll as an ordinary user, or configure a Postgres URL."
    )
    raise Problem("\n".join([remedy, *reasons]))


def hand_over(folder: Path, identity: Identity) -> None:
    """Make the folder the identity's own, as Postgres demands of its data."""
    owner = pwd.getpwnam("nobody").pw_uid if identity == "nobody" else os.geteuid()
    if folder.stat().st_uid != owner:
        # The folder itself goes last, so that an interrupted run is repeated.
        for path in [*folder.rglob("*"), folder]:
            os.lchown(path, owner, -1)
