"""Failures that a caller can act on. Each keeps its type and details across every gRPC hop."""

from typing import ClassVar

from google.rpc import code_pb2


class Error(Exception):
    """A failure whose message is one line that names the cause.

    The message is for the caller and may quote their input, so it is never logged;
    `reason` is a constant that is safe to log.
    """

    code: ClassVar[int] = code_pb2.INTERNAL

    def __init__(
        self, message: str, *, reason: str = "", field: str = "", retry_after: float | None = None
    ) -> None:
        super().__init__(" ".join(message.split()))
        self.reason: str = reason or code_pb2.Code.Name(self.code)
        self.field = field
        self.retry_after = retry_after
        self.trace_id = ""


class InvalidArgument(Error):
    code = code_pb2.INVALID_ARGUMENT


class NotFound(Error):
    """Also raised for what belongs to someone else, so that ids reveal nothing."""

    code = code_pb2.NOT_FOUND


class AlreadyExists(Error):
    code = code_pb2.ALREADY_EXISTS


class FailedPrecondition(Error):
    """The deployment or a resource has to change first; trying again will not help."""

    code = code_pb2.FAILED_PRECONDITION


class Unauthenticated(Error):
    code = code_pb2.UNAUTHENTICATED


class PermissionDenied(Error):
    code = code_pb2.PERMISSION_DENIED


class ResourceExhausted(Error):
    code = code_pb2.RESOURCE_EXHAUSTED


class Unavailable(Error):
    """Something that the call depends on is down or busy; trying again may help."""

    code = code_pb2.UNAVAILABLE


class DeadlineExceeded(Unavailable):
    code = code_pb2.DEADLINE_EXCEEDED


class Cancelled(Error):
    code = code_pb2.CANCELLED


_BY_CODE = {kind.code: kind for kind in Error.__subclasses__() + Unavailable.__subclasses__()}


def error_type(code: int) -> type[Error]:
    """The class for a google.rpc.Code."""
    return _BY_CODE.get(code, Error)
