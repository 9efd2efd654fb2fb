"""Typesets examples/sources/*.md as examples/library/*.pdf, with the same bytes every time."""

import sys
from pathlib import Path
from xml.sax.saxutils import escape

from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
LABEL = "Model-written primer for the litbrief examples. Not peer reviewed, and not medical advice."
MARGIN = 80
BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=11.5, leading=16, spaceAfter=8)
HEADINGS = {
    "#": ParagraphStyle("title", fontName="Helvetica-Bold", fontSize=20, leading=25, spaceAfter=14),
    "##": ParagraphStyle(
        "heading", BODY, fontName="Helvetica-Bold", fontSize=13, spaceBefore=14, keepWithNext=True
    ),
}


def decorate(canvas: Canvas, document: SimpleDocTemplate) -> None:
    canvas.setFont("Helvetica", 9)
    canvas.drawString(MARGIN + 6, A4[1] - 50, LABEL)
    canvas.drawCentredString(A4[0] / 2, 45, str(document.page))


def typeset(source: Path, target: Path) -> None:
    blocks = source.read_text(encoding="utf-8").strip().split("\n\n")
    story = []
    for block in blocks:
        marker, _, heading = block.partition(" ")
        text = heading if marker in HEADINGS else block
        story.append(Paragraph(escape(text), HEADINGS.get(marker, BODY)))
    SimpleDocTemplate(
        str(target),
        pagesize=A4,
        **{f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")},
        title=blocks[0].removeprefix("# "),
        author="",
        subject="",
        invariant=True,
    ).build(story, onFirstPage=decorate, onLaterPages=decorate)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else EXAMPLES / "library"
    for path in sorted((EXAMPLES / "sources").glob("*.md")):
        typeset(path, folder / f"{path.stem}.pdf")
