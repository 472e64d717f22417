"""A server's log file."""

import os
import shutil
from pathlib import Path
from typing import IO

LIMIT = 4 * 1024 * 1024


class Log:
    """The server writes straight to the file, so that it never waits for this process."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._run_began = 0

    def open(self) -> IO[bytes]:
        """Open the file for one run of the server."""
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        self.trim()
        file = self.path.open("ab")
        self._run_began = file.tell()
        return file

    def trim(self) -> None:
        """Move the end of a full log to NAME.1. The server appends, so it need not be told."""
        if not self.path.exists() or self.path.stat().st_size <= LIMIT:
            return
        older = self.path.with_name(f"{self.path.name}.1")
        with self.path.open("r+b") as file, older.open("wb") as copy:
            file.seek(-LIMIT, os.SEEK_END)
            shutil.copyfileobj(file, copy)
            file.truncate(0)
        self._run_began = 0

    def tail(self) -> str:
        """The last lines of the latest run."""
        with self.path.open("rb") as file:
            file.seek(self._run_began)
            return "\n".join(file.read().decode(errors="replace").splitlines()[-12:])
