"""The program that a parser process runs: tasks come in on stdin, and papers go out on stdout.

A file may make a parser crash, hang or swell. Here it can take nothing else with it.
"""

import os
import pickle
import resource
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from litbrief.errors import Error, InvalidArgument
from litbrief.reading import Limits, read
from litbrief.v1.library_pb2 import Selection

LENGTH_BYTES = 8
END = "end"
_SKIPPED_PER_SECOND = 200


class Task(NamedTuple):
    path: Path
    filename: str
    selection: Selection
    skip: int
    limits: Limits
    seconds_per_paper: int


def serve(memory_mb: int) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not end up among the replies
    threading.Thread(target=_die_with, args=[os.getppid()], daemon=True).start()
    with suppress(ValueError, OSError):  # macOS refuses, and a lower limit may be in force
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(EOFError):
        while True:
            for reply in _replies(pickle.load(sys.stdin.buffer)):
                _send(replies, reply)


def _replies(task: Task) -> Iterator[object]:
    """Each record's outcome, and then END or an error."""
    # The alarm ends the process, even from inside C code.
    signal.alarm(task.seconds_per_paper + task.skip // _SKIPPED_PER_SECOND)
    last: object = END
    try:
        for item in read(
            task.path, task.filename, selection=task.selection, skip=task.skip, limits=task.limits
        ):
            signal.alarm(0)  # waiting for the parent to take it does not count
            yield item
            signal.alarm(task.seconds_per_paper)
    except Error as error:
        last = error
    except MemoryError:
        last = InvalidArgument("reading it takes more memory than is allowed", reason="TOO_LARGE")
    except Exception as error:
        last = InvalidArgument(f"it cannot be read ({type(error).__name__})", reason="DAMAGED_FILE")
    signal.alarm(0)
    yield last


def _send(replies: IO[bytes], reply: object) -> None:
    packed = pickle.dumps(reply)
    replies.write(len(packed).to_bytes(LENGTH_BYTES))
    replies.write(packed)
    replies.flush()


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
