"""Running the pinned build of buf."""

import subprocess
from pathlib import Path

from crosspoll_cli.stack import conda_program
from crosspoll_common.errors import Problem


def buf(folder: Path, command: str, *arguments: str | Path, advice: str = "") -> bytes:
    """Run a command on the module in `folder`, and return its output."""
    result = subprocess.run(
        [conda_program("buf==1.66.0", "buf"), command, *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    if result.returncode:
        findings = (result.stdout + result.stderr).decode(errors="replace")
        raise Problem(f"`buf {command}` failed:\n{findings}{advice}".rstrip())
    return result.stdout
