"""A report as Markdown in a CSL style."""

import re
from pathlib import Path

from litbrief.reports.bibliography import Entry, bibliography_of
from litbrief.reports.markdown import escape, to_markdown
from litbrief.reports.references import cited_sources
from litbrief.v1.report_pb2 import Report

_REFERENCES = "\n\n## References\n\n"
# In the plain style's Markdown these can only be citations: a paper's own "[12]" is escaped.
_MARKERS = re.compile(r"(?<!\\)\[\d+\](?: \[\d+\])*")


def to_styled_markdown(report: Report, style: Path) -> str:
    plain, papers = to_markdown(report), [source.document for source in cited_sources(report)]
    if not papers:
        return plain
    bibliography = bibliography_of(report, style)

    def restyled(markers: re.Match[str]) -> str:
        numbers = [int(number) for number in re.findall(r"\d+", markers[0])]
        if not all(0 < number <= len(papers) for number in numbers):
            return markers[0]
        marker = _within_a_line(bibliography.cite([papers[number - 1] for number in numbers]))
        return marker.replace("|", "\\|")  # it may stand in a table

    body, _, ending = plain.rpartition(_REFERENCES)
    parts = [*map(_entry, bibliography.entries), *ending.rstrip().split("\n\n")[len(papers) :]]
    return _MARKERS.sub(restyled, body) + _REFERENCES + "\n\n".join(parts) + "\n"


def _within_a_line(text: str) -> str:
    """What follows a space or an emphasis cannot be a link's "(" or ":"."""
    return re.sub(r"^\\(?=[(:])", "", escape(text))


def _entry(entry: Entry) -> str:
    pieces = [entry.label and f"{entry.label} "]
    for run in entry.text:
        words, mark = run.text.strip(), "*" * (2 * run.strong + run.italic)
        pieces.append(
            run.text.replace(words, f"{mark}{_within_a_line(words)}{mark}") if words else " "
        )
    line = "".join(pieces).strip() + (f" ({escape(entry.place)})" if entry.place else "")
    return re.sub(r"^(\d+(?=[.)] ))|^(?=[#>+=~-])", r"\1\\", line)
