"""HTTP/JSON: every method of the gateway's public services, served from its descriptor."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator
from contextlib import aclosing
from typing import Any

from google.protobuf.descriptor import Descriptor, MethodDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions
from google.protobuf.message_factory import GetMessageClass
from starlette.requests import Request
from starlette.responses import Response

from litbrief.errors import InvalidArgument
from litbrief.reports.exports import to_json
from litbrief.runtime import contracts
from litbrief.web import wire
from litbrief.web.site import site_of

# An upload's fields may come here and not in the query, which proxies write to their logs.
FIELDS_HEADER = "litbrief-fields"
_PIECE_BYTES = 2**20


def methods(services: Iterable[str]) -> Iterator[MethodDescriptor]:
    return (method for name in services for method in contracts.service_named(name).methods)


def path_of(method: MethodDescriptor) -> str:
    return f"/v1/{method.containing_service.name}/{method.name}"


def verbs_of(method: MethodDescriptor) -> list[str]:
    """A stream that changes nothing also takes GET, which is all that an EventSource can send."""
    reads = method.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
    return ["POST", "GET"] if method.server_streaming and reads else ["POST"]


def carries_file(message: Descriptor) -> bool:
    content = message.fields_by_name.get("content")
    return content is not None and content.type == content.TYPE_BYTES


async def call(method: MethodDescriptor, request: Request) -> Response:
    kind: Any = GetMessageClass(method.input_type)
    channel, path = site_of(request).client.channel, f"/{contracts.span_name(method)}"
    codec = {
        "request_serializer": kind.SerializeToString,
        "response_deserializer": GetMessageClass(method.output_type).FromString,
    }
    fields = wire.fields_in(f"{request.url.query}&{request.headers.get(FIELDS_HEADER, '')}")
    if method.client_streaming:
        pieces = _pieces(wire.message_from(fields, kind), request)
        return wire.json_reply(await channel.stream_unary(path, **codec)(pieces))

    if request.method != "POST":
        message = wire.message_from(fields, kind)
    elif fields:
        raise InvalidArgument("send this method's fields as JSON in the body, not in the query")
    else:
        message = await wire.read_message(request, kind)
    if not method.server_streaming:
        return wire.json_reply(await channel.unary_unary(path, **codec)(message))

    if (last := request.headers.get("last-event-id")) and hasattr(message, "after"):
        message.after = wire.message_from({"after": last}, kind).after
    replies = channel.unary_stream(path, **codec)(message)
    if carries_file(method.output_type):
        return await wire.file_reply(replies)
    return await wire.event_stream(_events(replies))


async def _pieces(first: Any, request: Request) -> AsyncIterator[Any]:
    """The body is the file itself."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidArgument("send the file itself as the body (curl --data-binary), not a form")
    yield first
    async for received in request.stream():
        for start in range(0, len(received), _PIECE_BYTES):
            yield type(first)(content=received[start : start + _PIECE_BYTES])


async def _events(replies: AsyncGenerator[Any]) -> AsyncGenerator[str]:
    async with aclosing(replies):
        async for reply in replies:
            if hasattr(reply, "heartbeat") and reply.HasField("heartbeat"):
                yield wire.HEARTBEAT
            else:
                yield wire.server_event(to_json(reply), number=getattr(reply, "number", 0))
