"""Reads the JSON-lines files that commands take."""

import json
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from litbrief.errors import InvalidArgument
from litbrief.reading.streams import as_text


def read_json_lines(path: Path, *text_fields: str) -> Iterator[dict[str, Any]]:
    """Each line's object, which must have text in `text_fields`. "-" is standard input."""
    with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
        for number, line in enumerate(as_text(file), 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except ValueError as error:
                raise InvalidArgument(f"{path}, line {number}: not JSON ({error})") from None
            for field in text_fields:
                if not (isinstance(record, dict) and isinstance(record.get(field), str)):
                    raise InvalidArgument(f'{path}, line {number}: expected text in "{field}"')
            yield record
