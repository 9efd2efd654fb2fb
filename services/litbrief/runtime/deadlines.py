"""A call's deadline passes to the calls that it makes."""

import time
from contextvars import ContextVar

DEFAULT_SECONDS = 120

# Each call is served in a task of its own, so this never needs resetting.
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


def adopt(seconds_left: float | None) -> None:
    _deadline.set(None if seconds_left is None else time.monotonic() + seconds_left)


def seconds_left() -> float:
    deadline = _deadline.get()
    return DEFAULT_SECONDS if deadline is None else deadline - time.monotonic()
