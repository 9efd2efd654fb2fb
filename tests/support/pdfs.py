"""Makes PDFs for tests."""

from typing import NamedTuple

from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = A4
MARGIN = 60
JAPANESE = "HeiseiMin-W3"
pdfmetrics.registerFont(UnicodeCIDFont(JAPANESE))


class Text(NamedTuple):
    """One line, placed in points from the top left corner."""

    text: str
    x: float
    y: float
    size: float = 10
    font: str = "Times-Roman"


def column(text, *, x=MARGIN, y=100, width=WIDTH - 2 * MARGIN, size=10, font="Times-Roman"):
    """`text` wrapped into lines. A blank line parts paragraphs, and "# " opens a heading."""
    lines = []
    for paragraph in text.split("\n\n"):
        style = (size + 2, "Times-Bold") if paragraph.startswith("# ") else (size, font)
        paragraph = paragraph.removeprefix("# ")
        if any("\u3040" <= letter <= "\u9fff" for letter in paragraph):
            style, count = (style[0], JAPANESE), int(width / style[0])
            rows = [paragraph[start : start + count] for start in range(0, len(paragraph), count)]
        else:
            rows = simpleSplit(paragraph, style[1], style[0], width)
        for row in rows:
            lines.append(Text(row, x, y, *style))
            y += style[0] * 1.2
        y += size
    return lines


def draw_pdf(path, pages, *, password=None, **info):
    """Draws each page's `Text`s in the order given. `info` sets title, author or subject."""
    canvas = Canvas(
        path if hasattr(path, "write") else str(path), pagesize=A4, invariant=True, encrypt=password
    )
    for name in ("title", "author", "subject"):
        getattr(canvas, f"set{name.title()}")(info.get(name, ""))
    for page in pages:
        for line in page:
            assert line.y < HEIGHT, "the text does not fit on the page"
            canvas.setFont(line.font, line.size)
            canvas.drawString(line.x, HEIGHT - line.y, line.text)
        canvas.showPage()
    canvas.save()
    return path


def make_pdf(path, pages, *, title="", author="", password=None):
    """A one-column paper with up to about 5,000 characters a page, and the same bytes every time.

    The title and the authors ("Ada Example, Bo Sample") head the first page.
    """
    front = column(title, y=80, size=18, font="Times-Bold") if title else []
    if author:
        front += column(author, y=front[-1].y + 26 if front else 80, size=11)
    drawn = [
        (front + column(text, y=front[-1].y + 36)) if front and number == 0 else column(text)
        for number, text in enumerate(pages)
    ]
    return draw_pdf(path, drawn, title=title, author=author, password=password)
