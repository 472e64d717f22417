"""Starting at login, with systemd or with launchd."""

import os
import plistlib
import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from crosspoll_common.errors import Problem

RESTART_SECONDS = 10
STOP_SECONDS = 40
_BY_HAND = "Have your init system run `crosspoll up`, as docs/always-on.md shows."


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    variables: Mapping[str, str]
    log: Path
    """For its output, where the manager keeps none."""


class Manager(Protocol):
    @property
    def file(self) -> Path: ...

    @property
    def advice(self) -> str: ...

    def install(self, launch: Launch) -> None:
        """Start it now, in place of an earlier one, and at each login."""

    def uninstall(self) -> None: ...

    def is_running(self) -> bool: ...


def find_manager() -> Manager:
    has_launchd, has_systemd = shutil.which("launchctl"), shutil.which("systemctl")
    if has_launchd and (sys.platform == "darwin" or not has_systemd):
        return Launchd()
    if has_systemd:
        return Systemd()
    raise Problem(f"This machine has neither systemd nor launchd. {_BY_HAND}")


class Systemd:
    UNIT = "crosspoll.service"
    advice = (
        "It stops when you log out. To run from boot instead: loginctl enable-linger\n"
        "Its output: journalctl --user --unit crosspoll"
    )

    @property
    def file(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config / "systemd/user" / self.UNIT

    def install(self, launch: Launch) -> None:
        if not _succeeds("systemctl", "--user", "show-environment"):
            raise Problem(f"systemd has no session for you, as in a container or su. {_BY_HAND}")
        _write(self.file, self._unit(launch).encode())
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.UNIT)
        _run("systemctl", "--user", "restart", self.UNIT)

    def uninstall(self) -> None:
        _run("systemctl", "--user", "disable", "--now", self.UNIT)
        self.file.unlink()
        _run("systemctl", "--user", "daemon-reload")

    def is_running(self) -> bool:
        return _succeeds("systemctl", "--user", "is-active", "--quiet", self.UNIT)

    def _unit(self, launch: Launch) -> str:
        program, *arguments = launch.command
        if set(program) & set("\"'\\"):
            raise Problem(f"systemd cannot run {program}. Install to a path without quotes or \\.")
        command = [f":{program}", *arguments]  # The colon keeps $ from being a variable.
        variables = (f"{name}={value}" for name, value in launch.variables.items())
        lines = [
            "[Unit]",
            "Description=crosspoll",
            "",
            "[Service]",
            f"ExecStart={' '.join(map(self._quoted, command))}",
            *(f"Environment={self._quoted(variable)}" for variable in variables),
            "Restart=on-failure",
            f"RestartSec={RESTART_SECONDS}",
            "# crosspoll stops its servers itself, once it has finished with them.",
            "KillMode=mixed",
            f"TimeoutStopSec={STOP_SECONDS}",
            "",
            "[Install]",
            "WantedBy=default.target",
        ]
        return "\n".join(lines) + "\n"

    @staticmethod
    def _quoted(word: str) -> str:
        escapes = {"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n", "\r": "\\r"}
        return f'"{word.translate(str.maketrans(escapes))}"'


class Launchd:
    LABEL = "crosspoll"
    advice = "It stops when you log out. Its output is in the data folder, in logs/service.log."

    def __init__(self) -> None:
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self.LABEL}"

    @property
    def file(self) -> Path:
        return Path.home() / "Library/LaunchAgents" / f"{self.LABEL}.plist"

    def install(self, launch: Launch) -> None:
        agent = {
            "Label": self.LABEL,
            "ProgramArguments": list(launch.command),
            "EnvironmentVariables": dict(launch.variables),
            "RunAtLoad": True,
            "KeepAlive": {"SuccessfulExit": False},
            "ThrottleInterval": RESTART_SECONDS,
            "ExitTimeOut": STOP_SECONDS,
            "StandardOutPath": str(launch.log),
            "StandardErrorPath": str(launch.log),
        }
        _write(self.file, plistlib.dumps(agent))
        load = ("launchctl", "bootstrap", self._domain, str(self.file))
        if _succeeds("launchctl", "bootout", self._target):
            for _ in range(STOP_SECONDS):  # It is refused until the earlier one has stopped.
                if _succeeds(*load):
                    return
                time.sleep(1)
        _run(*load)

    def uninstall(self) -> None:
        _succeeds("launchctl", "bootout", self._target)  # It may not be loaded.
        self.file.unlink()

    def is_running(self) -> bool:
        return "state = running" in _attempt("launchctl", "print", self._target).stdout


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _attempt(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace")


def _succeeds(*command: str) -> bool:
    return _attempt(*command).returncode == 0


def _run(*command: str) -> None:
    if (done := _attempt(*command)).returncode:
        raise Problem(f"`{' '.join(command)}` failed: {done.stderr.strip() or done.returncode}")
