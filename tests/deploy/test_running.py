"""Every container's own command and environment, run as a process."""

import asyncio
import json
import re
import socket
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import nats
import pytest
from prometheus_client.parser import text_string_to_metric_families

from crosspoll_client import Client
from crosspoll_common import clock
from crosspoll_common.service import SERVICES
from tests.deploy.control_plane import of_kind
from tests.deploy.machine import Machine
from tests.deploy.monitoring import alert_expressions, dashboard_expressions, selectors
from tests.deploy.processes import Processes
from tests.support.calendars import calendar, meeting
from tests.support.servers import eventually

HTTP, MONITOR, WEBSOCKET = 8640, 8222, 8080
ANY_HOUR = {
    "delivery.quiet_hours": "off",
    "rules.morning_brief": "off",
    "rules.early_start": "off",
}


def on(*deployments):
    return pytest.mark.parametrize("machine", deployments, indirect=True)


def send_a_card(machine, user):
    """Through every service: a calendar goes in, a card comes out, and its answer is recorded."""
    [gateway] = machine.having_role("gateway")
    url = f"http://{machine.address(gateway)}:{HTTP}"
    with Client(url, gateway.env["CROSSPOLL_OWNER_TOKEN"]) as owner:
        token = owner.add_user(user).token
    with Client(url, token) as client:
        client.change_settings(ANY_HOUR)
        start = clock.now() + timedelta(minutes=10)
        client.upload_source("work.ics", calendar(meeting("Budget", start)))
        machine.processes.wait_for(client.cards)
        with closing(client.listen()) as deliveries:
            card = next(deliveries)
        client.answer(card.card_id, "dismiss")  # To accept would have a model downloaded.
        feedback = {"type": "feedback_recorded"}
        machine.processes.wait_for(lambda: list(client.stream("GET", "/events", params=feedback)))
    return card


def services(machine):
    return [container for container in machine.containers if container.role in SERVICES]


