"""A model behind the OpenAI chat route, which vLLM, TGI, llama.cpp and hosted services share."""

import asyncio
import json
import ssl
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any

import httpx2

from litbrief.errors import Error, FailedPrecondition, Unavailable
from litbrief.runtime import telemetry
from litbrief.writer.model.calls import Call, refused_field, request_body
from litbrief.writer.model.endpoint import Endpoint
from litbrief.writer.model.failures import CutShort, refusal, unreachable
from litbrief.writer.model.metrics import FAILURES, Observation, observed
from litbrief.writer.model.server import Server, discover
from litbrief.writer.settings import WriterSettings

_REDISCOVER_SECONDS = 60
_PAUSE_PER_STREAM, _LONGEST_PAUSE = 0.0007, 0.15
_NATURAL_ENDS = ("stop", "eos_token", "stop_sequence", "end_turn")


class Client:
    def __init__(self, endpoint: Endpoint, settings: WriterSettings) -> None:
        self.endpoint, self._settings = endpoint, settings
        self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        key = endpoint.api_key and endpoint.api_key.get_secret_value()
        self._http = httpx2.AsyncClient(
            headers={"authorization": f"Bearer {key}"} if key else {},
            verify=self._tls,
            # A proxy from the environment would carry questions out of the site.
            trust_env=endpoint.external,
            timeout=httpx2.Timeout(settings.model_timeout_seconds, connect=10),
            # Idle connections are not kept: a server may close one just as it is reused.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
        )
        self._server: Server | None = None
        self._discovery: asyncio.Task[Server] | None = None
        self._discovered = 0.0
        self._streams = 0

    async def close(self) -> None:
        if self._discovery:
            self._discovery.cancel()
        await self._http.aclose()

    async def server(self, *, fresh: bool = False) -> Server:
        if self._server and not fresh and time.monotonic() < self._discovered + _REDISCOVER_SECONDS:
            return self._server
        if (
            self._discovery is None or self._discovery.done()
        ):  # reports that start together share it
            self._discovery = asyncio.create_task(self._discover())
        return await asyncio.shield(self._discovery)

    async def _discover(self) -> Server:
        await asyncio.to_thread(self._load_certificates)  # they may have been rotated
        try:
            with self._reaching():
                found = await discover(self._http, self.endpoint)
        except Error as error:
            FAILURES.labels("probe", error.reason).inc()
            raise
        known = self._server
        if known and known.model == found.model:  # keep what its replies have taught
            found.refused_fields = known.refused_fields
            found.reasons_unannounced = known.reasons_unannounced
            found.context_tokens = found.context_tokens or known.context_tokens
        self._server, self._discovered = found, time.monotonic()
        return found

    def _load_certificates(self) -> None:
        if not self.endpoint.url.lower().startswith("https:"):
            return
        settings, inside = self._settings, not self.endpoint.external
        try:
            if inside and settings.model_tls_ca:
                self._tls.load_verify_locations(settings.model_tls_ca)
            else:
                self._tls.load_default_certs()
            if inside and settings.model_tls_cert:
                self._tls.load_cert_chain(settings.model_tls_cert, settings.model_tls_key)
        except OSError as error:
            raise FailedPrecondition(
                f"cannot use the LITBRIEF_MODEL_TLS_* files: {error}", reason="BAD_SETTING"
            ) from None

    async def count_tokens(self, server: Server, text: str) -> int | None:
        """By the model's own tokeniser, where the server offers it."""
        field = {"vllm": "prompt", "llama.cpp": "content", "tgi": "inputs"}.get(server.engine)
        if not field:
            return None
        with self._reaching():
            body = {"model": server.model, field: text}
            reply = await self._http.post(server.root_route("tokenize"), json=body)
        try:
            counted = reply.raise_for_status().json()
            return len(counted if isinstance(counted, list) else counted["tokens"])
        except (httpx2.HTTPStatusError, ValueError, KeyError):
            return None

    async def stream(self, server: Server, call: Call, cache_salt: str) -> AsyncGenerator[str]:
        """The reply's text. Closing the generator closes the connection, which frees the model."""
        outside = self.endpoint.external
        with observed(call, server) as observation, self._reaching(), self._counted():
            headers = {} if outside else telemetry.trace_headers(observation.span)
            while True:
                body = request_body(call, server, None if outside else cache_salt)
                route = server.route("chat/completions")
                async with self._http.stream("POST", route, json=body, headers=headers) as reply:
                    if reply.is_success:
                        async with aclosing(self._read(reply, observation)) as pieces:
                            async for piece in pieces:
                                yield piece
                        break
                    await reply.aread()
                error = refusal(self.endpoint, reply.status_code, reply.text)
                field = error.reason == "MODEL_REFUSED" and refused_field(body, server, str(error))
                if not field:
                    raise error
                server.refused_fields.add(field)
        if observation.finish_reason not in _NATURAL_ENDS:
            raise CutShort

    async def _read(self, reply: httpx2.Response, observation: Observation) -> AsyncGenerator[str]:
        finish, begun = None, False
        usage: dict[str, Any] = {}
        async for line in self._lines(reply):
            # llama.cpp has sent its errors under a field name of their own.
            name, _, data = line.partition(b":")
            if name not in (b"data", b"error") or data.strip() in (b"", b"[DONE]"):
                continue
            chunk = self._chunk(data, failed=name == b"error")
            usage = chunk.get("usage") or usage
            for choice in chunk.get("choices") or ():
                finish = choice.get("finish_reason") or finish
                if text := (choice.get("delta") or {}).get("content"):
                    if not begun:
                        begun = True
                        observation.first_token()
                    yield text
        if finish in (None, "abort", "error"):
            raise Unavailable(
                f"the model server at {self.endpoint.shown} stopped before the end of its reply",
                reason="MODEL_FAILED",
            )
        observation.finished(finish, usage)

    async def _lines(self, reply: httpx2.Response) -> AsyncGenerator[bytes]:
        """Split as bytes: to `str.splitlines`, a U+2028 inside an event's JSON would end a line."""
        rest, asked = b"", time.monotonic()
        async for received in reply.aiter_bytes():
            caught_up = time.monotonic() - asked > 0.001
            *lines, rest = (rest + received).split(b"\n")
            for line in lines:
                yield line
            if caught_up:
                # Waking for a token costs five times what parsing it does, so when there are
                # many streams, tokens are left to gather in the socket.
                await asyncio.sleep(min(_LONGEST_PAUSE, self._streams * _PAUSE_PER_STREAM))
            asked = time.monotonic()

    def _chunk(self, data: bytes, *, failed: bool) -> dict[str, Any]:
        text = data.decode(errors="replace")
        try:
            chunk = json.loads(text)
        except ValueError:
            raise refusal(self.endpoint, 200, "its stream is not JSON") from None
        if failed or not isinstance(chunk, dict) or chunk.get("error"):
            raise refusal(self.endpoint, 200, text)
        return chunk

    @contextmanager
    def _counted(self) -> Iterator[None]:
        self._streams += 1
        try:
            yield
        finally:
            self._streams -= 1

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.RequestError, ssl.SSLError) as error:
            self._discovered = float("-inf")  # it may come back as another model
            raise unreachable(self.endpoint, error) from None
