"""The local stack: NATS, Postgres and Redis, installed on demand and run as child processes."""

from crosspoll_cli.stack.conda import conda_program
from crosspoll_cli.stack.local import LocalStack
from crosspoll_cli.stack.nats import Cluster, Devices, NatsPasswords, nats_config
from crosspoll_cli.stack.nats_binary import nats_server
from crosspoll_cli.stack.saved import Addresses, ServerName, saved_addresses, saved_device_access

__all__ = [
    "Addresses",
    "Cluster",
    "Devices",
    "LocalStack",
    "NatsPasswords",
    "ServerName",
    "conda_program",
    "nats_config",
    "nats_server",
    "saved_addresses",
    "saved_device_access",
]
