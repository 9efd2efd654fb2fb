"""The serving side of every hop: no method runs without a principal, a span and error mapping."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from google.rpc import code_pb2
from grpc_status import rpc_status
from opentelemetry.trace import SpanKind
from prometheus_client import Counter, Histogram

from litbrief.runtime import contracts, deadlines, telemetry
from litbrief.runtime.identity import Headers, acting_as
from litbrief.runtime.status import to_status
from litbrief.v1.account_pb2 import Principal

Authenticate = Callable[[Headers], Awaitable[Principal]]
Context = Any  # servicers get what they need from `identity.caller()`, and raise to fail

_CALLS = Counter("litbrief_rpc_calls", "Finished gRPC calls.", ["service", "method", "code"])
_SECONDS = Histogram(
    "litbrief_rpc_duration_seconds", "Duration of unary gRPC calls.", ["service", "method"]
)


def handlers(
    role: str, service: ServiceDescriptor, servicer: object, authenticate: Authenticate
) -> grpc.GenericRpcHandler:
    by_name = {
        method.name: _handler(role, method, getattr(servicer, method.name), authenticate)
        for method in service.methods
    }
    return grpc.method_handlers_generic_handler(service.full_name, by_name)


def _handler(
    role: str, method: MethodDescriptor, behaviour: Callable[..., Any], authenticate: Authenticate
) -> "grpc.RpcMethodHandler[Any, Any]":
    async def reply(request: object, context: Context) -> object:
        async with _serving(role, method, context, authenticate):
            return await behaviour(request, context)

    async def stream(request: object, context: Context) -> None:
        async with (
            _serving(role, method, context, authenticate),
            aclosing(behaviour(request, context)) as replies,
        ):
            async for message in replies:
                try:
                    await context.write(message)
                except grpc.aio.BaseError:
                    raise asyncio.CancelledError from None  # the client has gone

    codec = (
        GetMessageClass(method.input_type).FromString,
        GetMessageClass(method.output_type).SerializeToString,
    )
    if method.server_streaming:
        return grpc.unary_stream_rpc_method_handler(stream, *codec)
    if method.client_streaming:
        return grpc.stream_unary_rpc_method_handler(reply, *codec)
    return grpc.unary_unary_rpc_method_handler(reply, *codec)


@asynccontextmanager
async def _serving(
    role: str, method: MethodDescriptor, context: Context, authenticate: Authenticate
) -> AsyncIterator[None]:
    headers, started = dict(context.invocation_metadata() or ()), time.monotonic()
    code, error = code_pb2.CANCELLED, None
    deadlines.adopt(context.time_remaining())
    with telemetry.span(
        contracts.span_name(method),
        contracts.span_attributes(method) | {"litbrief.service": role},
        kind=SpanKind.SERVER,
        parent=telemetry.trace_context(headers),
    ) as span:
        try:
            with acting_as(await authenticate(headers)):
                yield
            code = code_pb2.OK
        except Exception as exception:
            error = telemetry.as_error(exception)
            code = error.code
            telemetry.mark_failed(span, error)
        finally:
            seconds, outcome = time.monotonic() - started, code_pb2.Code.Name(code)
            span.set_attribute("rpc.response.status_code", outcome)
            _CALLS.labels(role, method.name, outcome).inc()
            if not method.server_streaming:
                _SECONDS.labels(role, method.name).observe(seconds)
            telemetry.log.info(
                "call",
                service=role,
                method=method.name,
                code=outcome,
                reason=error and error.reason,
                ms=round(seconds * 1000),
            )
    if error:
        await context.abort_with_status(rpc_status.to_status(to_status(error)))
