"""AstaBench's format for a report, and a `Report` made from one."""

import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from litbrief.reports.astabench import to_astabench
from litbrief.text import clean
from litbrief.v1 import report_pb2 as pb
from litbrief.v1.paper_pb2 import Metadata, Passage, Source

Text = Annotated[str, BeforeValidator(lambda v: clean(v) if isinstance(v, str) else v or "")]
_AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value or [])

_MODEL_TAG = re.compile(r"<Model name=[^<>]{0,200}>")
# What ScholarQA adds for display. Neither cites a paper, and neither is a statement.
_DECORATION = re.compile(rf"{_MODEL_TAG.pattern}|\((?:\d+ sources?|LLM Memory)\)", re.IGNORECASE)
_OPENING = re.compile(
    r"\s*(?:(?P<SUMMARY>TL;?DR[;:])|(?P<HEADING>#{1,6}\s)|(?P<ITEM>(?:[-*•]|\d{1,2}[.)])\s)"
    r"|(?P<TABLE>\|))?\s*"
)


class Cited(BaseModel, coerce_numbers_to_str=True):
    id: Text
    title: Text = ""
    snippets: Annotated[list[Text], _AS_LIST] = []
    metadata: dict[str, Any] | None = None


class Section(BaseModel):
    title: Text = ""
    text: Text = ""
    citations: Annotated[list[Cited], _AS_LIST] = []
    table: "Section | None" = None

    @property
    def judged_text(self) -> str:
        return _MODEL_TAG.sub("", self.text).strip()


class Response(BaseModel):
    sections: list[Section]

    @classmethod
    def of(cls, report: pb.Report) -> "Response":
        return cls.model_validate(to_astabench(report))

    @property
    def parts(self) -> list[Section]:
        """The sections and tables that have text."""
        parts = (part for section in self.sections for part in (section, section.table))
        return [part for part in parts if part and part.judged_text]

    @property
    def judged_text(self) -> str:
        """As AstaBench shows it to a judge, without headings."""
        return "\n\n".join(part.judged_text for part in self.parts)


def to_report(response: Response) -> pb.Report:
    """Its sources are only the papers that it cites, and it has no tables."""
    report = pb.Report()
    sources: dict[tuple[str, str], Source] = {}
    for section in response.sections:
        documents = {}
        for cited in section.citations:
            if (paper := (cited.id, cited.title)) not in sources:
                sources[paper] = _source(cited, f"documents/{len(sources)}")
            source = sources[paper]
            known = {passage.text for passage in source.passages}
            for text in cited.snippets:
                if text not in known:
                    source.passages.append(Passage(text=text, position=len(source.passages)))
            if marker := cited.id.strip():
                documents[marker] = source.document
        markers = re.compile(f"({'|'.join(map(_pattern, sorted(documents, key=len)[::-1]))})")
        lines = filter(str.strip, _DECORATION.sub("", section.text).splitlines())
        blocks = [_block(line, markers if documents else None, documents) for line in lines]
        report.sections.add(title=section.title, blocks=blocks)
    report.sources.extend(sources.values())
    return report


def _source(cited: Cited, document: str) -> Source:
    about = cited.metadata or {}
    links = {name: clean(str(about.get(name) or "")) for name in ("doi", "url")}
    metadata = Metadata(title=cited.title, doi=links["doi"], url=links["url"])
    score = about.get("score")
    return Source(
        document=document, metadata=metadata, score=score if isinstance(score, int | float) else 0
    )


def _pattern(marker: str) -> str:
    """A bare id such as "1" is a marker only in brackets, and never a figure in the text."""
    escaped = re.escape(marker)
    return rf"[\[(]{escaped}[\])]" if marker.isalnum() else escaped


def _block(line: str, markers: re.Pattern[str] | None, documents: dict[str, str]) -> pb.Block:
    opening = _OPENING.match(line)
    assert opening  # all of the pattern is optional
    block = pb.Block(kind=pb.Block.Kind.Value(f"KIND_{opening.lastgroup or 'PARAGRAPH'}"))
    line = line[opening.end() :].rstrip()
    text, *rest = markers.split(line) if markers else [line]
    for marker, after in zip(rest[::2], rest[1::2], strict=True):
        text = text.rstrip()
        document = documents.get(marker) or documents[marker[1:-1]]
        block.citations.add(kind=pb.Citation.KIND_SOURCE, offset=len(text), document=document)
        text += after if after.strip(" ,;") else ""
    block.text = text
    return block
