"""The local stack, on real servers."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import nats
import psutil
import pytest
import redis

from crosspoll_cli.stack import (
    Addresses,
    Cluster,
    LocalStack,
    NatsPasswords,
    ServerName,
    identity,
    nats_config,
    nats_server,
    ports,
    saved_addresses,
    saved_device_access,
)
from crosspoll_cli.stack.command import Identity
from crosspoll_cli.stack.local import NAMES
from crosspoll_cli.stack.log import LIMIT
from crosspoll_common.errors import Problem

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")

CHECKPOINTER = "SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"
HOST_A_STACK = """
import pathlib, signal, sys
from crosspoll_cli.stack import LocalStack
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
with LocalStack(pathlib.Path(sys.argv[1])):
    print("ready", flush=True)
    signal.sigwait([signal.SIGINT])
    print("interrupted", flush=True)
    input()
"""


def sql(addresses: Addresses, statement: str) -> object:
    async def run() -> object:
        connection = await asyncpg.connect(addresses.postgres_url)
        try:
            return await connection.fetchval(statement)
        finally:
            await connection.close()

    return asyncio.run(run())


def publish(addresses: Addresses, payload: bytes = b"") -> int:
    """Append to a stream, and return the sequence."""

    async def run() -> int:
        async with await nats.connect(addresses.nats_url, allow_reconnect=False) as connection:
            await connection.jetstream().add_stream(name="TEST", subjects=["test"])
            return (await connection.jetstream().publish("test", payload)).seq

    return asyncio.run(run())


def assert_serving(addresses: Addresses) -> None:
    assert publish(addresses)
    assert sql(addresses, "SELECT current_database()") == "crosspoll"
    with redis.Redis.from_url(addresses.redis_url) as client:
        assert client.ping()


def port_of(url: str) -> int:
    return urlsplit(url).port or 0


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def other_process(folder: Path, *, ready: bool = True) -> Iterator[subprocess.Popen[bytes]]:
    """A process that runs a stack, alone in its process group as it would be in a terminal."""
    command: list[str | Path] = [sys.executable, "-c", HOST_A_STACK, folder]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True) as host:
        try:
            assert host.stdout
            assert not ready or host.stdout.readline() == b"ready\n"
            yield host
        finally:
            host.kill()


@pytest.fixture(scope="module")
def stopped_stack(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("stopped")
    with LocalStack(folder):
        return folder


@pytest.fixture
def folder(stopped_stack: Path, tmp_path: Path) -> Path:
    """A folder whose database exists already, which saves each test an initdb."""
    return shutil.copytree(stopped_stack, tmp_path / "data")


@pytest.fixture
def stack(folder: Path) -> Iterator[LocalStack]:
    with LocalStack(folder) as running:
        yield running


def test_postgres_is_durable_and_has_vectors(stack: LocalStack) -> None:
    sql(stack.addresses, "CREATE EXTENSION vector")
    assert sql(stack.addresses, "SELECT '[0,0]'::vector <-> '[3,4]'") == 5
    assert sql(stack.addresses, "SELECT upper('é')") == "É"
    assert sql(stack.addresses, "SHOW fsync") == "on"


def test_nats_takes_large_messages(stack: LocalStack) -> None:
    assert publish(stack.addresses, bytes(7 * 1024 * 1024)) == 1


def test_servers_listen_on_loopback_and_show_no_password(stack: LocalStack) -> None:
    urls = vars(stack.addresses).values()
    websocket = saved_device_access(stack.folder).websocket_url
    for name, url in zip(NAMES, urls, strict=True):
        process = psutil.Process(stack.pid(name))
        listening = [c.laddr for c in process.net_connections() if c.status == "LISTEN"]
        own = [url, websocket] if name == "nats" else [url]
        assert set(listening) == {("127.0.0.1", port_of(each)) for each in own}
        assert str(urlsplit(url).password) not in " ".join(process.cmdline())
    for secret in ("stack.json", "nats/nats.conf", "redis/redis.conf"):
        assert (stack.folder / secret).stat().st_mode & 0o777 == 0o600


async def test_servers_refuse_clients_without_the_password(stack: LocalStack) -> None:
    addresses = stack.addresses
    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(addresses.postgres_url, password="wrong")
    assert b"NOAUTH" in ports.exchange(port_of(addresses.redis_url), b"PING\r\n")
    reader, writer = await asyncio.open_connection("127.0.0.1", port_of(addresses.nats_url))
    writer.write(b"CONNECT {}\r\n")
    assert b"Authorization Violation" in await reader.read()
    writer.close()


def test_a_restart_keeps_addresses_and_data(folder: Path) -> None:
    with LocalStack(folder) as first:
        publish(first.addresses)
        sql(first.addresses, "CREATE TABLE kept AS SELECT 7")
        servers = psutil.Process(first.pid("postgres")).children()
        servers += [psutil.Process(first.pid(name)) for name in NAMES]
    assert all(map(has_ended, servers))
    with LocalStack(folder) as second:
        assert second.addresses == first.addresses == saved_addresses(folder)
        assert publish(second.addresses) == 2
        assert sql(second.addresses, "TABLE kept") == 7


def test_deleted_postgres_and_redis_are_created_afresh(folder: Path) -> None:
    before = saved_addresses(folder)
    shutil.rmtree(folder / "postgres")
    shutil.rmtree(folder / "redis")
    with LocalStack(folder) as stack:
        assert stack.addresses == before
        assert_serving(stack.addresses)


def test_lost_passwords_are_replaced_without_losing_data(folder: Path) -> None:
    with LocalStack(folder) as first:
        publish(first.addresses)
        sql(first.addresses, "CREATE TABLE kept AS SELECT 7")
    (folder / "stack.json").unlink()
    with LocalStack(folder) as second:
        assert publish(second.addresses) == 2
        assert sql(second.addresses, "TABLE kept") == 7


def test_a_port_that_another_program_took_is_replaced(folder: Path) -> None:
    before = saved_addresses(folder)
    assert before
    squatter = socket.create_server(("127.0.0.1", port_of(before.redis_url)))
    with squatter, LocalStack(folder) as stack:
        assert stack.addresses.redis_url != before.redis_url
        assert stack.addresses.nats_url == before.nats_url
        assert stack.addresses == saved_addresses(folder)
        assert_serving(stack.addresses)


def test_any_folder_name_will_do(tmp_path: Path) -> None:
    with LocalStack(tmp_path / 'Zoë\'s "data" $HOME \\ 日本' / ("long" * 40)) as stack:
        assert_serving(stack.addresses)


def test_a_second_stack_in_the_folder_is_refused_and_harms_nothing(stack: LocalStack) -> None:
    with pytest.raises(Problem, match="already running"), LocalStack(stack.folder):
        pass
    assert_serving(stack.addresses)


def test_a_copy_of_the_folder_leaves_the_original_running(
    stack: LocalStack, stopped_stack: Path, tmp_path: Path
) -> None:
    with LocalStack(shutil.copytree(stopped_stack, tmp_path / "copy")) as copy:
        assert_serving(copy.addresses)
        assert_serving(stack.addresses)


@pytest.mark.parametrize("name", NAMES)
def test_a_killed_server_is_revived(stack: LocalStack, name: ServerName) -> None:
    assert stack.revive() == []
    stack.kill(name)
    assert stack.pid(name) is None
    assert stack.revive() == [name]
    assert_serving(stack.addresses)


def test_a_stopped_server_stays_stopped_until_it_is_started(stack: LocalStack) -> None:
    stack.stop("postgres")
    assert stack.revive() == []
    stack.start("postgres")
    assert_serving(stack.addresses)


def test_a_server_outlives_the_thread_that_revived_it(stack: LocalStack) -> None:
    stack.kill("redis")
    with ThreadPoolExecutor() as threads:
        assert threads.submit(stack.revive).result() == ["redis"]
    assert_serving(stack.addresses)


def test_a_backend_that_outlived_postgres_does_not_block_its_revival(stack: LocalStack) -> None:
    backend = psutil.Process(int(str(sql(stack.addresses, CHECKPOINTER))))
    backend.suspend()
    stack.kill("postgres")
    assert stack.revive() == ["postgres"]
    assert has_ended(backend)


def test_a_server_that_cannot_start_is_reported_with_its_log(stack: LocalStack) -> None:
    stack.kill("nats")
    squatter = socket.create_server(("127.0.0.1", port_of(stack.addresses.nats_url)))
    with squatter, pytest.raises(Problem, match="address already in use"):
        stack.revive()
    assert stack.revive() == ["nats"]


def test_a_failed_start_leaves_nothing_running(folder: Path) -> None:
    (folder / "postgres/18/postgresql.auto.conf").write_text("nonsense = on\n")
    before = set(psutil.Process().children())
    with pytest.raises(Problem, match="nonsense"), LocalStack(folder):
        pass
    assert set(psutil.Process().children()) <= before


def test_a_full_log_is_trimmed_while_its_server_runs(stack: LocalStack) -> None:
    log = stack.folder / "logs/redis.log"
    os.truncate(log, 2 * LIMIT)
    stack.revive()
    stack.stop("redis")
    assert 0 < log.stat().st_size < LIMIT
    assert log.with_name("redis.log.1").stat().st_size == LIMIT


def test_ctrl_c_reaches_only_the_parent(folder: Path) -> None:
    with other_process(folder) as host:
        addresses = saved_addresses(folder)
        assert addresses
        assert host.stdout
        os.killpg(host.pid, signal.SIGINT)
        assert host.stdout.readline() == b"interrupted\n"
        assert_serving(addresses)
        host.communicate(b"\n")
        assert host.returncode == 0


@on_linux
def test_servers_end_when_their_parent_is_killed(folder: Path) -> None:
    with other_process(folder) as host:
        servers = psutil.Process(host.pid).children(recursive=True)
    eventually(lambda: all(map(has_ended, servers)))


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "orphaned"])
def test_the_next_start_recovers_from_a_crash(folder: Path, fate: signal.Signals) -> None:
    with other_process(folder) as host:
        before = saved_addresses(folder)
        assert before
        publish(before)
        sql(before, "CREATE TABLE kept AS SELECT 7")
        servers = psutil.Process(host.pid).children(recursive=True)
        for server in servers:
            with suppress(psutil.NoSuchProcess):
                server.send_signal(fate)
    with LocalStack(folder) as stack:
        assert all(map(has_ended, servers))
        assert stack.addresses == before
        assert publish(before) == 2
        assert sql(before, "TABLE kept") == 7


def test_a_stale_pid_file_neither_blocks_the_start_nor_harms_a_stranger(folder: Path) -> None:
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        (folder / "postgres/18/postmaster.pid").write_text(f"{stranger.pid}\nready\n")
        with LocalStack(folder) as stack:
            assert_serving(stack.addresses)
        assert stranger.poll() is None


def test_a_start_killed_during_initdb_does_not_wedge_the_next(tmp_path: Path) -> None:
    with other_process(tmp_path, ready=False):
        eventually(lambda: list(tmp_path.glob("postgres/*/global/pg_control")))
    with LocalStack(tmp_path) as stack:
        assert_serving(stack.addresses)


@on_linux
@as_root
def test_root_runs_postgres_under_a_closed_folder_as_either_identity(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    closed = tmp_path / "closed"
    closed.mkdir(mode=0o700)
    in_turn: list[tuple[Identity, ...]] = [("nobody",), identity.FOR_ROOT, ("nobody",)]
    for candidates in in_turn:
        monkeypatch.setattr(identity, "FOR_ROOT", candidates)
        with LocalStack(closed / "data") as stack:
            sql(stack.addresses, "CREATE EXTENSION IF NOT EXISTS vector")
    assert (closed.stat().st_mode & 0o777, closed.stat().st_uid) == (0o700, 0)


def test_three_configured_nodes_form_a_cluster(tmp_path: Path) -> None:
    chosen: list[int] = []
    while len(chosen) < 6:
        chosen.append(ports.pick(avoid=chosen))
    clients, routes = chosen[:3], chosen[3:]
    with ExitStack() as nodes:
        for port, route in zip(clients, routes, strict=True):
            config = tmp_path / f"{port}.conf"
            text = nats_config(
                port=port,
                store=tmp_path / str(port),
                passwords=NatsPasswords(svc="a", sys="b", auth="c"),
                server_name=f"node-{port}",
                cluster=Cluster(route, routes),
            )
            config.write_text(text)
            node = subprocess.Popen([nats_server(), "-c", config], stderr=subprocess.DEVNULL)
            nodes.enter_context(node)
            nodes.callback(node.kill)
        # A node's greeting lists the client ports of the nodes that it has joined.
        eventually(lambda: all(b":%d" % port in ports.exchange(clients[0]) for port in clients))
