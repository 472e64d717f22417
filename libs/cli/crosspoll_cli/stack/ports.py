"""Ports on the loopback interface."""

import random
import socket
from collections.abc import Collection
from pathlib import Path

from crosspoll_common.errors import Problem

HOST = "127.0.0.1"


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        # As the servers do, so that the closing connections of an earlier run do not count.
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True


def pick(avoid: Collection[int] = ()) -> int:
    """A free port that no outgoing connection will take while its server is stopped."""
    usual = range(15_000, 30_000)
    ephemeral = _ephemeral()
    candidates = [port for port in usual if port not in ephemeral] or usual
    # The system's generator, because two processes that seed theirs alike would collide.
    for port in random.SystemRandom().choices(candidates, k=100):
        if port not in avoid and is_free(port):
            return port
    raise Problem(f"Cannot listen on {HOST}. Check that the loopback interface is up.")


def exchange(port: int, request: bytes = b"") -> bytes:
    """The first line that a port answers with; empty if it does not answer."""
    try:
        with socket.create_connection((HOST, port), timeout=1) as connection:
            connection.sendall(request)
            with connection.makefile("rb") as replies:
                return replies.readline()
    except OSError:
        return b""


def _ephemeral() -> range:
    try:
        low, high = Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()
    except OSError:
        return range(49_152, 65_536)
    return range(int(low), int(high) + 1)
