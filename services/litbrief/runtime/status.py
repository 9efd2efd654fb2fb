"""Errors on the wire (google.rpc.Status, with typed details) and in the store."""

from datetime import timedelta

import grpc
from google.protobuf.message import Message
from google.rpc import error_details_pb2 as details
from google.rpc import status_pb2

from litbrief.errors import Error, Unavailable, error_type
from litbrief.v1.job_pb2 import Failure

_DETAILS_HEADER = "grpc-status-details-bin"
# The status travels twice in the trailers, which peers limit to 8 KiB.
_LONGEST_MESSAGE = 600


def to_status(error: Error) -> status_pb2.Status:
    parts: list[Message] = [details.ErrorInfo(reason=error.reason, domain="litbrief")]
    message = str(error).encode(errors="replace")[:_LONGEST_MESSAGE].decode(errors="ignore")
    if error.field:
        violation = details.BadRequest.FieldViolation(field=error.field, description=message)
        parts.append(details.BadRequest(field_violations=[violation]))
    if error.retry_after is not None:
        parts.append(details.RetryInfo(retry_delay=timedelta(seconds=error.retry_after)))
    if error.trace_id:
        parts.append(details.RequestInfo(request_id=error.trace_id))
    status = status_pb2.Status(code=error.code, message=message)
    for part in parts:
        status.details.add().Pack(part)
    return status


def from_rpc_error(failed: grpc.aio.AioRpcError, peer: str) -> Error:
    """The error that the other side raised, or else what went wrong on the way to `peer`."""
    packed = dict(tuple(failed.trailing_metadata() or ())).get(_DETAILS_HEADER)
    if packed is None:
        code = failed.code()
        # A server that is stopped cancels its calls; our own cancelling raises CancelledError.
        if code in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
            return Unavailable(f"cannot reach {peer}: {failed.details()}", reason="UNREACHABLE")
        return error_type(code.value[0])(f"{peer}: {failed.details()}")

    status = status_pb2.Status.FromString(packed)
    info, bad, retry = details.ErrorInfo(), details.BadRequest(), details.RetryInfo()
    request = details.RequestInfo()
    for detail in status.details:
        for part in (info, bad, retry, request):
            detail.Unpack(part)
    delay = retry.retry_delay.ToTimedelta().total_seconds()
    error = error_type(status.code)(
        status.message,
        reason=info.reason,
        field=bad.field_violations[0].field if bad.field_violations else "",
        retry_after=delay if retry.HasField("retry_delay") else None,
    )
    error.trace_id = request.request_id
    return error


def to_failure(error: Error) -> Failure:
    message = to_status(error).message
    return Failure(code=error.code, reason=error.reason, message=message, trace_id=error.trace_id)


def from_failure(failure: Failure) -> Error:
    error = error_type(failure.code)(failure.message, reason=failure.reason)
    error.trace_id = failure.trace_id
    return error
