"""The shared cache, and the choice of a nats-server."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from crosspoll_cli.stack import conda_program, nats_server
from crosspoll_cli.stack.cache import cached, silent
from crosspoll_cli.stack.postgres import postgres_server
from crosspoll_common.errors import Problem


@pytest.fixture(autouse=True)
def bare_machine(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """An empty cache, an empty channel, and nothing on PATH."""
    (tmp_path / "channel/noarch").mkdir(parents=True)
    (tmp_path / "channel/noarch/repodata.json").write_text('{"packages": {}}')
    monkeypatch.setenv("CROSSPOLL_CONDA_CHANNEL", (tmp_path / "channel").as_uri())
    monkeypatch.setenv("CROSSPOLL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


def put_on_path(version: str) -> Path:
    program = Path(os.environ["PATH"], "nats-server")
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\necho nats-server: v{version}\n")
    program.chmod(0o755)
    return program.resolve()


def test_concurrent_callers_install_once() -> None:
    installs: list[Path] = []
    with ThreadPoolExecutor(8) as threads:
        folders = set(
            threads.map(lambda _: cached("tool", lambda to, lock: installs.append(to)), range(8))
        )
    assert installs == list(folders)


def test_an_interrupted_install_is_begun_again_from_nothing() -> None:
    def interrupted(folder: Path, lock: int) -> None:
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("tool", interrupted)
    folder = cached("tool", lambda folder, lock: (folder / "whole").touch())
    assert (folder / "whole").exists()
    assert not (folder / "half").exists()


def test_an_unusable_cache_names_the_setting(tmp_path: Path) -> None:
    (tmp_path / "cache").touch()
    with pytest.raises(Problem, match="CROSSPOLL_CACHE"):
        conda_program("tool==1", "tool")


def test_a_cache_path_that_initdb_would_garble_is_refused(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("CROSSPOLL_CACHE", str(tmp_path / "$cache"))
    with pytest.raises(Problem, match="CROSSPOLL_CACHE to a path without"):
        postgres_server(silent)


def test_a_package_that_the_channel_lacks_names_the_setting() -> None:
    with pytest.raises(Problem, match=r"(?s)CROSSPOLL_CONDA_CHANNEL.*No candidates"):
        conda_program("tool==1", "tool")


def test_nats_falls_back_on_path_and_does_not_ask_the_channel_again() -> None:
    program = put_on_path("2.10.27")
    assert nats_server() == program
    lines: list[str] = []
    assert nats_server(lines.append) == program
    assert lines == []


def test_nats_is_chosen_again_when_the_chosen_one_has_gone(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    put_on_path("2.10.27")
    nats_server().unlink()
    monkeypatch.setenv("PATH", str(tmp_path / "other"))
    replacement = put_on_path("2.11.0")
    assert nats_server() == replacement


def test_nats_older_than_2_10_is_refused() -> None:
    put_on_path("2.9.10")
    with pytest.raises(Problem, match=r"version 2\.9\.10, older than 2\.10"):
        nats_server()
