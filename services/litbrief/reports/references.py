"""A report's numbered references. Papers are numbered in the order that they are first cited."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from litbrief.v1.check_pb2 import Judgement
from litbrief.v1.paper_pb2 import Author, Source
from litbrief.v1.report_pb2 import Block, Citation, Report

_AUTHORS_LISTED = 3


def blocks_of(report: Report) -> Iterator[Block]:
    return (block for section in report.sections for block in section.blocks)


def documents_cited_in(block: Block) -> list[str]:
    markers = [citation.document for citation in block.citations if citation.document]
    return markers + [row.document for row in block.table.rows]


def cited_sources(report: Report) -> list[Source]:
    sources = {source.document: source for source in report.sources}
    cited = dict.fromkeys(name for block in blocks_of(report) for name in documents_cited_in(block))
    return [sources[name] for name in cited if name in sources]


def reference_numbers(report: Report) -> dict[str, int]:
    return {source.document: number for number, source in enumerate(cited_sources(report), 1)}


def marker(citation: Citation, numbers: dict[str, int]) -> str:
    if citation.document in numbers:
        return f"[{numbers[citation.document]}]"
    return "[model's memory]" if citation.kind == Citation.KIND_MEMORY else "[unknown source]"


def judgements_in(block: Block) -> Iterator[tuple[str, Judgement]]:
    """Each judged sentence and table cell, with its text."""
    for sentence in block.sentences:
        yield block.text[sentence.start : sentence.end], sentence.judgement
    for row in block.table.rows:
        yield from ((cell.text, cell.judgement) for cell in row.cells if cell.text)


def cited_pages(report: Report) -> dict[str, list[int]]:
    """For each paper, the pages of its evidence; where none was found, of its passages."""
    found: dict[str, set[int]] = {}
    for block in blocks_of(report):
        for _, judgement in judgements_in(block):
            best = {evidence.document: evidence.page for evidence in reversed(judgement.evidence)}
            for document, page in best.items():
                found.setdefault(document, set()).add(page)
    return {
        source.document: sorted(
            (found.get(source.document) or {passage.page for passage in source.passages}) - {0}
        )
        for source in report.sources
    }


def describe_pages(pages: Iterable[int]) -> str:
    """As in "p. 3" and "pp. 1–3, 7"."""
    runs = [
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    ]
    spans = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return f"{'p' if sum(map(len, runs)) == 1 else 'pp'}. {', '.join(spans)}" if runs else ""


def full_name(author: Author) -> str:
    return f"{author.given} {author.family}".strip()


def title_of(source: Source) -> str:
    return source.metadata.title or source.filename


def describe_source(source: Source) -> str:
    """A plain reference that holds only what is known."""
    paper = source.metadata
    names = ", ".join(map(full_name, paper.authors[:_AUTHORS_LISTED]))
    names += " et al." if len(paper.authors) > _AUTHORS_LISTED else ""
    year = str(paper.year) if paper.HasField("year") else ""
    parts = [names, title_of(source), ", ".join(filter(None, [paper.venue, year]))]
    sentences = [part if part[-1] in ".?!" else f"{part}." for part in parts if part]
    return " ".join([*sentences, f"doi:{paper.doi}" if paper.doi else paper.url]).strip()
