"""Results go to standard output, and progress to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from litbrief.reports.exports import to_json
from litbrief.text import clean


def write(result: str | bytes) -> None:
    """Always UTF-8, and at once."""
    sys.stdout.buffer.write(result.encode() if isinstance(result, str) else result)
    sys.stdout.buffer.flush()


def say(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)


def progress(message: str) -> None:
    """For someone who is watching. A script's log gets only what `say` tells it."""
    if sys.stderr.isatty():
        say(message)


def one_line(text: str, width: int | None = None) -> str:
    line = " ".join(clean(text).split())
    return line if width is None or len(line) <= width else f"{line[: width - 1]}…"


def day(time: Timestamp) -> str:
    return time.ToDatetime().strftime("%Y-%m-%d")


def write_table(rows: Iterable[Sequence[object]]) -> None:
    """Columns padded to line up. The last may be long."""
    lines = [[one_line(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    write("".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines))


def write_json_list(messages: Iterable[Message]) -> None:
    write("[" + ",".join(f"\n{to_json(message)}" for message in messages) + "\n]\n")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). It shows only in a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
