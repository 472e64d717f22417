"""Run a server's programs apart from the terminal and from the user's environment."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

LAUNCHER = Path(__file__).with_name("launcher.py")

Identity = Literal["unchanged", "namespace", "nobody"]


@dataclass(frozen=True)
class Command:
    arguments: list[str | Path]
    identity: Identity = "unchanged"

    def spawn(self, output: IO[bytes]) -> subprocess.Popen[bytes]:
        """Start in the background. On Linux the program ends when the calling thread does."""
        return self._popen(subprocess.DEVNULL, output)

    def run(self, stdin: str = "") -> str | None:
        """Run to the end. Returns None on success, and what the program printed on failure."""
        with self._popen(subprocess.PIPE, subprocess.PIPE) as process:
            try:
                output, _ = process.communicate(stdin.encode())
            except BaseException:
                process.terminate()
                raise
        return output.decode(errors="replace").strip() if process.returncode else None

    def _popen(self, stdin: int, output: IO[bytes] | int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-ISB", LAUNCHER, str(os.getpid()), self.identity, *self.arguments],
            stdin=stdin,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd="/",
            env=_environment(),
            # Ctrl-C then reaches only the parent, which stops the servers after their clients.
            start_new_session=True,
        )


def _environment() -> dict[str, str]:
    # PGPORT, PGDATA and the like are meant for some other Postgres. On macOS, Postgres does not
    # start without a valid locale.
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
    return kept | {"LC_ALL": "C"}
