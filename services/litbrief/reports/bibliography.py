"""How a report's citations and references are worded: plainly numbered, or in a CSL style."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from litbrief.errors import InvalidArgument
from litbrief.reports import references
from litbrief.reports.runs import Run
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Citation, Report

# By the name that users give. Each is a file in styles/.
STYLES = {"apa": "APA", "ieee": "IEEE", "vancouver": "Vancouver"}
PLAIN = "plain"

# A CSL file, or None for the plain numbered style.
Style = Path | None


@dataclass(frozen=True)
class Entry:
    source: Source
    # As in "[3]". Empty in a style that words its own.
    label: str
    text: list[Run]
    # The file and the pages that the report draws on.
    place: str


@dataclass(frozen=True)
class Bibliography:
    entries: list[Entry]
    # The marker for these papers, cited together.
    cite: Callable[[Sequence[str]], str]
    documents: frozenset[str]

    def marker(self, citations: Iterable[Citation]) -> str:
        """For citations that stand in one place, whether or not they name a source."""
        papers: dict[str, None] = {}
        others: dict[str, None] = {}
        for citation in citations:
            if citation.document in self.documents:
                papers[citation.document] = None
            else:
                others[references.marker(citation, {})] = None
        return " ".join([*([self.cite(list(papers))] if papers else []), *others])


def named_style(name: str | None) -> Style:
    name = (name or PLAIN).lower()
    if name != PLAIN and name not in STYLES:
        raise InvalidArgument(
            f'"{name}" is no citation style: expected one of {", ".join([PLAIN, *STYLES])}',
            field="style",
        )
    return None if name == PLAIN else Path(__file__).with_name("styles") / f"{name}.csl"


def bibliography_of(report: Report, style: Style = None) -> Bibliography:
    sources, pages = references.cited_sources(report), references.cited_pages(report)
    numbers = references.reference_numbers(report)

    def entry(source: Source, label: str, text: list[Run]) -> Entry:
        cited = references.describe_pages(pages[source.document])
        place = ", ".join(filter(None, [source.metadata.title and source.filename, cited]))
        return Entry(source, label, text, place)

    def numbered(documents: Sequence[str]) -> str:
        return " ".join(f"[{numbers[document]}]" for document in documents)

    if style is None:
        entries = [
            entry(s, numbered([s.document]), [Run(references.describe_source(s), False, False, [])])
            for s in sources
        ]
        return Bibliography(entries, numbered, frozenset(numbers))

    from litbrief.reports.processor import Processor

    processor = Processor(style, sources)
    # Numbers tell apart the papers that the style cannot.
    alike = {name for group in processor.cited_alike() for name in group}

    def cite(documents: Sequence[str]) -> str:
        marker = processor.cite(documents)
        # A superscript style's bare numbers would run into the prose.
        marker = f"[{marker}]" if re.fullmatch(r"[\d, –-]+", marker) else marker
        return f"{marker} {numbered([name for name in documents if name in alike])}".strip()

    entries = [
        entry(source, numbered([source.document]) if source.document in alike else "", text)
        for source, text in processor.entries()
    ]
    return Bibliography(entries, cite, frozenset(numbers))
