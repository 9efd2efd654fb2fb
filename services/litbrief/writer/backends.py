"""The model endpoints, and the one gate through which every call to them goes."""

import asyncio
from typing import TYPE_CHECKING

from litbrief.errors import Error, FailedPrecondition
from litbrief.runtime.identity import Vouchers, caller
from litbrief.v1.writer_pb2 import Backend
from litbrief.writer.model.endpoint import Endpoint, fast_endpoint, thinking_endpoint
from litbrief.writer.model.session import Model
from litbrief.writer.settings import WriterSettings

if TYPE_CHECKING:
    from litbrief.writer.model.client import Client


class Backends:
    def __init__(self, settings: WriterSettings, vouchers: Vouchers) -> None:
        self.fast, self.thinking = fast_endpoint(settings), thinking_endpoint(settings)
        self._settings, self._vouchers = settings, vouchers
        self._clients: dict[Endpoint, Client] = {}
        self._making = asyncio.Lock()

    async def model(
        self, endpoint: Endpoint | None, *, allow_external: bool, fresh: bool = False
    ) -> Model:
        if endpoint is None:
            raise FailedPrecondition(
                "Thinking needs a model: set LITBRIEF_MODEL_URL (--model-url) "
                "or LITBRIEF_THINKING_URL",
                reason="NO_MODEL",
            )
        if endpoint.external and not allow_external:
            raise FailedPrecondition(
                "Thinking's model is outside this site, and would see the question and passages: "
                "opt in with --allow-external (allow_external), or, if it is the site's own, "
                "set LITBRIEF_THINKING_INTERNAL=true",
                reason="EXTERNAL_NOT_ALLOWED",
            )
        client = await self._client(endpoint)
        salt = self._vouchers.derive("cache:" + caller().user)
        server = await client.server(fresh=fresh)
        return Model(client, server, salt, self._settings.max_output_tokens)

    async def describe(
        self, endpoint: Endpoint | None, *, probe: bool, allow_external: bool
    ) -> Backend:
        backend = Backend(configured=bool(endpoint), external=bool(endpoint and endpoint.external))
        if probe:
            try:
                await self.model(endpoint, allow_external=allow_external, fresh=True)
            except Error:
                return backend
            backend.healthy = True
        return backend

    async def _client(self, endpoint: Endpoint) -> "Client":
        async with self._making:
            if endpoint not in self._clients:
                self._clients[endpoint] = await asyncio.to_thread(self._new_client, endpoint)
        return self._clients[endpoint]

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    def _new_client(self, endpoint: Endpoint) -> "Client":
        from litbrief.writer.model.client import Client  # slow, so only on first need

        return Client(endpoint, self._settings)
