"""`crosspoll service`, with stand-ins for systemctl and launchctl under a home of its own."""

import json
import os
import plistlib
import shutil
import stat
import subprocess

import pytest
from typer.testing import CliRunner

from crosspoll_cli.commands import autostart, running
from crosspoll_cli.variables import read_variables
from crosspoll_common.errors import Problem
from tests.support.stack import COMMAND

ANALYZE = shutil.which("systemd-analyze")
AWKWARD = 'my "data" 100% $HOME & \\more'
KEY = "sk-'a b#c"
UNIT = ".config/systemd/user/crosspoll.service"
AGENT = "Library/LaunchAgents/crosspoll.plist"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    variables = {"HOME": tmp_path, "PATH": tmp_path / "bin", "CROSSPOLL_DATA": tmp_path / AWKWARD}
    monkeypatch.setattr(os, "environ", {name: str(value) for name, value in variables.items()})
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    return tmp_path


@pytest.fixture
def stand_in(home):
    """Returns a function that gives the calls made so far."""

    def install(name, then=""):
        program = home / "bin" / name
        program.write_text(f"#!/bin/sh\necho \"$*\" >> '{home}/calls'\n{then}\n")
        program.chmod(0o755)
        return lambda: (home / "calls").read_text().splitlines()

    return install


def service(*arguments):
    return CliRunner().invoke(autostart.app, ["service", *arguments], catch_exceptions=False).stdout


def test_a_systemd_unit_is_installed_started_and_removed(home, stand_in):
    calls = stand_in("systemctl")
    assert "enable-linger" in service("install", "--public-url", "https://a.invalid")
    data = f'{home}/my \\"data\\" 100%% $HOME & \\\\more'
    assert {
        f'ExecStart=":{COMMAND}" "up" "--env-file={data}/service.env" '
        '"--public-url=https://a.invalid"',
        f'Environment="CROSSPOLL_DATA={data}"',
    } <= set((home / UNIT).read_text().splitlines())
    assert calls()[-2:] == ["--user enable crosspoll.service", "--user restart crosspoll.service"]
    assert json.loads(service("status", "--json"))["running"]

    service("uninstall")
    assert "--user disable --now crosspoll.service" in calls()
    assert not json.loads(service("status", "--json"))["installed"]
    assert "was not set" in service("uninstall")
    assert (home / AWKWARD).is_dir()


@pytest.mark.skipif(not ANALYZE, reason="It needs systemd-analyze.")
def test_systemd_finds_no_fault_in_the_unit(home, stand_in):
    stand_in("systemctl")
    service("install")
    done = subprocess.run([ANALYZE, "verify", "--man=no", home / UNIT], capture_output=True)
    assert done.returncode == 0
    assert b"crosspoll.service" not in done.stderr


def test_a_launchd_agent_is_installed_started_and_removed(home, stand_in):
    calls = stand_in("launchctl", 'echo "state = running"')
    service("install", "--port", "9000")
    agent = plistlib.loads((home / AGENT).read_bytes())
    options = [f"--env-file={home / AWKWARD}/service.env", "--port=9000"]
    assert agent["ProgramArguments"] == [COMMAND, "up", *options]
    assert agent["EnvironmentVariables"]["CROSSPOLL_DATA"] == str(home / AWKWARD)
    assert calls()[-1] == f"bootstrap gui/{os.getuid()} {home / AGENT}"
    assert "is running" in service("status")
    service("uninstall")
    assert calls()[-1] == f"bootout gui/{os.getuid()}/crosspoll"
    assert not (home / AGENT).exists()


def test_a_model_key_is_copied_only_if_named_and_kept_private(home, stand_in, monkeypatch):
    stand_in("systemctl")
    monkeypatch.setenv("CROSSPOLL_LOG_LEVEL", "debug")
    variables = home / AWKWARD / "service.env"
    assert "--env ANTHROPIC_API_KEY" in service("install")
    assert read_variables(variables) == {"CROSSPOLL_LOG_LEVEL": "debug"}
    service("install", "--env", "ANTHROPIC_API_KEY")
    service("install")
    assert read_variables(variables)["ANTHROPIC_API_KEY"] == KEY
    assert stat.S_IMODE(variables.stat().st_mode) == 0o600
    assert "sk-" not in (home / UNIT).read_text()


def test_up_takes_the_variables_and_the_public_url(home, monkeypatch):
    configs = []
    monkeypatch.setattr("crosspoll_cli.local.run_locally", lambda _, c, *a, **k: configs.append(c))
    (home / "env").write_text("# A comment\nexport CROSSPOLL_LOG_LEVEL='error'\n")
    running.up(env_file=home / "env", public_url="https://a.invalid")
    assert [(c.log_level, c.public_url) for c in configs] == [("error", "https://a.invalid")]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--env", "OPENAI_API_KEY"], "not set in this shell"),
        (["--env", "OPENAI_API_KEY=sk"], "name alone"),
        (["--public-url", "a.invalid/path"], "Write it like"),
        (["--config", "absent.yaml"], "cannot be read"),
    ],
)
def test_a_mistake_installs_nothing(home, stand_in, options, said):
    stand_in("systemctl")
    with pytest.raises(Problem, match=said):
        service("install", *options)
    assert not (home / UNIT).exists()


def test_without_a_service_manager_it_says_so(home, stand_in):
    with pytest.raises(Problem, match="neither systemd nor launchd"):
        service("install")
    stand_in("systemctl", "exit 1")
    with pytest.raises(Problem, match="no session for you"):
        service("install")
    assert not (home / UNIT).exists()