def logs_in_over_websocket(machine, node, user):
    password = json.loads(node.env[f"{user.upper()}_PASSWORD"])
    login = f"CONNECT {json.dumps({'user': user, 'pass': password})}\r\nPING\r\n".encode()
    with socket.create_connection((machine.address(node), WEBSOCKET), timeout=30) as connection:
        connection.sendall(
            b"GET /nats HTTP/1.1\r\nHost: nats\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        )
        with connection.makefile("rb") as replies:
            next(line for line in replies if b"INFO" in line)
            # One binary frame. A mask of zeros leaves its payload as it is.
            connection.sendall(b"\x82\xfe" + len(login).to_bytes(2) + bytes(4) + login)
            answer = next(line for line in replies if re.search(b"PONG|Authorization", line))
    return b"PONG" in answer


@on("production", "dev", "compose")
def test_the_probes_pass_and_a_card_flows(machine):
    assert "Budget" in send_a_card(machine, "ana").body
    for container in services(machine):
        assert machine.get(container, HTTP, "/health/deep").json()["status"] == "ok"
        # In a container it is read-only.
        assert not (machine.root(container) / "home").exists()


@on("production", "dev", "compose")
async def test_a_device_takes_a_card_at_each_node_and_is_cut_off_at_them_all(machine):
    [gateway] = machine.having_role("gateway")
    url = f"http://{machine.address(gateway)}:{HTTP}"
    with Client(url, gateway.env["CROSSPOLL_OWNER_TOKEN"]) as owner:
        device = owner.add_device("desk")
        assert device.websocket_url
        login = {"token": device.token, "inbox_prefix": device.inbox_prefix}
        connections = []
        for node in machine.having_role("nats"):
            address = f"ws://{machine.address(node)}:{WEBSOCKET}/nats"
            connections.append(await nats.connect(address, allow_reconnect=False, **login))
            jetstream = connections[-1].jetstream()
            consumer = await jetstream.pull_subscribe_bind(device.consumer, device.stream)
            card_id = await asyncio.to_thread(owner.send_test_card)
            async with asyncio.timeout(60):
                while card_id not in (message := (await consumer.fetch(1, 30))[0]).data.decode():
                    await message.ack_sync(30)
            await message.ack_sync(30)
            await eventually(lambda card_id=card_id: owner.card(card_id).received_at)
        owner.revoke_device("desk")
    await eventually(lambda: all(connection.is_closed for connection in connections))


@on("production")
def test_each_of_three_nodes_holds_every_stream_and_syncs_each_write(machine):
    nodes = machine.having_role("nats")
    assert len(nodes) == 3
    for node in nodes:
        settings = machine.get(node, MONITOR, "/varz").json()
        assert settings["max_payload"] == 8 * 2**20
        assert settings["jetstream"]["config"]["sync_always"]
        [account] = machine.get(node, MONITOR, "/jsz?streams=1&config=1").json()["account_details"]
        copies = {each["name"]: each["config"]["num_replicas"] for each in account["stream_detail"]}
        assert copies.keys() >= {"EVENTS", "DELIVERY"}
        assert set(copies.values()) == {3}


@on("production")
@pytest.mark.parametrize("user", ["svc", "sys", "auth"])
def test_no_service_account_can_log_in_over_the_websocket(machine, user):
    assert not logs_in_over_websocket(machine, machine.having_role("nats")[0], user)


def test_they_could_if_their_connection_types_were_not_limited(containers, tmp_path):
    [node] = [container for container in containers["compose"] if container.role == "nats"]
    config = node.mounts["/etc/nats"]["node.conf"].replace("[STANDARD]", "[STANDARD, WEBSOCKET]")
    node = replace(
        node,
        mounts=node.mounts | {"/etc/nats": {"node.conf": config}},
        probes=[f"tcp://localhost:{WEBSOCKET}"],
    )
    with Processes(tmp_path) as processes:
        machine = Machine(processes, [node])
        machine.start(node)
        machine.wait_for_probes()
        assert all(logs_in_over_websocket(machine, node, user) for user in ("svc", "sys", "auth"))


@on("production")
def test_the_ingress_leaves_out_the_health_checks_and_metrics_and_nothing_else(machine, rendered):
    [ingress] = of_kind(rendered["production"], "Ingress").values()
    [rule] = ingress["spec"]["rules"]
    paths = rule["http"]["paths"]
    prefixes = tuple(f"{path['path']}/" for path in paths if path["pathType"] == "Prefix")
    [gateway] = machine.having_role("gateway")
    routes = machine.get(gateway, HTTP, "/openapi.json").json()["paths"]
    hidden = {route for route in routes if not f"{route}/".startswith(prefixes)}
    assert hidden - {"/"} == {"/health", "/health/ready", "/health/deep", "/metrics"}


@on("production")
def test_what_the_alerts_and_the_dashboard_name_is_exported(machine):
    send_a_card(machine, "ben")
    text = "".join(machine.get(each, HTTP, "/metrics").text for each in services(machine))
    families = list(text_string_to_metric_families(text))
    samples = [sample for family in families for sample in family.samples]
    # A metric with labels has no sample until its first use.
    endings = {"counter": ["_total"], "histogram": ["_bucket", "_count", "_sum"]}
    names = {family.name + end for family in families for end in endings.get(family.type, [""])}

    named = selectors([*alert_expressions(), *dashboard_expressions()])
    assert ("crosspoll_verdicts_total", {"reason": "missed"}) in named
    for name, labels in named:
        assert name in names
        matching = (s for s in samples if s.name == name and labels.items() <= s.labels.items())
        assert not labels or any(matching), (name, labels)


@on("production")
def test_without_redis_the_probes_still_pass_and_a_card_still_flows(machine):
    [redis] = machine.having_role("redis")
    machine.processes.stop(redis.name)
    try:
        for container in services(machine):
            assert machine.get(container, HTTP, "/health/deep").status_code == 503
            assert all(machine.passes(container, probe) for probe in container.probes)
        assert "Budget" in send_a_card(machine, "cy").body
    finally:
        machine.start(redis)
        machine.wait_for_probes()
