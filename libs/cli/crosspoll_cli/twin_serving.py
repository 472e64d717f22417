"""Serves a person's current twin, and follows its promotions and rollbacks."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from crosspoll_cli.process import run_until_signal, url_of
from crosspoll_client import Client, ClientError, Unreachable
from crosspoll_client.refinement import TwinEndpoint
from crosspoll_common.errors import Problem
from crosspoll_common.host import EmbeddedServer, listen_on
from crosspoll_dpo_exporter.twin.endpoint import Offer, endpoint
from crosspoll_dpo_exporter.twin.speaking import Speaker
from crosspoll_events.training import TrainedTwin, twin_id

LOOK_EVERY_SECONDS = 2

Loader = Callable[[str, bytes], Speaker]


def serve_twin(client: Client, host: str, port: int, url: str | None, token: str) -> None:
    from crosspoll_dpo_exporter.twin.model import LanguageModel

    with listen_on(host, port) as listener:
        server = TwinServer(client, url or f"{url_of(listener)}/v1", token, LanguageModel)
        run_until_signal(server.run(listener))


class TwinServer:
    def __init__(self, client: Client, url: str, token: str, load: Loader) -> None:
        self._client, self._url, self._token, self._load = client, url.rstrip("/"), token, load

    async def run(self, listener: socket.socket) -> None:
        """Until it is cancelled, or the person has no twin any more."""
        if not (twin := await self._current()):
            return
        offer = Offer(twin_id(twin.adapter), await self._loaded(twin))
        app = endpoint(offer, self._token)
        server = EmbeddedServer(
            uvicorn.Config(app, log_level="error", lifespan="off", timeout_graceful_shutdown=2)
        )
        listening = asyncio.create_task(server.serve([listener]))
        try:
            await self._announce(twin)
            await self._follow(twin, offer)
            print("You have no trained twin any more, so it is no longer served.", flush=True)
        finally:
            with suppress(ClientError):  # The predictor then finds it down, and falls back.
                await asyncio.to_thread(self._client.withdraw_twin, self._url)
            server.should_exit = True
            await listening

    async def _follow(self, served: TrainedTwin, offer: Offer) -> None:
        while True:
            await asyncio.sleep(LOOK_EVERY_SECONDS)
            try:
                status = await asyncio.to_thread(self._client.twin)
                if not (twin := status.current):
                    return
                if twin.adapter != served.adapter:
                    offer.speaker, offer.model_id = await self._loaded(twin), twin_id(twin.adapter)
                    served = twin
                if status.served_adapter != twin.adapter:
                    await self._announce(twin)
            except ClientError as error:
                # The stack is restarting, or the twin changed again while this one was loading.
                if not isinstance(error, Unreachable) and error.status not in (404, 409):
                    raise

    async def _current(self) -> TrainedTwin | None:
        return (await asyncio.to_thread(self._client.twin)).current

    async def _loaded(self, twin: TrainedTwin) -> Speaker:
        weights = await asyncio.to_thread(self._client.twin_adapter, twin.adapter)
        return await asyncio.to_thread(self._load, twin.base_model, weights)

    async def _announce(self, twin: TrainedTwin) -> None:
        try:
            offered = TwinEndpoint(adapter=twin.adapter, url=self._url, token=self._token)
        except ValueError:
            raise Problem("Write --url like http://10.0.0.5:8641/v1.") from None
        await asyncio.to_thread(self._client.offer_twin, offered)
        print(f"ready {self._url} with the model {twin_id(twin.adapter)}", flush=True)
