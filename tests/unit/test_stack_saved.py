"""What a folder remembers about its stack."""

from pathlib import Path

import pytest

from crosspoll_cli.stack import Addresses, LocalStack, saved_addresses
from crosspoll_cli.stack.saved import Saved
from crosspoll_common.errors import Problem


def test_a_folder_that_never_had_a_stack_has_no_addresses(tmp_path: Path) -> None:
    assert saved_addresses(tmp_path / "absent") is None


def test_configured_servers_are_neither_installed_nor_started(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("CROSSPOLL_CACHE", str(tmp_path / "cache"))
    urls = Addresses("nats://a.invalid", "postgresql://b.invalid", "redis://c.invalid")
    with LocalStack(tmp_path / "data", **vars(urls)) as stack:
        assert stack.addresses == urls == saved_addresses(tmp_path / "data")
        assert stack.pid("nats") is None
    assert not (tmp_path / "cache").exists()


def test_a_folder_from_before_devices_gains_a_port_and_a_key_and_keeps_them() -> None:
    saved = Saved(ports={"nats": 0})
    passwords = dict(saved.passwords)
    assert saved.device_access() is None
    saved.provide_for(["nats"])
    gained = saved.device_access()
    saved.provide_for(["nats"])
    assert gained is not None
    assert saved.device_access() == gained
    assert saved.passwords.items() > passwords.items()


def test_addresses_keep_their_passwords_out_of_tracebacks() -> None:
    assert "secret" not in repr(Addresses("nats://svc:secret@a.invalid", "", ""))


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"ports": {"nats": "x"}}'])
def test_a_damaged_file_is_reported_with_its_remedy(tmp_path: Path, content: str) -> None:
    (tmp_path / "stack.json").write_text(content)
    with pytest.raises(Problem, match=r"damaged\. Delete it"):
        saved_addresses(tmp_path)


def test_a_folder_that_cannot_be_created_names_the_setting(tmp_path: Path) -> None:
    (tmp_path / "file").touch()
    with pytest.raises(Problem, match="CROSSPOLL_DATA"), LocalStack(tmp_path / "file/data"):
        pass
