"""Messages, errors, files and streams as HTTP carries them."""

import asyncio
import json
import math
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any, TypeVar
from urllib.parse import parse_qsl, quote

from google.protobuf import json_format
from google.protobuf.message import Message
from google.rpc import code_pb2 as codes
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from litbrief.errors import Error, InvalidArgument
from litbrief.reports.exports import to_json
from litbrief.runtime import telemetry
from litbrief.runtime.status import to_status

M = TypeVar("M", bound=Message)

MAX_BODY_BYTES = 4 * 2**20
HEARTBEAT = ": heartbeat\n\n"
_HEARTBEAT_SECONDS = 15
_MAX_FORM_BYTES = 2**18
_MAX_FIELDS = 100
# As google/rpc/code.proto maps them.
_STATUSES = {
    codes.CANCELLED: 499,
    codes.INVALID_ARGUMENT: 400,
    codes.DEADLINE_EXCEEDED: 504,
    codes.NOT_FOUND: 404,
    codes.ALREADY_EXISTS: 409,
    codes.PERMISSION_DENIED: 403,
    codes.UNAUTHENTICATED: 401,
    codes.RESOURCE_EXHAUSTED: 429,
    codes.FAILED_PRECONDITION: 400,
    codes.UNAVAILABLE: 503,
}
_TOO_LARGE = "BODY_TOO_LARGE"


def http_status(error: Error) -> int:
    return 413 if error.reason == _TOO_LARGE else _STATUSES.get(error.code, 500)


def json_reply(message: Message, status: int = 200) -> Response:
    return Response(f"{to_json(message)}\n", status, media_type="application/json")


def error_reply(error: Error) -> Response:
    response = json_reply(to_status(error), http_status(error))
    if error.retry_after is not None:
        response.headers["Retry-After"] = str(math.ceil(error.retry_after))
    if error.code == codes.UNAUTHENTICATED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def read_message(request: Request, kind: type[M]) -> M:
    return await asyncio.to_thread(_parse, await _body(request, MAX_BODY_BYTES), kind)


async def read_form(request: Request) -> dict[str, str]:
    return fields_in((await _body(request, _MAX_FORM_BYTES)).decode(errors="replace"))


def fields_in(encoded: str) -> dict[str, str]:
    try:
        return dict(parse_qsl(encoded, max_num_fields=_MAX_FIELDS))
    except ValueError:
        raise InvalidArgument(f"a request has at most {_MAX_FIELDS} fields") from None


def message_from(fields: dict[str, str], kind: type[M]) -> M:
    """From names such as "metadata.year"."""
    tree: dict[str, Any] = {}
    for path, value in fields.items():
        *parents, leaf = path.split(".", 8)
        branch = tree
        for parent in parents:
            if not isinstance(branch := branch.setdefault(parent, {}), dict):
                raise InvalidArgument(f'"{parent}" is given twice', field=path)
        branch[leaf] = value
    return _parse(json.dumps(tree).encode(), kind)


async def _body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > limit:
            raise InvalidArgument(f"a body has at most {limit:,} bytes", reason=_TOO_LARGE)
    return bytes(body)


def _parse(body: bytes, kind: type[M]) -> M:
    try:
        text = body.decode("utf-8-sig").strip() or "{}"
        if not text.startswith("{"):
            raise InvalidArgument("the body is not a JSON object")
        return json_format.Parse(text, kind())
    except (json_format.ParseError, UnicodeError) as error:
        raise InvalidArgument(f"not a {kind.DESCRIPTOR.name}: {error}") from None


def disposition(how: str, filename: str) -> dict[str, str]:
    """Headers for a file that must never be a page of this site."""
    return {
        "Content-Disposition": f"{how}; filename*=UTF-8''{quote(filename, safe='')}",
        "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    }


async def file_reply(pieces: AsyncIterator[Any]) -> Response:
    """A PDF opens in the browser's own viewer. Anything else is only ever saved."""
    first = await anext(pieces)
    head = first.content or getattr(await anext(pieces, None), "content", b"")

    async def content() -> AsyncIterator[bytes]:
        yield head
        async for piece in pieces:
            yield piece.content

    is_pdf = head.startswith(b"%PDF-")
    headers = disposition("inline" if is_pdf else "attachment", first.filename)
    if is_pdf:  # some viewers refuse to run in a sandbox
        headers["Content-Security-Policy"] = "script-src 'none'; frame-ancestors 'none'"
    kind = "application/pdf" if is_pdf else "application/octet-stream"
    return StreamingResponse(content(), headers=headers, media_type=kind)


def server_event(data: str, *, name: str = "", number: int = 0) -> str:
    """`data` is JSON on one line."""
    fields = {"id": number, "event": name, "data": data}
    return "".join(f"{field}: {value}\n" for field, value in fields.items() if value) + "\n"


async def event_stream(events: AsyncGenerator[str]) -> Response:
    """Waits for the first event, so that a refusal gets its own HTTP status."""
    if (first := await anext(events, None)) is None:
        return Response(status_code=204)  # which tells an EventSource not to reconnect
    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(_kept_alive(first, events), 200, headers, "text/event-stream")


async def _kept_alive(first: str, events: AsyncGenerator[str]) -> AsyncIterator[str]:
    ready: asyncio.Queue[str | None] = asyncio.Queue(1)

    async def read() -> None:
        try:
            async with aclosing(events):
                async for event in events:
                    await ready.put(event)
        except Exception as exception:
            status = to_status(telemetry.as_error(exception))
            await ready.put(server_event(to_json(status), name="error"))
        await ready.put(None)

    reader = asyncio.create_task(read())
    event: str | None = first
    try:
        while event is not None:
            yield event
            try:
                async with asyncio.timeout(_HEARTBEAT_SECONDS):
                    event = await ready.get()
            except TimeoutError:
                event = HEARTBEAT
    finally:
        reader.cancel()
