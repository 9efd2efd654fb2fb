"""PDFs: characters become lines, lines blocks, and blocks paragraphs and metadata."""

from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from litbrief.errors import InvalidArgument
from litbrief.reading.fields import unmarked
from litbrief.reading.paper import Draft, Limits, damaged, no_text, too_large
from litbrief.reading.pdf import ocr
from litbrief.reading.pdf.blocks import body_style, lay_out
from litbrief.reading.pdf.front import find_front
from litbrief.reading.pdf.imprint import find_imprint
from litbrief.reading.pdf.lines import Page, read_page
from litbrief.reading.pdf.prose import paragraphs
from litbrief.reading.pdf.words import Vocabulary
from litbrief.text import counted

# A library's stamp on a scan runs to about this many characters.
_STAMP_CHARS = 300


def parse(content: bytes, limits: Limits) -> Draft:
    try:
        with closing(pypdfium2.PdfDocument(content)) as document:
            pages = _pages(document, limits)
            title, author, subject = (
                _claim(document, key) for key in ("Title", "Author", "Subject")
            )
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            message = "the PDF needs a password; save a copy without one"
            raise InvalidArgument(message, reason="PASSWORD_PROTECTED") from None
        if b"%PDF" not in content[:1024]:
            raise damaged("the file is not a PDF, whatever its name says") from None
        raise damaged("the PDF is damaged or cut short") from None

    body = body_style(pages)
    blocks = lay_out(pages, body)
    vocabulary = Vocabulary(line.text for page in pages for line in page.lines)
    front = find_front(blocks, body, vocabulary, title, author)
    found = find_imprint(blocks, front, vocabulary, pages[front.page - 1].text, subject)
    rest = [block for block in blocks if not front.covers(block)]
    return Draft(found, paragraphs(rest, body, vocabulary))


def _claim(document: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return unmarked(document.get_metadata_value(key))
    except UnicodeError:
        return ""


def _pages(document: pypdfium2.PdfDocument, limits: Limits) -> list[Page]:
    if len(document) > limits.max_pages:
        raise too_large(f"the PDF has {len(document):,} pages; the limit is {limits.max_pages:,}")
    pages, pictures = [], []
    for index in range(len(document)):
        with closing(document[index]) as source:
            page = read_page(source, index + 1)
            if not _is_language(page.text):
                page.lines = []
            if (len(page.text) < _STAMP_CHARS or not page.lines) and _has_unread_ink(source, page):
                pictures.append(index)
        pages.append(page)
    # A few such pages are figures or covers. Where they are the most, the file is a scan.
    if 2 * len(pictures) > len(pages):
        _check_ocr_can_read(len(pictures), limits)
        for index in pictures:
            with closing(document[index]) as source:
                pages[index] = ocr.recognise(source, index + 1)
    if not any(page.lines for page in pages):
        raise no_text("the PDF has no readable text")
    return pages


def _is_language(text: str) -> bool:
    """A font that does not say what its glyphs mean yields controls, private codes or signs."""
    sample = "".join(text[:: len(text) // 200 + 1].split())
    unprintable = len(sample) - sum(map(str.isprintable, sample)) + sample.count("\ufffd")
    words = sum(map(str.isalnum, sample)) + sample.count(".")
    return unprintable <= 0.12 * len(sample) and words >= 0.4 * len(sample)


def _has_unread_ink(source: pypdfium2.PdfPage, page: Page) -> bool:
    """Whether the page shows garbled text, letters drawn as outlines, or one large picture."""
    if not page.lines:
        return bool(raw.FPDFPage_CountObjects(source))
    width, height = source.get_size()
    images = (each.get_bounds() for each in source.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(area > 0.6 * width * height)


def _check_ocr_can_read(count: int, limits: Limits) -> None:
    if not ocr.is_installed():
        raise no_text("the PDF has no readable text; scans need litbrief's extra `ocr`")
    if count > limits.max_ocr_pages:
        scanned = counted(count, "scanned page")
        raise too_large(f"the PDF has {scanned}; OCR reads up to {limits.max_ocr_pages:,}")
