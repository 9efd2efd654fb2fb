"""Reports in the layout that DeepScholarBench's `deepscholar_base` parser reads."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from litbrief.evaluation.cases import Case
from litbrief.evaluation.files import csv_cell, write_text, writing
from litbrief.evaluation.responses import to_report
from litbrief.reports.references import blocks_of, cited_sources, title_of
from litbrief.reports.runs import runs
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Report

_ID = r"(\d{4}\.\d{4,5}|[a-z-]{2,16}(?:\.[A-Z]{2})?/\d{7})"
_OWN_ID = re.compile(rf"(?:ar[xX]iv:)?{_ID}(?:v\d+)?")
_IN_A_LINK = re.compile(rf"arxiv(?:\.org/(?:abs|pdf)/|\.){_ID}", re.IGNORECASE)


def write_layout(folder: Path, cases: Sequence[Case]) -> int:
    """A folder for each row, from 0. Returns how many cited papers have no arXiv id to link."""
    unlinked = 0
    for row, case in enumerate(cases):
        if case.response is None:
            continue
        report = case.report or to_report(case.response)
        cited = cited_sources(report)
        ids = {source.document: found for source in cited if (found := arxiv_id(source))}
        unlinked += len(cited) - len(ids)
        write_text(folder / str(row) / "intro.md", _intro(report, ids))
        with writing(folder / str(row) / "paper.csv") as file:
            table = csv.writer(file, quoting=csv.QUOTE_ALL)
            table.writerow(["id", "title", "snippet"])
            for source in cited:
                if source.document in ids:
                    snippet = " ".join(passage.text for passage in source.passages)
                    table.writerow(map(csv_cell, [ids[source.document], title_of(source), snippet]))
    return unlinked


def arxiv_id(source: Source) -> str | None:
    paper = source.metadata
    found = _OWN_ID.fullmatch(paper.external_id) or _IN_A_LINK.search(f"{paper.url} {paper.doi}")
    return found[1] if found else None


def _intro(report: Report, ids: dict[str, str]) -> str:
    """Prose alone, as in a paper's related work."""
    links = {name: f" [{found}](https://arxiv.org/abs/{found})" for name, found in ids.items()}
    paragraphs = (
        "".join(
            re.sub(r"\](?=\()|<", r"\g<0> ", run.text)  # only our own links are links
            + "".join(links.get(citation.document, "") for citation in run.citations)
            for run in runs(block)
        )
        for block in blocks_of(report)
    )
    return "\n\n".join(filter(None, paragraphs)) + "\n"
