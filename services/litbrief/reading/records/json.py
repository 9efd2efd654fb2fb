"""JSON lines, and JSON arrays such as CSL-JSON."""

import io
import json
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import ijson

from litbrief.reading.paper import Draft, Limits, Record, damaged, unsupported
from litbrief.reading.records.corpora import draft
from litbrief.reading.streams import Metered, as_text, buffered, lines, within


def records(stream: IO[bytes], limits: Limits) -> Iterator[Record]:
    limit = limits.max_record_bytes
    source = Metered(as_text(stream), limit, "a record")
    reader = buffered(source)
    opening = reader.peek().lstrip()
    if re.match(rb"\[\s*[^\s{\]]", opening):
        raise unsupported("the JSON is not a list of records")
    if opening.startswith(b"[") or opening.partition(b"\n")[0].strip() == b"{":
        prefix = "item" if opening.startswith(b"[") else ""
        try:
            values = ijson.items(reader, prefix, multiple_values=True, use_float=True)
            for number, value in enumerate(values, 1):
                source.reset()
                yield Record(f"record {number}", partial(draft, value))
        except (ijson.JSONError, UnicodeError):
            raise damaged("the JSON is damaged or cut short") from None
    elif opening:
        source.limit = math.inf  # A line that is too long is passed over, and spoils no other.
        for number, line in lines(io.TextIOWrapper(reader, "utf-8"), limit):
            if line.strip():
                yield Record(f"line {number}", partial(_parse_line, line, limit))


def _parse_line(line: str, limit: int) -> Draft:
    try:
        value: Any = json.loads(within(line, limit).lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        raise damaged("the line is not valid JSON") from None
    return draft(value)
