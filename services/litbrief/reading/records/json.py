"""JSON lines, and JSON arrays such as CSL-JSON."""

import io
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from litbrief.reading.json_values import DECODER, json_values
from litbrief.reading.paper import Draft, Limits, Record, damaged, unsupported
from litbrief.reading.records.corpora import draft
from litbrief.reading.streams import Metered, as_text, buffered, lines, within


def records(stream: IO[bytes], limits: Limits) -> Iterator[Record]:
    limit = limits.max_record_bytes
    reader = buffered(Metered(as_text(stream), math.inf, "the file"))
    opening, text = reader.peek().lstrip(), io.TextIOWrapper(reader, "utf-8")
    if re.match(rb"\[\s*[^\s{\]]", opening):
        raise unsupported("the JSON is not a list of records")
    if opening.startswith(b"[") or opening.partition(b"\n")[0].strip() == b"{":
        for number, value in enumerate(json_values(text, limit), 1):
            yield Record(f"record {number}", partial(draft, value))
    elif opening:
        for number, line in lines(text, limit):
            if line.strip():
                yield Record(f"line {number}", partial(_parse_line, line, limit))


def _parse_line(line: str, limit: int) -> Draft:
    try:
        value: Any = DECODER.decode(within(line, limit).lstrip("\ufeff"))
    except (ValueError, RecursionError):
        raise damaged("the line is not valid JSON") from None
    return draft(value)
