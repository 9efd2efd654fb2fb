"""Search results as plain text."""

import textwrap
from collections.abc import Sequence

from litbrief.reports.references import describe_source
from litbrief.text import clean
from litbrief.v1.paper_pb2 import Source


def describe_sources(sources: Sequence[Source]) -> str:
    if not sources:
        return "No evidence: nothing in the library bears on this.\n"
    paragraphs = []
    for rank, source in enumerate(sources, 1):
        about = f"{source.document}  {source.filename}  score {source.score:.2f}"
        paragraphs.append(f"{rank}. {describe_source(source)}\n   {about}")
        for passage in source.passages:
            place = ", ".join(
                filter(None, [f"p. {passage.page}" if passage.page else "", passage.section])
            )
            text = f"({place}) {passage.text}" if place else passage.text
            paragraphs.append(textwrap.indent(textwrap.fill(text, 96), "   "))
    return clean("\n\n".join(paragraphs)) + "\n"
