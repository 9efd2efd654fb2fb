"""A report as a Word document."""

import io
from collections.abc import Iterable
from datetime import UTC

import docx
from docx.document import Document
from docx.enum.text import WD_UNDERLINE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from litbrief.reports import labels
from litbrief.reports.bibliography import Bibliography, Style, bibliography_of
from litbrief.reports.doubts import doubts, is_doubtful
from litbrief.reports.findings import wording
from litbrief.reports.references import title_of
from litbrief.reports.runs import Run, runs, stretches
from litbrief.text import clean
from litbrief.v1.check_pb2 import Judgement
from litbrief.v1.report_pb2 import Block, Report, Table

_STYLES = {Block.KIND_HEADING: "Heading2", Block.KIND_QUOTE: "Quote"}
_INK, _DOUBT = RGBColor(0x1F, 0x24, 0x28), RGBColor(0x8A, 0x4B, 0x00)
_INDENT_CM = 0.7


def to_docx(report: Report, style: Style = None) -> bytes:
    document, bibliography = _blank(report), bibliography_of(report, style)
    _paragraph(document, report.title or report.question, "Title")
    for caveat in labels.caveats(report):
        _paragraph(document, f"Note: {caveat}", "Quote")
    for section in report.sections:
        if section.title:
            _paragraph(document, section.title, "Heading1")
        for block in section.blocks:
            if block.kind == Block.KIND_TABLE:
                _table(document, block.table, report, bibliography)
            else:
                _block(document, block, bibliography)
    _doubts(document, report, bibliography)
    _references(document, bibliography)
    if provenance := labels.provenance(report):
        _paragraph(document, "About this report", "Heading1")
        for line in provenance:
            _paragraph(document, line)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _blank(report: Report) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = clean(report.title)[:255], "litbrief", ""
    about.created = about.modified = report.create_time.ToDatetime(UTC)
    document.styles["Normal"].font.name = "Cambria"
    document.styles["Quote"].font.italic = False
    document.styles["Quote"].paragraph_format.left_indent = Cm(_INDENT_CM)
    for name, points in (("Title", 22), ("Heading 1", 15), ("Heading 2", 12)):
        font = document.styles[name].font
        font.size, font.color.rgb = Pt(points), _INK
    return document


def _paragraph(document: Document, text: str = "", style_id: str | None = None) -> Paragraph:
    paragraph = document.add_paragraph(clean(text))
    paragraph._p.style = style_id  # by name, python-docx searches all styles for each paragraph
    return paragraph


def _write(paragraph: Paragraph, text: Iterable[Run], *, doubtful: bool = False) -> None:
    for run in text:
        written = paragraph.add_run(clean(run.text))
        if run.strong or run.italic:
            written.bold, written.italic = run.strong, run.italic
        if doubtful:
            written.underline = WD_UNDERLINE.DOTTED


def _flag(paragraph: Paragraph, judgement: Judgement) -> None:
    flag = paragraph.add_run(f" [{wording(judgement).name.lower()}]")
    flag.font.size, flag.font.color.rgb = Pt(8), _DOUBT


def _block(document: Document, block: Block, bibliography: Bibliography) -> None:
    paragraph = _paragraph(document, style_id=_STYLES.get(block.kind))
    if block.kind == Block.KIND_SUMMARY:
        paragraph.add_run("In short: ").bold = True
    elif block.kind == Block.KIND_ITEM and block.ordinal:
        # Word would number on from the list before.
        _hang(paragraph, block.depth)
        paragraph.add_run(f"{block.ordinal}.\t")
    elif block.kind == Block.KIND_ITEM:
        paragraph._p.style = ("ListBullet", "ListBullet2", "ListBullet3")[min(block.depth, 2)]
    for start, end, sentence in stretches(block):
        doubtful = sentence is not None and is_doubtful(sentence.judgement)
        marked = (
            run._replace(text=f"{run.text.rstrip(' ')} {bibliography.marker(run.citations)}")
            if run.citations
            else run
            for run in runs(block, start, end)
        )
        _write(paragraph, marked, doubtful=doubtful)
        if sentence and doubtful:
            _flag(paragraph, sentence.judgement)


def _hang(paragraph: Paragraph, depth: int = 0) -> None:
    paragraph.paragraph_format.left_indent = Cm(_INDENT_CM * (depth + 1))
    paragraph.paragraph_format.first_line_indent = Cm(-_INDENT_CM)


def _table(document: Document, table: Table, report: Report, bibliography: Bibliography) -> None:
    titles = {source.document: title_of(source) for source in report.sources}
    grid = document.add_table(1, len(table.columns) + 1, "Table Grid")
    repeated = OxmlElement("w:tblHeader", {qn("w:val"): "true"})
    grid.rows[0]._tr.get_or_add_trPr().append(repeated)
    for box, heading in zip(grid.rows[0].cells, ["Paper", *table.columns], strict=True):
        box.paragraphs[0].add_run(clean(heading)).bold = True
    for row in table.rows:
        first, *boxes = grid.add_row().cells
        first.text = clean(f"{titles[row.document]} {bibliography.cite([row.document])}")
        for box, cell in zip(boxes, row.cells, strict=False):
            box.text = clean(cell.text)
            if cell.text and is_doubtful(cell.judgement):
                _flag(box.paragraphs[0], cell.judgement)
    _paragraph(document)


def _doubts(document: Document, report: Report, bibliography: Bibliography) -> None:
    if doubtful := doubts(report):
        _paragraph(document, "Sentences to check", "Heading1")
    for text, judgement in doubtful:
        item = _paragraph(document, style_id="ListBullet")
        item.add_run(f"{wording(judgement).name}: ").bold = True
        item.add_run(clean(f"“{text}”"))
        for drift in judgement.drift:
            theirs = drift.source_wording and f", where the source has “{drift.source_wording}”"
            ours = f"{labels.describe_drift(drift).capitalize()}: “{drift.claim_wording}”"
            _paragraph(document, ours + theirs, "ListBullet2")
        for evidence in judgement.evidence[:1]:
            known = evidence.document in bibliography.documents
            cited = f" in {bibliography.cite([evidence.document])}" if known else ""
            page = f", p. {evidence.page}" if evidence.page else ""
            _paragraph(document, f"Nearest{cited}{page}: “{evidence.text}”", "ListBullet2")


def _references(document: Document, bibliography: Bibliography) -> None:
    if bibliography.entries:
        _paragraph(document, "References", "Heading1")
    for entry in bibliography.entries:
        paragraph = _paragraph(document, entry.label and f"{entry.label} ")
        _hang(paragraph)
        _write(paragraph, entry.text)
        if entry.place:
            paragraph.add_run(clean(f" ({entry.place})"))
