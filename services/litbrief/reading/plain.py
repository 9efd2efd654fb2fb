"""Plain text."""

import re

from litbrief.reading.paper import Draft, Limits, Paragraph
from litbrief.reading.streams import decode
from litbrief.v1.paper_pb2 import Metadata


def parse(content: bytes, limits: Limits) -> Draft:
    return Draft(Metadata(), [Paragraph(text) for text in re.split(r"\n\s*\n", decode(content))])
