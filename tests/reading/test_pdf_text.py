import io
import subprocess
import sys
from pathlib import Path

import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from litbrief.reading import Limits
from litbrief.reading.pdf import ocr
from litbrief.reading.pdf.words import Vocabulary
from tests.reading.samples import FISH, RIVERS, drawn, papers_in, pdf, text_of
from tests.support.pdfs import HEIGHT, WIDTH, Text, column

ROOT = Path(__file__).parents[2]


def scanned(content, rotation=0):
    image = pypdfium2.PdfDocument(content)[0].render(scale=2, rotation=rotation).to_pil()
    size = (HEIGHT, WIDTH) if rotation % 180 else (WIDTH, HEIGHT)
    buffer = io.BytesIO()
    canvas = Canvas(buffer, pagesize=size)
    canvas.drawImage(ImageReader(image), 0, 0, *size)
    canvas.save()
    return buffer.getvalue()


@pytest.mark.parametrize("gutter", [10, 30])
def test_columns_drawn_row_by_row_are_read_one_after_the_other(items, gutter):
    left = column(f"{RIVERS}\n\n{RIVERS}", width=220)
    right = column(f"{FISH}\n\n{FISH}", x=280 + gutter, width=220)
    rows = sorted(left + right, key=lambda line: (line.y, line.x))
    [paper] = items(drawn(column("The survey began in March."), rows), "a.pdf")
    assert [(each.page, each.text) for each in paper.passages] == [
        (1, "The survey began in March."),
        (2, f"{RIVERS} {RIVERS} {FISH} {FISH}"),
    ]


def test_a_sentence_over_a_page_break_stays_whole_on_the_page_where_it_starts(items):
    def page(text, number):
        head = [Text("Example Letters, spring issue", 60, 40, 8), Text(str(number), 300, 800)]
        return [*head, *column(text), Text("1 A note in small print.", 60, 400 + number, 7)]

    first, second = page(f"{RIVERS} The water then", 1), page(f"fell again. {FISH}", 2)
    [paper] = items(drawn(first, second), "a.pdf")
    assert [(each.page, each.position, each.text) for each in paper.passages] == [
        (1, 0, f"{RIVERS} The water then fell again."),
        (2, 1, FISH),
    ]


def test_passages_keep_to_sections_and_leave_out_the_apparatus(items):
    body = (
        f"# 1. Water levels\n\n{RIVERS}\n\nFigure 1. The river at the old bridge in the spring."
        f"\n\n# Acknowledgements\n\nWe thank the anglers.\n\n# References\n\n"
        f"Example A, Sample B. Floods of the past. Example Letters. 2001;3:1-9.\n\n"
        f"# Appendix on fish\n\n{FISH}"
    )
    [paper] = items(pdf(body, title="Floods in a valley", author="Ada Example"), "a.pdf")
    assert [(each.section, each.text) for each in paper.passages] == [
        ("Water levels", RIVERS),
        ("Appendix on fish", FISH),
    ]


@pytest.mark.parametrize("aside", ["Funding: None was received.", "# References"])
def test_the_text_goes_on_after_an_aside_or_a_line_of_contents(items, aside):
    prose = f"{RIVERS[:-1]}, and {FISH.lower()}".replace(". ", ", ")
    [paper] = items(pdf(FISH, f"{aside}\n\n{prose}"), "a.pdf")
    assert text_of(paper) == f"{FISH} {prose}"


def test_a_double_spaced_manuscript_is_read_as_paragraphs(items):
    lines = column(f"{RIVERS} {FISH}", size=12, width=400)
    spaced = [line._replace(y=100 + 27 * row) for row, line in enumerate(lines)]
    assert text_of(items(drawn(spaced), "a.pdf")[0]) == f"{RIVERS} {FISH}"


def test_a_page_with_only_a_phrase_keeps_it(items):
    [paper] = items(pdf(RIVERS, "Flood map 1", "Flood map 2"), "a.pdf")
    assert [each.text for each in paper.passages] == [RIVERS, "Flood map 1", "Flood map 2"]


def test_line_numbers_and_tables_are_left_out(items):
    lines = column(RIVERS + " " + FISH, width=300)
    numbered = [
        each for n, line in enumerate(lines, 1) for each in (Text(str(n), 40, line.y), line)
    ]
    table = [
        Text(cell, 60 + 80 * x, 300 + 12 * y)
        for y in range(5)
        for x, cell in enumerate(["Trout", "12.5", "3.1"])
    ]
    [paper] = items(drawn(numbered + table), "a.pdf")
    assert text_of(paper) == f"{RIVERS} {FISH}"


def test_a_formula_that_is_left_out_is_marked(items):
    before, after = (
        column(f"{RIVERS} The flow is"),
        column(f"where the depth is low. {FISH}", y=180),
    )
    [paper] = items(drawn([*before, Text("q = (4 + 2) / 3.1", 250, 150), *after]), "a.pdf")
    assert text_of(paper) == f"{RIVERS} The flow is […] where the depth is low. {FISH}"


