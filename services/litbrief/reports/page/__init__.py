"""A report as HTML. The live page, the stored page and the exported file are the same parts."""

import base64
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from google.protobuf.duration_pb2 import Duration
from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp
from markupsafe import Markup

from litbrief.reports import findings, labels, references
from litbrief.reports.bibliography import Style, bibliography_of
from litbrief.reports.doubts import doubts, is_doubtful
from litbrief.reports.runs import runs, stretches
from litbrief.text import counted
from litbrief.v1 import check_pb2 as check
from litbrief.v1.job_pb2 import STATE_QUEUED, STATE_RUNNING
from litbrief.v1.paper_pb2 import Metadata
from litbrief.v1.report_pb2 import Block, Mode, Report

FOLDER = Path(__file__).parent
ACTIVE_STATES = (STATE_QUEUED, STATE_RUNNING)


def _day(time: Timestamp) -> str:
    return f"{(date := time.ToDatetime()).day} {date:%B %Y}"


def _seconds(duration: Duration) -> str:
    return f"{duration.ToTimedelta().total_seconds():.1f} s"


def _link(paper: Metadata) -> str:
    if paper.doi:
        return f"https://doi.org/{quote(paper.doi)}"
    return paper.url if paper.url.startswith(("https://", "http://")) else ""


def _byline(paper: Metadata) -> str:
    families = [author.family for author in paper.authors]
    names = f"{families[0]} et al." if len(families) > 2 else " and ".join(families)
    return " · ".join(filter(None, [names, paper.venue, str(paper.year or "")]))


def environment(*folders: Path) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, FOLDER]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "day": _day,
        "seconds": _seconds,
        "link": _link,
        "byline": _byline,
        "counted": counted,
        "title_of": references.title_of,
    }
    templates.globals |= {
        "Block": Block,
        "Mode": Mode,
        "check": check,
        "labels": labels,
        "findings": findings,
        "is_doubtful": is_doubtful,
        "runs": runs,
        "stretches": stretches,
        "ACTIVE_STATES": ACTIVE_STATES,
    }
    return templates


_templates = environment()


@dataclass(frozen=True)
class Part:
    """One element of the page. It needs rendering again only when `version` changes."""

    version: object
    render: Callable[[], Markup]


class Page:
    def __init__(self, report: Report, style: Style = None, *, served: bool) -> None:
        """A page that is `served` links to the papers' files and takes ratings."""
        self.report, self.served, self.numbered = report, served, style is None
        self.bibliography = bibliography_of(report, style)
        self.sources = {source.document: source for source in report.sources}
        self.doubts = doubts(report)

    def parts(self, queue_position: int = 0) -> Iterator[Part]:
        report = self.report
        macros: Any = _templates.get_template("parts.html").module
        papers = hash(_bytes(report.sources))
        always = object()
        yield Part(always, partial(macros.head, self, queue_position))
        for number, section in enumerate(report.sections):
            if section.title:
                yield Part(section.title, partial(macros.heading, section.title))
            for blocks in _elements(section.blocks):
                cited = (name for block in blocks for name in references.documents_cited_in(block))
                markers = [self.marker_of(name) for name in cited]
                version = (_bytes(blocks), number, markers, papers)
                yield Part(version, partial(macros.element, self, number, blocks))
        yield Part(always, partial(macros.ending, self))

    def marker_of(self, document: str) -> str:
        return self.bibliography.cite([document]) if document in self.bibliography.documents else ""

    def evidence_by_paper(
        self, judgement: check.Judgement, cited: Sequence[str]
    ) -> dict[str, list[check.Evidence]]:
        """Every paper that is cited, with or without evidence, the best first."""
        found: dict[str, list[check.Evidence]] = {}
        for name in (*(evidence.document for evidence in judgement.evidence), *cited):
            if name in self.sources:
                found[name] = [each for each in judgement.evidence if each.document == name]
        return found


def to_html(report: Report, style: Style = None) -> str:
    """One file that loads nothing."""
    css, script = ((FOLDER / f"reading.{kind}").read_text("utf-8") for kind in ("css", "js"))
    policy = f"default-src 'none'; style-src '{_hash(css)}'; script-src '{_hash(script)}'"
    return _templates.get_template("file.html").render(
        page=Page(report, style, served=False),
        policy=policy,
        css=Markup(css),
        script=Markup(script),
    )


def _elements(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Each block alone, but the items of a list together."""
    for listed, group in groupby(blocks, lambda block: block.kind == Block.KIND_ITEM):
        run = list(group)
        yield from [run] if listed else ([block] for block in run)


def _bytes(messages: Sequence[Message]) -> bytes:
    return b"".join(message.SerializeToString() for message in messages)


def _hash(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
