"""A report in the format that AstaBench's ScholarQA-CS2 scorer reads."""

import re
from typing import Any

from litbrief.reports import labels, references
from litbrief.reports.runs import runs
from litbrief.v1.check_pb2 import Verdict
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Block, Report, Section


def to_astabench(report: Report) -> dict[str, Any]:
    """The scorer reads `sections`. It ignores the other keys, and each section's `verdicts`."""
    numbers = references.reference_numbers(report)
    sources = {source.document: source for source in report.sources}
    return {
        "question": report.question,
        "title": report.title,
        "notes": labels.caveats(report) + labels.provenance(report),
        "sections": [_section(section, sources, numbers) for section in report.sections],
    }


def _section(
    section: Section, sources: dict[str, Source], numbers: dict[str, int]
) -> dict[str, Any]:
    text = "\n\n".join(_text(block, numbers) for block in section.blocks)
    cited = (name for block in section.blocks for name in references.documents_cited_in(block))
    return {
        "title": section.title or None,
        "text": text,
        "citations": [
            _citation(sources[name], numbers[name], text) for name in dict.fromkeys(cited)
        ],
        "verdicts": [
            {
                "text": sentence,
                "verdict": labels.label(Verdict, judgement.verdict),
                "drift": [labels.label(drift.Kind, drift.kind) for drift in judgement.drift],
            }
            for block in section.blocks
            for sentence, judgement in references.judgements_in(block)
        ],
    }


def _text(block: Block, numbers: dict[str, int]) -> str:
    if block.kind == Block.KIND_TABLE:
        return "\n".join(
            f"- {column}: {cell.text} [{numbers[row.document]}]"
            for row in block.table.rows
            for column, cell in zip(block.table.columns, row.cells, strict=True)
            if cell.text
        )
    opening = {Block.KIND_SUMMARY: "TLDR; ", Block.KIND_ITEM: "- "}.get(block.kind, "")
    return opening + "".join(
        " ".join([run.text, *(references.marker(cited, numbers) for cited in run.citations)])
        for run in runs(block)
    )


def _citation(source: Source, number: int, section_text: str) -> dict[str, Any]:
    paper, title = source.metadata, references.title_of(source)
    # One snippet that equals the title or stands in the text costs the others their credit.
    written = letters_of(section_text)
    snippets = [
        passage.text
        for passage in source.passages
        if (letters := letters_of(passage.text)) not in written and letters != letters_of(title)
    ]
    return {
        "id": f"[{number}]",
        "title": title,
        "snippets": snippets,
        "metadata": {
            "authors": [references.full_name(author) for author in paper.authors],
            "year": paper.year if paper.HasField("year") else None,
            "venue": paper.venue or None,
            "doi": paper.doi or None,
            "score": round(source.score, 4),
        },
    }


def letters_of(text: str) -> str:
    """All that the scorer compares of two texts."""
    return re.sub("[^a-zA-Z]", "", text).lower()
