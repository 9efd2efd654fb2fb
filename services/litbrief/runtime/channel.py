"""The calling side of every hop: credentials, trace context, deadlines, retries and errors.

Give a `Channel` to a generated stub. Its calls raise `litbrief.errors.Error`, and a stream
is cancelled when the task that reads it is cancelled or drops it.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import grpc
import tenacity
from google.protobuf.descriptor import MethodDescriptor
from opentelemetry.trace import SpanKind

from litbrief.errors import DeadlineExceeded, Unavailable
from litbrief.runtime import contracts, deadlines, telemetry
from litbrief.runtime.identity import Headers
from litbrief.runtime.status import from_rpc_error
from litbrief.runtime.tls import Tls

_OPTIONS = (
    # With a headless Service, DNS lists every replica and calls take turns among them.
    ("grpc.service_config", json.dumps({"loadBalancingConfig": [{"round_robin": {}}]})),
    ("grpc.service_config_disable_resolution", 1),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    # Notice a peer that vanished without closing its connection.
    ("grpc.keepalive_time_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_receive_message_length", contracts.MAX_MESSAGE_BYTES),
    # A site's web proxy is for the outside, and questions must not pass through it.
    ("grpc.enable_http_proxy", 0),
)


class Channel:
    def __init__(
        self,
        target: str,
        *,
        peer: str,
        credentials: Callable[[], Headers],
        tls: Tls | None = None,
        tries: int = 4,
    ) -> None:
        self._target, self._peer, self._credentials, self._tls = target, peer, credentials, tls
        self._opened: dict[tuple[int, ...], grpc.aio.Channel] = {}
        self._retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(Unavailable)
            & tenacity.retry_if_not_exception_type(DeadlineExceeded),
            wait=tenacity.wait_exponential_jitter(multiplier=0.2, jitter=0.1),
            stop=tenacity.stop_after_attempt(tries),
            reraise=True,
        )

    @property
    def for_stubs(self) -> grpc.aio.Channel:
        """Itself, under the type that generated stubs ask for."""
        return cast("grpc.aio.Channel", self)

    async def close(self) -> None:
        await asyncio.gather(*(channel.close() for channel in self._opened.values()))

    def unary_unary(self, path: str, **codec: Any) -> Callable[..., Any]:
        method = contracts.method_at(path)

        async def once(request: object, timeout: float) -> object:  # noqa: ASYNC109
            with self._calling(method) as metadata:
                call = self._current().unary_unary(path, **codec)
                return await call(request, metadata=metadata, timeout=timeout)

        async def call(request: object, timeout: float | None = None) -> object:  # noqa: ASYNC109
            timeout = deadlines.seconds_left() if timeout is None else timeout
            if contracts.is_safe_to_repeat(method, request):
                return await self._retrying.copy()(once, request, timeout)
            return await once(request, timeout)

        return call

    def unary_stream(self, path: str, **codec: Any) -> Callable[..., Any]:
        method = contracts.method_at(path)

        async def call(request: object) -> AsyncIterator[object]:
            with self._calling(method) as metadata:
                stream = self._current().unary_stream(path, **codec)(request, metadata=metadata)
                try:
                    while (reply := await stream.read()) is not grpc.aio.EOF:
                        yield reply
                finally:
                    stream.cancel()

        return call

    def stream_unary(self, path: str, **codec: Any) -> Callable[..., Any]:
        method = contracts.method_at(path)

        async def call(requests: AsyncIterator[object]) -> object:
            with self._calling(method) as metadata:
                stream = self._current().stream_unary(path, **codec)(metadata=metadata)
                try:
                    async for request in requests:
                        try:
                            await stream.write(request)
                        except (asyncio.InvalidStateError, grpc.aio.AioRpcError):
                            break  # the server has answered early, and its answer says why
                    else:
                        await stream.done_writing()
                    return await stream
                finally:
                    stream.cancel()

        return call

    @contextmanager
    def _calling(self, method: MethodDescriptor) -> Iterator[grpc.aio.Metadata]:
        name, attributes = contracts.span_name(method), contracts.span_attributes(method)
        with telemetry.span(name, attributes, kind=SpanKind.CLIENT, current=False) as span:
            headers = {**self._credentials(), **telemetry.trace_headers(span)}
            try:
                yield grpc.aio.Metadata(*headers.items())
            except grpc.aio.AioRpcError as failed:
                raise from_rpc_error(failed, self._peer) from None

    def _current(self) -> grpc.aio.Channel:
        """A rotated certificate gets a new connection; the old one keeps its streams."""
        version = self._tls.version() if self._tls else ()
        if version not in self._opened:
            self._opened[version] = (
                grpc.aio.secure_channel(self._target, self._tls.client_credentials(), _OPTIONS)
                if self._tls
                else grpc.aio.insecure_channel(self._target, _OPTIONS)
            )
        return self._opened[version]
