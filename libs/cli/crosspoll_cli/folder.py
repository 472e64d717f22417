"""The data folder, and the few files in it besides the servers' own."""

import fcntl
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_data_path


@dataclass(frozen=True)
class Folder:
    path: Path

    @classmethod
    def current(cls) -> Self:
        chosen = os.environ.get("CROSSPOLL_DATA")
        return cls(Path(chosen).expanduser().absolute() if chosen else user_data_path("crosspoll"))

    @property
    def secret_key(self) -> Path:
        return self.path / "secret.key"

    @property
    def tombstones(self) -> Path:
        return self.path / "tombstones.jsonl"

    @property
    def owner_token(self) -> Path:
        return self.path / "owner.token"

    @property
    def gateway_url(self) -> Path:
        return self.path / "gateway.url"

    @property
    def defaults(self) -> Path:
        return self.path / "defaults.json"

    @property
    def log(self) -> Path:
        return self.path / "logs" / "crosspoll.log"

    def is_running(self) -> bool:
        """`up` holds a lock on its address. Without that, the port may be anybody's by now."""
        with suppress(FileNotFoundError, NotADirectoryError), self.gateway_url.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def config_file(self, given: Path | None) -> Path | None:
        if named := given or os.environ.get("CROSSPOLL_CONFIG"):
            return Path(named)
        usual = self.path / "crosspoll.yaml"
        return usual if os.path.isfile(usual) else None  # noqa: PTH113  It never raises.
