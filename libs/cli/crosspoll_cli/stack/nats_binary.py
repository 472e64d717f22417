"""Find a nats-server that is recent enough."""

import re
import shutil
import subprocess
from pathlib import Path

from crosspoll_cli.stack import debian
from crosspoll_cli.stack.cache import Progress, cached, silent
from crosspoll_cli.stack.conda import conda_program
from crosspoll_common.errors import Problem

SPEC = "nats-server>=2.10.27,<3"
OLDEST = (2, 10)


def nats_server(progress: Progress = silent) -> Path:
    """The binary from conda-forge, else from PATH, else from Debian 13.

    The choice is kept as a link, so that later starts need no network and do not switch versions
    under the data.
    """

    def choose(folder: Path, lock: int) -> None:
        (folder / "nats-server").symlink_to(_first_usable(progress))

    link = cached("nats-server", choose) / "nats-server"
    if not link.exists():
        shutil.rmtree(link.parent, ignore_errors=True)
        cached("nats-server", choose)
    try:
        return _recent_enough(link.resolve())
    except Problem as problem:
        raise Problem(f"{problem} Delete {link.parent} to have another one chosen.") from None


def _first_usable(progress: Progress) -> Path:
    reasons = []
    for source in (_from_conda, _from_path, _from_debian):
        try:
            return _recent_enough(source(progress))
        except Problem as problem:
            reasons.append(f"- {problem}")
    remedy = "Found no nats-server 2.10 or later. Put one on PATH, or configure a NATS URL."
    raise Problem("\n".join([remedy, *reasons]))


def _from_conda(progress: Progress) -> Path:
    return conda_program(SPEC, "nats-server", progress=progress)


def _from_path(progress: Progress) -> Path:
    found = shutil.which("nats-server")
    if found is None:
        raise Problem("There is none on PATH.")
    return Path(found).absolute()


def _from_debian(progress: Progress) -> Path:
    def install(folder: Path, lock: int) -> None:
        progress("Installing nats-server from Debian 13 instead")
        debian.unpack("nats-server", folder, lock)

    return cached(f"nats-server-{debian.SUITE}", install) / "usr/sbin/nats-server"


def _recent_enough(program: Path) -> Path:
    try:
        said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    except OSError as error:
        raise Problem(f"{program} does not run: {error.strerror}.") from error
    version = re.search(r"(\d+)\.(\d+)\.\d+", said)
    if version is None:
        raise Problem(f"{program} does not report a version.")
    if (int(version[1]), int(version[2])) < OLDEST:
        raise Problem(f"{program} is version {version[0]}, older than 2.10.")
    return program
