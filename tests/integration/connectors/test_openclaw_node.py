import asyncio
import json
from datetime import timedelta

import psutil
import pytest

from crosspoll_collector.connectors import openclaw_node
from crosspoll_collector.connectors.openclaw_node import CONNECTOR, fix_in
from crosspoll_common.errors import Problem
from crosspoll_events.observations import Fix, GeoPoint
from tests.support.errands import NOW, read
from tests.support.openclaw import FakeNodeCommand

PAYLOAD = {"lat": 48.2, "lon": 16.37}
POINT = GeoPoint(lat=48.2, lng=16.37)


@pytest.fixture
def phone(tmp_path):
    return FakeNodeCommand(tmp_path)


async def locate(phone, node="Ana's iPhone", **rest):
    return await read(CONNECTOR, {"node": node}, config={"openclaw_command": phone.command}, **rest)


async def test_the_command_gives_one_fix_and_sees_none_of_our_secrets(phone, monkeypatch):
    monkeypatch.setenv("CROSSPOLL_SECRET_KEY", "hush")
    then = NOW - timedelta(seconds=20)
    phone.is_at(48.2, 16.37, then, speedMps=-1)
    assert (await locate(phone)).fixes == (Fix(time=then, point=POINT, accuracy_m=12.5),)
    assert phone.last_call["arguments"][:5] == [
        "nodes",
        "location",
        "get",
        "--node",
        "Ana's iPhone",
    ]
    assert "CROSSPOLL_SECRET_KEY" not in phone.last_call["variables"]


@pytest.mark.parametrize(
    "output",
    [
        json.dumps({"ok": True, "result": {"payload": PAYLOAD}}, indent=2),
        json.dumps({"payloadJSON": json.dumps(PAYLOAD)}),
        f"🦞 OpenClaw {{beta}}\n{json.dumps(PAYLOAD)}\nAn update is available",
    ],
)
def test_a_wrapper_round_the_payload_does_not_matter(output):
    assert fix_in(output, NOW) == Fix(time=NOW, point=POINT)


@pytest.mark.parametrize("output", ["", '{"lat": 91, "lon": 0}', '{"lat": NaN, "lon": 0}', '{"lat'])
def test_what_is_no_position_gives_no_fix(output):
    assert fix_in(output, NOW) is None


@pytest.mark.parametrize(
    "error", ["LOCATION_BACKGROUND_UNAVAILABLE", "LOCATION_TIMEOUT", "node not connected"]
)
async def test_a_sleeping_phone_is_no_failure(phone, error):
    phone.fails(error)
    reading = await locate(phone)
    assert (reading.fixes, len(reading.warnings)) == ((), 1)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        ("LOCATION_DISABLED", "Turn it on"),
        ("LOCATION_PERMISSION_REQUIRED", "Allow that"),
        ("unknown node: x", "nodes status"),
        ("gateway closed, token=hush", "exit status 1"),
        pytest.param("x" * 500_000, "far more", id="flood"),
    ],
)
async def test_what_needs_the_person_is_a_problem(phone, error, words):
    phone.fails(error)
    with pytest.raises(Problem, match=words) as raised:
        await locate(phone)
    assert "hush" not in str(raised.value)


async def test_nothing_is_run_for_an_option_or_an_untrusted_account(phone):
    with pytest.raises(Problem, match="give an id"):
        await locate(phone, "--help")
    with pytest.raises(Problem, match="may not run"):
        await locate(phone, trusted=False)
    assert phone.last_call is None


async def test_a_missing_command_is_explained(phone, tmp_path):
    phone.command = str(tmp_path / "absent")
    with pytest.raises(Problem, match="CROSSPOLL_OPENCLAW_COMMAND"):
        await locate(phone)


async def test_a_command_that_hangs_is_given_up(phone, monkeypatch):
    monkeypatch.setattr(openclaw_node, "DEADLINE_SECONDS", 0.05)
    phone.prints("", then_sleeps=60)
    with pytest.raises(Problem, match="did not answer"):
        await locate(phone)


async def test_cancelling_ends_the_command(phone):
    phone.prints("", then_sleeps=60)
    reading = asyncio.create_task(locate(phone))
    while not (phone.last_call or reading.done()):
        await asyncio.sleep(0.01)
    reading.cancel()
    with pytest.raises(asyncio.CancelledError):
        await reading
    assert not psutil.pid_exists(phone.last_call["pid"])
