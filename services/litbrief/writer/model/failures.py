"""What a model server's refusals mean to the person who asked."""

import json
import re
from typing import Any

from litbrief.errors import Error, FailedPrecondition, Unavailable
from litbrief.text import clean
from litbrief.writer.model.endpoint import Endpoint

_TOO_LONG = re.compile(
    r"maximum (context|model) length|context (size|window)|prompt is too long"
    r"|`inputs`.{0,40}must (be <=|have less than)",
    re.IGNORECASE,
)
_STATED_CONTEXT = re.compile(r"maximum (?:context|model) length (?:is|of) (\d+)")
_BUSY = re.compile(r"overloaded|too many requests", re.IGNORECASE)


class CutShort(Exception):
    """Ends a stream that met the token limit. What came before it is sound."""


class Overflow(FailedPrecondition):
    """The prompt does not fit. `context_tokens` is the real size, if the server named it."""

    context_tokens: int | None = None


def refusal(endpoint: Endpoint, status: int, body: str) -> Error:
    """For an HTTP error, or for an error event in a stream, whose status is 200."""
    said, server = _message(body), f"the model server at {endpoint.shown}"
    if status in (401, 403):  # such replies may repeat the key
        return FailedPrecondition(
            f"{server} refused access ({status}): check {endpoint.prefix}_API_KEY",
            reason="MODEL_ACCESS_DENIED",
        )
    if _TOO_LONG.search(said):
        error = Overflow(f"{server} found the prompt too long: {said}", reason="CONTEXT_TOO_SMALL")
        error.context_tokens = int(size[1]) if (size := _STATED_CONTEXT.search(said)) else None
        return error
    if status in (429, 503, 529) or _BUSY.search(said):
        return Unavailable(f"{server} is overloaded or starting: {said}", reason="MODEL_OVERLOADED")
    if status in (200, 408, 424) or status >= 500:
        return Unavailable(f"{server} failed: {said}", reason="MODEL_FAILED")
    if status == 404:
        said += f"; check {endpoint.prefix}_URL and {endpoint.model_setting}"
    return FailedPrecondition(
        f"{server} refused the request ({status}): {said}", reason="MODEL_REFUSED"
    )


def unreachable(endpoint: Endpoint, cause: Exception) -> Unavailable:
    detail = {
        "ConnectTimeout": "it did not accept a connection in time",
        "ReadTimeout": "it was silent for too long",
        "ReadError": "the connection broke",
        "RemoteProtocolError": "the connection broke",
    }.get(type(cause).__name__, str(cause) or type(cause).__name__)
    return Unavailable(
        f"cannot reach the model server at {endpoint.shown}: {detail}", reason="MODEL_UNREACHABLE"
    )


def empty_reply(endpoint: Endpoint) -> Unavailable:
    return Unavailable(f"the model at {endpoint.shown} wrote no text", reason="MODEL_EMPTY_REPLY")


def _message(body: str) -> str:
    try:
        said: Any = json.loads(body)
    except ValueError:
        said = re.sub(r"<[^<>]*>", " ", body)  # a proxy's page
    for name in ("error", "message", "detail"):
        if isinstance(said, dict):
            said = said.get(name) or said
    return " ".join(clean(str(said or "it gave no reason")).split())[:300]
