"""A catalogue's record of a paper."""

import re

from litbrief.reading.fields import unmarked
from litbrief.reading.paper import Draft, Paragraph
from litbrief.v1.paper_pb2 import Metadata

_LABEL = re.compile(r"^\s*(?:Abstract|ABSTRACT)[:.]?\s+(?=[A-Z])")
_COPYRIGHT = re.compile(r"(?<=[.)] )(?:Copyright:? )?©.{0,250}$")


def summary(metadata: Metadata, abstract: str, attachments: list[str] | None = None) -> Draft:
    """The paper as its abstract, without the label and the notice that catalogues add to that."""
    text = _COPYRIGHT.sub("", _LABEL.sub("", unmarked(abstract)))
    return Draft(metadata, [Paragraph(text, "Abstract")], False, attachments or [])
