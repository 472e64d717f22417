"""What `up` and `serve` have in common: hosting services by name, until a signal comes."""

import asyncio
import signal
import socket
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from importlib import import_module

from crosspoll_common.config import Config
from crosspoll_common.host import Host, host

GATEWAY_PORT = 8640
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@asynccontextmanager
async def serving(
    config: Config, names: Sequence[str], listener: socket.socket
) -> AsyncIterator[Host]:
    wirings = [import_module(f"crosspoll_{name}.wiring").service for name in names]
    async with host(config, wirings, listener) as running:
        await running.ready()
        print(f"ready {url_of(listener)}", flush=True)
        yield running


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


def run_until_signal(work: Coroutine[None, None, None]) -> None:
    """The first signal cancels `work`, which then drains. Later ones do not cut that short."""

    async def run() -> None:
        task = asyncio.create_task(work)
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                asyncio.get_running_loop().add_signal_handler(
                    number, lambda: task.cancelling() or task.cancel()
                )
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(run())
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