def test_raised_citations_go_and_exponents_stay(items):
    pieces = ["The floods", "12,13", " covered 4 km", "2", " of land in 2019.", "7", " None fell."]
    line, x = [], 60
    for index, piece in enumerate(pieces):
        size = 6 if index % 2 else 10
        line.append(Text(piece, x, 96 if index % 2 else 100, size))
        x += stringWidth(piece, "Times-Roman", size)
    [paper] = items(drawn(line), "a.pdf")
    assert text_of(paper) == "The floods covered 4 km² of land in 2019. None fell."


@pytest.mark.parametrize(
    ("lines", "elsewhere", "expected"),
    [
        (["a signifi-", "cant rise"], "", "a significant rise"),
        (["a dose-", "response curve"], "the dose-response link", "a dose-response curve"),
        (["a resource-", "dependent town"], "one resource", "a resource-dependent town"),
        (["its govern-", "ment"], "they govern", "its government"),
        (["short-", "and long-term"], "", "short- and long-term"),
        (["Doe’s(1991) f(20)"], "", "Doe’s (1991) f(20)"),
        (["COVID-", "19"], "", "COVID-19"),
        (["M¨uller and Sto¨ck"], "", "Müller and Stöck"),
        (["+e \ue00crst dose"], "+is \ue00celd", "The first dose"),
        (["5 \uf06dg at \x015 degrees"], "", "5 μg at \ufffd5 degrees"),
        (["川の水位が", "上がった。"], "", "川の水位が上がった。"),
    ],
)
def test_words_are_mended(lines, elsewhere, expected):
    assert Vocabulary([*lines, elsewhere or "x"]).join(lines) == expected


def test_a_thesis_with_a_nearly_blank_cover_is_read(items):
    [paper] = items(pdf("", "", RIVERS, title="Floods"), "thesis.pdf")
    assert (paper.metadata.title, paper.passages[0].page, text_of(paper)) == ("Floods", 3, RIVERS)


def test_japanese_is_cut_at_its_sentences(items):
    sentence = "春になると雪が解けて川の水位が大きく上がることが分かった。"
    [paper] = items(pdf(sentence * 70, sentence * 70, "三ページ目には魚の減少を記す。"), "a.pdf")
    assert all(len(each.text) <= 1500 and each.text.endswith("。") for each in paper.passages)
    assert "".join(each.text for each in paper.passages[:-1]) == sentence * 140
    assert (paper.passages[-1].page, paper.passages[-1].text) == (
        3,
        "三ページ目には魚の減少を記す。",
    )


def test_text_that_is_drawn_sideways_is_read(items):
    buffer = io.BytesIO()
    canvas = Canvas(buffer)
    canvas.rotate(90)
    for line in column(RIVERS, width=300):
        canvas.drawString(line.x, -line.y * 1.2, line.text)
    canvas.save()
    assert text_of(items(buffer.getvalue(), "a.pdf")[0]) == RIVERS


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "EMPTY_FILE"),
        (pdf(RIVERS, password="secret"), "PASSWORD_PROTECTED"),
        (pdf(RIVERS)[:700], "DAMAGED_FILE"),
        (b"<html>Please sign in</html>", "DAMAGED_FILE"),
        (pdf(""), "NO_READABLE_TEXT"),
        (pdf(RIVERS, FISH, RIVERS), "TOO_LARGE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_has_its_own_reason(refusal, content, reason):
    assert refusal(content, "paper.pdf", limits=Limits(max_pages=2)).reason == reason


@pytest.mark.parametrize("name", ["論" * 100 + ".pdf", "Études (v2) 50% #1.PDF", "../notes.pdf"])
def test_a_name_is_only_a_label(items, name):
    [paper] = items(pdf(RIVERS), name)
    assert (paper.filename, paper.metadata.title, text_of(paper)) == (name, "", RIVERS)


def test_without_ocr_a_scan_is_refused_with_a_hint(refusal, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    error = refusal(scanned(pdf(RIVERS), rotation=90), "scan.pdf")
    assert (error.reason, "extra `ocr`" in str(error)) == ("NO_READABLE_TEXT", True)


@pytest.mark.data
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_ocr_reads_a_scan_whichever_way_up(items, rotation):
    [paper] = items(scanned(pdf(RIVERS), rotation), "scan.pdf")
    assert text_of(paper) == RIVERS


def test_the_examples_are_made_from_their_sources_and_read_back_as_them(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/make_examples.py", tmp_path], check=True)
    sources = sorted((ROOT / "examples/sources").glob("*.md"))
    assert len(sources) == 6
    for source in sources:
        [written] = papers_in(source)
        for folder in (tmp_path, ROOT / "examples/library"):
            path = folder / f"{source.stem}.pdf"
            [printed] = papers_in(path)
            assert (printed.metadata, text_of(printed)) == (written.metadata, text_of(written))
            assert {p.section for p in printed.passages} == {p.section for p in written.passages}
            assert "Model-written" in pypdfium2.PdfDocument(path)[0].get_textpage().get_text_range()
