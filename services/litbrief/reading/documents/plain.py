"""Plain text."""

import re

from litbrief.reading.documents.outline import Outline
from litbrief.reading.fields import metadata
from litbrief.reading.paper import Draft, Limits, no_text, unsupported
from litbrief.reading.sections import is_usual
from litbrief.reading.streams import decode

_TITLE = re.compile(r"[^\n]{3,200}(?<![.,;:!。])")


def parse(content: bytes, limits: Limits) -> Draft:
    text = decode(content).strip()
    if text.startswith(("PMID- ", "TY  - ")):
        raise unsupported("the file is a list of records; name it .nbib (PubMed) or .ris")
    if len(re.findall("[\x00-\x08\x0e-\x1f]", text[:4_000])) > 100:
        raise no_text("the file is not text")
    first, *rest = [each.strip() for each in re.split(r"\n[^\S\n]*\n", text)]
    has_title = rest and _TITLE.fullmatch(first) and not is_usual(first)
    outline = Outline()
    for paragraph in rest if has_title else [first, *rest]:
        outline.paragraph(paragraph)
    return Draft(metadata(title=first if has_title else ""), outline.paragraphs)
