"""Reads files of records, and writes files that hold users' words."""

import csv
import gzip
import json
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from litbrief.errors import Error, InvalidArgument
from litbrief.reading.json_values import json_values
from litbrief.reading.streams import as_text

_MAX_RECORD_BYTES = 64 * 2**20
_SEPARATORS = ",;\t"


def read_records(path: Path) -> Iterator[Any]:
    """The values of a JSON list or of JSON lines, the rows of a CSV file, or a text's lines."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        packed = file.peek(2).startswith(b"\x1f\x8b")
        content: Any = stack.enter_context(gzip.open(file)) if packed else file
        kind = Path(path.name.lower().removesuffix(".gz")).suffix
        try:
            text = as_text(content)
            if kind == ".txt":
                yield from filter(str.strip, text)
            elif kind in (".csv", ".tsv"):
                yield from _rows(text)
            else:
                yield from json_values(text, _MAX_RECORD_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error, csv.Error, UnicodeError, Error) as error:
            raise InvalidArgument(f"{path}: {error}") from None


def _rows(text: IO[str]) -> Iterator[dict[str, str]]:
    csv.field_size_limit(_MAX_RECORD_BYTES)
    header = next(filter(str.strip, text), "")
    separator = max(_SEPARATORS, key=header.count)
    names = [name.strip().lower() for name in next(csv.reader([header], delimiter=separator), [])]
    for cells in csv.reader(text, delimiter=separator):
        if any(map(str.strip, cells)):
            # In a list of questions alone, commas are often left unquoted.
            cells = [separator.join(cells)] if len(names) == 1 else cells
            yield dict(zip(names, cells, strict=False))


@contextmanager
def writing(path: Path) -> Iterator[IO[str]]:
    """A file that only its owner can read, and that takes `path`'s place once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with writing(path) as file:
        file.write(text)


def json_line(value: object) -> str:
    return json.dumps(value) + "\n"


def csv_cell(value: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
