"""PDFs."""

import pypdfium2

from litbrief.errors import InvalidArgument
from litbrief.reading.paper import Draft, Limits, Paragraph, damaged, no_text
from litbrief.v1.paper_pb2 import Metadata


def parse(content: bytes, limits: Limits) -> Draft:
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InvalidArgument("the PDF needs a password", reason="PASSWORD_PROTECTED") from None
        raise damaged("the PDF is damaged or cut short") from None
    with document:
        paragraphs = [
            Paragraph(" ".join(page.get_textpage().get_text_range().split()), "", ((0, number),))
            for number, page in enumerate(document, 1)
        ]
        if not any(each.text for each in paragraphs):
            raise no_text()
        return Draft(Metadata(title=document.get_metadata_value("Title")), paragraphs)
