"""What RIS and MEDLINE share: records of lines, each under a tag."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

from rispy import RisParser

from litbrief.reading.paper import Draft, Limits, Record
from litbrief.reading.streams import as_text, chunks, within

Tags = list[tuple[str, list[str]]]
"""Each tag in the record's order, with its first line and those that continue it."""


def tagged_records(
    stream: IO[bytes],
    limits: Limits,
    parser: RisParser,
    convert: Callable[[Tags], Draft],
) -> Iterator[Record]:
    def parse(chunk: str) -> Draft:
        tags: Tags = []
        for line in within(chunk, limits.max_record_bytes).split("\n"):
            tag, content = parser.parse_line(line) if line.strip() else (None, "")
            if tag or not tags:
                tags.append((tag or "", [content]))
            elif content:
                tags[-1][1].append(content)
        return convert(tags)

    # Files that were joined end to end have a byte-order mark before each part.
    opening = re.compile(f"(?:^|(?<=^\ufeff)){parser.START_TAG}\\s*[-–]")
    for line, chunk in chunks(as_text(stream), opening, limits.max_record_bytes):
        yield Record(f"line {line}", partial(parse, chunk))


def by_tag(tags: Tags) -> defaultdict[str, list[str]]:
    values = defaultdict(list)
    for tag, lines in tags:
        if value := " ".join(lines).strip():
            values[tag].append(value)
    return values
