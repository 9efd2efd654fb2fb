"""Word documents."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml import etree

from litbrief.errors import InvalidArgument
from litbrief.reading.documents.outline import UNRANKED, Outline, byline
from litbrief.reading.fields import metadata, person
from litbrief.reading.paper import Draft, Limits, damaged, too_large
from litbrief.reading.sections import is_usual
from litbrief.reading.superscripts import raised, resolve

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_NOT_PROSE = re.compile(r"caption|toc|bibliography|footnote|table of", re.IGNORECASE)
_SIGNS = {qn("w:tab"): " ", qn("w:br"): " ", qn("w:noBreakHyphen"): "-"}
_HEADING_CHARS = 250


def parse(content: bytes, limits: Limits) -> Draft:
    document = _open(content, limits)
    blocks = [(level, text) for level, text in _blocks(document) if text.strip()]
    title, authors = "", []
    levels = [level for level, _ in blocks[:10]]
    if blocks and (0 in levels or (levels[0] and not is_usual(blocks[0][1]))):
        at = levels.index(0) if 0 in levels else 0
        title = resolve(blocks.pop(at)[1])
        if at < len(blocks):
            # Word records whoever saved the file, so that name counts only if it is printed.
            line, saved_by = blocks[at][1], document.core_properties.author
            authors = byline(line) or ([person(line)] if line == saved_by else [])
            blocks = blocks[:at] + blocks[at + bool(authors) :]
    outline = Outline()
    for level, text in blocks:
        if level is None:
            outline.paragraph(text)
        else:
            outline.heading(text, level)
    return Draft(metadata(title=title, authors=authors), outline.paragraphs)


def _open(content: bytes, limits: Limits) -> Any:
    if not content.startswith(b"PK") and _ENCRYPTED in content:
        message = "the document needs a password; save a copy without one"
        raise InvalidArgument(message, reason="PASSWORD_PROTECTED")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            if sum(part.file_size for part in package.infolist()) > limits.max_member_bytes:
                raise too_large(f"the document unpacks to over {limits.max_member_bytes:,} bytes")
        return docx.Document(io.BytesIO(content))
    except (zipfile.BadZipFile, zlib.error, OpcError, KeyError, ValueError, etree.XMLSyntaxError):
        raise damaged("the file is damaged, or is not a Word document in DOCX format") from None


def _blocks(document: Any) -> Iterator[tuple[int | None, str]]:
    """Each paragraph outside a table, with its level if it is a heading. The title's is 0."""
    styles = {style.style_id: style.name or "" for style in document.styles}
    for paragraph in document.element.body.xpath("w:p | w:sdt/w:sdtContent/w:p"):
        style = styles.get(paragraph.style, "")
        if _NOT_PROSE.search(style):
            continue
        # Tracked insertions count, while tracked deletions and text boxes do not.
        runs = paragraph.xpath(".//w:r[not(ancestor::w:txbxContent or ancestor::w:moveFrom)]")
        text = "".join(map(_text, runs))
        if found := re.fullmatch(r"title|heading (\d)", style, re.IGNORECASE):
            yield int(found[1] or 0), text
        elif (
            len(text) < _HEADING_CHARS
            and text[-1:] != "."
            and all(_is_bold(run) for run in runs if _text(run).strip())
        ):
            yield UNRANKED, text
        else:
            yield None, text


def _text(run: Any) -> str:
    text = "".join(
        (each.text or "") if each.tag == qn("w:t") else _SIGNS.get(each.tag, "") for each in run
    )
    return raised(text) if run.xpath("w:rPr/w:vertAlign[@w:val='superscript']") else text


def _is_bold(run: Any) -> bool:
    return bool(run.xpath("w:rPr/w:b[not(@w:val='0' or @w:val='false')]"))
