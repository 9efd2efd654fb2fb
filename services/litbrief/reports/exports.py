"""Every format that a finished report can be given in."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from litbrief.reports.astabench import to_astabench
from litbrief.reports.markdown import to_markdown
from litbrief.v1.report_pb2 import Report


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str
    render: Callable[[Report], bytes]


def to_json(message: Message, *, indent: int | None = None) -> str:
    """Protobuf's JSON, with the protos' own field names and with zeros written out."""
    fields = MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )
    return json.dumps(fields, ensure_ascii=False, indent=indent)


def _astabench(report: Report) -> bytes:
    return f"{json.dumps(to_astabench(report), ensure_ascii=False, indent=2)}\n".encode()


FORMATS = {
    "md": Format(".md", "text/markdown", lambda report: to_markdown(report).encode()),
    "json": Format(
        ".json", "application/json", lambda report: f"{to_json(report, indent=2)}\n".encode()
    ),
    "astabench": Format(".json", "application/json", _astabench),
}
