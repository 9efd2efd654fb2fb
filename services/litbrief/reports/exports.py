"""Every format that a finished report can be given in."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from litbrief.reports.astabench import to_astabench
from litbrief.reports.bibliography import Style
from litbrief.reports.markdown import to_markdown
from litbrief.reports.records import to_bibtex, to_ris
from litbrief.reports.restyle import to_styled_markdown
from litbrief.v1.report_pb2 import Report


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str
    write: Callable[[Report, Style], str | bytes]
    # Whether it is for reading, and so follows a citation style.
    prose: bool = False

    def render(self, report: Report, style: Style = None) -> bytes:
        content = self.write(report, style)
        return content.encode() if isinstance(content, str) else content


def to_json(message: Message, *, indent: int | None = None) -> str:
    """Protobuf's JSON, with the protos' own field names and with zeros written out."""
    fields = MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
    return json.dumps(fields, ensure_ascii=False, indent=indent)


def _markdown(report: Report, style: Style) -> str:
    return to_styled_markdown(report, style) if style else to_markdown(report)


def _astabench(report: Report, _: Style) -> str:
    return f"{json.dumps(to_astabench(report), ensure_ascii=False, indent=2)}\n"


# These two import their libraries late, so that other formats do not wait for them.
def _html(report: Report, style: Style) -> str:
    from litbrief.reports.page import to_html

    return to_html(report, style)


def _docx(report: Report, style: Style) -> bytes:
    from litbrief.reports.word import to_docx

    return to_docx(report, style)


_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

FORMATS = {
    "md": Format(".md", "text/markdown", _markdown, prose=True),
    "json": Format(".json", "application/json", lambda r, _: f"{to_json(r, indent=2)}\n"),
    "astabench": Format(".json", "application/json", _astabench),
    "html": Format(".html", "text/html", _html, prose=True),
    "docx": Format(".docx", _WORD, _docx, prose=True),
    "bibtex": Format(".bib", "application/x-bibtex", lambda report, _: to_bibtex(report)),
    "ris": Format(".ris", "application/x-research-info-systems", lambda report, _: to_ris(report)),
}
