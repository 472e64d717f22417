"""What `crosspoll channel` makes of the gateway's answers."""

from contextlib import nullcontext
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from crosspoll_cli.commands import channels
from crosspoll_client.channels import Channel
from crosspoll_common.errors import Problem

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
PHONE = Channel(channel="phone", kind="ntfy", label="ntfy.sh", carries="routed", taken_at=NOON)


@pytest.fixture
def client(monkeypatch):
    fake = SimpleNamespace(
        channels=lambda: [PHONE],
        me=lambda: SimpleNamespace(timezone="Asia/Tokyo"),
        send_test_card=lambda _: "card",
    )
    monkeypatch.setattr(channels, "gateway", lambda: nullcontext(fake))
    return fake


def test_a_channel_that_is_down_fails_its_test_though_an_open_tab_took_the_card(client):
    problems = iter([None, "phone: ntfy.sh answered 502."])
    client.card = lambda _: SimpleNamespace(received_at=NOON, push_problem=next(problems))

    with pytest.raises(Problem, match="answered 502"):
        channels.test("phone")


def test_a_channels_last_use_is_in_the_persons_zone(client, capsys):
    channels.list_channels()

    assert "21:00" in capsys.readouterr().out
