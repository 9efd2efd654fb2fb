"""A report as Markdown, whole or as it is written. Whatever papers and models say stays text."""

import re
from collections.abc import Iterator

from litbrief.reports import labels, references
from litbrief.reports.doubts import doubts
from litbrief.reports.runs import runs
from litbrief.text import clean, sentence_spans
from litbrief.v1.check_pb2 import VERDICT_SUPPORTED, Judgement, Verdict
from litbrief.v1.report_pb2 import Block, Report, Table

# Only what could become markup, so that "p < 0.05" and "[18F]FDG" read well in a terminal too.
# A paper's own "[12]" is escaped, to tell it from the report's citations.
_MARKUP = re.compile(
    r"[\\`*]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|<(?=[A-Za-z/!?]|$)|&(?=#?\w+;)"
    r"|(?:(?<=\])|^)[(:]|\[(?=\d+\])|#(?=#*$)"
)
_LINE_MARKUP = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$)))|^(?=[#>+=~-])")
_OPENINGS = {
    Block.KIND_SUMMARY: "**In short:** ",
    Block.KIND_HEADING: "### ",
    Block.KIND_QUOTE: "> ",
}


def to_markdown(report: Report) -> str:
    return MarkdownStream().advance(report, final=True)


class MarkdownStream:
    """Gives out a growing report a sentence at a time. Together, the pieces are the whole."""

    def __init__(self) -> None:
        self._titled = False
        self._section = 0
        self._block = -1  # the section's heading
        self._offset = 0

    def advance(self, report: Report, *, final: bool = False) -> str:
        """What has become settled since the last call."""
        if not (report.sections or final):
            return ""
        pieces = [] if self._titled else [f"# {escape(report.title or report.question)}"]
        self._titled = True
        pieces.extend(self._body(report, final))
        if final:
            pieces.extend(f"\n\n{part}" for part in _back_matter(report))
            pieces.append("\n")
        return "".join(pieces)

    def _body(self, report: Report, final: bool) -> Iterator[str]:
        numbers: dict[str, int] = {}
        while self._section < len(report.sections):
            section = report.sections[self._section]
            growing = not final and self._section == len(report.sections) - 1
            if self._block < 0:
                self._block = 0
                yield f"\n\n## {escape(section.title)}" if section.title else ""
            while self._block < len(section.blocks):
                block = section.blocks[self._block]
                unfinished = growing and self._block == len(section.blocks) - 1
                end = self._settled(block.text) if unfinished else len(block.text)
                if end > self._offset or not unfinished:
                    numbers = numbers or references.reference_numbers(report)
                    before = section.blocks[self._block - 1] if self._block else None
                    opening = "" if self._offset else _opening(block, before)
                    yield opening + _content(report, block, self._offset, end, numbers)
                    self._offset = end
                if unfinished:
                    return
                self._block, self._offset = self._block + 1, 0
            if growing:
                return
            self._section, self._block = self._section + 1, -1

    def _settled(self, text: str) -> int:
        """Up to the last sentence, which may yet gain a citation or an emphasis."""
        spans = sentence_spans(text[self._offset :])
        return self._offset + spans[-2].end if len(spans) > 1 else self._offset


def escape(text: str) -> str:
    return _escape_run(" ".join(text.split()))


def _escape_run(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"[\r\n]+", " ", clean(text)))


def _opening(block: Block, before: Block | None) -> str:
    if block.kind != Block.KIND_ITEM:
        return "\n\n" + _OPENINGS.get(block.kind, "")
    in_a_list = before is not None and before.kind == Block.KIND_ITEM
    indent = "    " * block.depth if in_a_list else ""
    return (
        ("\n" if in_a_list else "\n\n") + indent + (f"{block.ordinal}. " if block.ordinal else "- ")
    )


def _content(report: Report, block: Block, start: int, end: int, numbers: dict[str, int]) -> str:
    if block.kind == Block.KIND_TABLE:
        return _table(report, block.table, numbers)
    pieces = []
    for run in runs(block, start, end):
        text, mark = _escape_run(run.text), "*" * (2 * run.strong + run.italic)
        if mark and text.strip():
            text = text.replace(text.strip(), f"{mark}{text.strip()}{mark}", 1)
        markers = dict.fromkeys(references.marker(cited, numbers) for cited in run.citations)
        pieces.append(" ".join([text.rstrip(" "), *markers]) if markers else text)
    content = "".join(pieces)
    return content if start else _LINE_MARKUP.sub(r"\1\\", content.lstrip())


def _table(report: Report, table: Table, numbers: dict[str, int]) -> str:
    titles = {source.document: references.title_of(source) for source in report.sources}
    lines = [["Paper", *map(escape, table.columns)], ["---"] * (len(table.columns) + 1)]
    for row in table.rows:
        paper = f"{escape(titles[row.document])} [{numbers[row.document]}]"
        lines.append([paper, *(escape(cell.text) for cell in row.cells)])
    return "\n".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def _back_matter(report: Report) -> Iterator[str]:
    yield from (f"**Note:** {escape(caveat)}" for caveat in labels.caveats(report))
    numbers = references.reference_numbers(report)
    if doubtful := doubts(report):
        yield "## Sentences to check"
        yield "\n".join(_doubt(text, judgement, numbers) for text, judgement in doubtful)
    if numbers:
        yield "## References"
        pages = references.cited_pages(report)
        for number, source in enumerate(references.cited_sources(report), 1):
            cited = references.describe_pages(pages[source.document])
            place = ", ".join(filter(None, [source.metadata.title and source.filename, cited]))
            entry = references.describe_source(source) + (f" ({place})" if place else "")
            yield f"[{number}] {escape(entry)}"
    if provenance := labels.provenance(report):
        yield "---"
        yield from map(escape, provenance)


def _doubt(text: str, judgement: Judgement, numbers: dict[str, int]) -> str:
    verdict = labels.label(Verdict, judgement.verdict).replace("_", " ").capitalize()
    if judgement.verdict == VERDICT_SUPPORTED:
        verdict = "Beyond the source"
    lines = [f"- **{verdict}:** “{escape(text)}”"]
    for drift in judgement.drift:
        theirs = f", where the source has “{escape(drift.source_wording)}”"
        ours = f"{labels.describe_drift(drift).capitalize()}: “{escape(drift.claim_wording)}”"
        lines.append(f"    - {ours}{theirs if drift.source_wording else ''}")
    for evidence in judgement.evidence[:1]:
        cited = f" in [{numbers[evidence.document]}]" if evidence.document in numbers else ""
        page = f", p. {evidence.page}" if evidence.page else ""
        lines.append(f"    - Nearest{cited}{page}: “{escape(evidence.text)}”")
    return "\n".join(lines)
