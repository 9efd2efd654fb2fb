import io
import re
import shutil
import subprocess

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from litbrief.cli.output import Output
from litbrief.errors import InvalidArgument
from litbrief.reading.fields import author, metadata
from litbrief.reading.paper import Limits
from litbrief.reading.records import bibtex, ris
from litbrief.reports.bibliography import STYLES, bibliography_of, named_style
from litbrief.reports.exports import FORMATS
from litbrief.reports.records import citation_keys
from litbrief.v1.library_pb2 import ListDocumentsRequest
from litbrief.v1.paper_pb2 import Metadata
from litbrief.v1.report_pb2 import Report
from tests.support.deployment import campus_in_process
from tests.web.reports import IMAGE, MARKUP, varied

LI = [{"family": "Li", "given": "Wei"}]
PAPERS = [
    Metadata(title="IL-6/STAT3 in 3D culture"),
    Metadata(title="Mites in spring", authors=LI, year=2021),
    Metadata(title="Mites in autumn", authors=LI, year=2021),
    Metadata(
        title="Is 5% of $10 & {more} a_b #1 -- or ~2^3 \\n?",
        authors=[
            {"family": "Ñúñez-O'Hara", "given": "María J."},
            {"family": "van der Example", "given": "AB"},
            {"family": "Food and Example Organization, Inc."},
        ],
        year=1999,
        venue="Bees & Wasps",
        volume="7",
        issue="2",
        pages="10-19",
        doi="10.1000/a_b",
        url="https://example.org/a_b?c=1%20&d=~2",
        subjects=["cs.CL", "Bees"],
    ),
]


def citing(papers):
    sources = [
        {"document": f"documents/{n}", "metadata": paper, "filename": f"{n}.pdf"}
        for n, paper in enumerate(papers)
    ]
    blocks = [
        {"text": "So.", "citations": [{"document": source["document"], "offset": 2}]}
        for source in sources
    ]
    return Report(question="Why?", sources=sources, sections=[{"blocks": blocks}])


def as_page(kind, report, style="plain"):
    content = FORMATS[kind].render(report, named_style(style))
    if kind == "docx":
        body = docx.Document(io.BytesIO(content)).element.body
        lines = ("".join(p.xpath(".//w:t/text()")) for p in body.xpath("//w:p"))
        (page := html.Element("p")).text = "\n".join(lines)
        return page
    text = content.decode()
    return html.fromstring(MarkdownIt().enable("table").render(text) if kind == "md" else text)


def text_of(page):
    for unseen in page.xpath("//template | //style | //script"):
        unseen.drop_tree()
    return page.text_content().replace("\xa0", " ")


@pytest.mark.parametrize("kind", ["md", "html", "docx"])
@pytest.mark.parametrize(
    ("style", "first", "second", "entry"),
    [
        ("plain", "[1]", "[2]", "Jo Doe. Mites. Journal of Examples, 2021. doi:10.1000/182"),
        ("apa", "(Doe, 2021a)", "(Doe, 2021b)", "Doe, J. (2021b). Mites. Journal of Examples, 7."),
        ("ieee", "[1]", "[2]", "[2] J. Doe, “Mites,” Journal of Examples, vol. 7, 2021, doi:"),
        ("vancouver", "(1)", "(2)", "2. Doe J. Mites. Journal of Examples. 2021;7. doi:"),
    ],
)
def test_prose_carries_the_same_citations_verdicts_and_writer(kind, style, first, second, entry):
    text = text_of(as_page(kind, varied(), style))
    assert f"Cold kills bees {first}. Mites cause losses {second}." in text
    assert f"Mites {second}" in text  # the table's row
    assert f"Nearest in {second}, p. 3: “Mites were linked to winter losses.”" in text
    assert entry in text
    for words in ("Uncertain", "Unsupported", "where the source has “linked to”", "small-model"):
        assert words in text


@pytest.mark.parametrize("kind", ["md", "html", "docx"])
@pytest.mark.parametrize("style", ["plain", *STYLES])
def test_markup_stays_text(kind, style):
    page = as_page(kind, varied(f" {MARKUP} {IMAGE} [1]"), style)
    assert not page.xpath("//img | //*[@onerror] | //a[starts-with(@href, 'javascript')]")
    assert len(page.xpath("//script")) == (kind == "html")
    assert f"Two causes stand out. {MARKUP} {IMAGE} [1]" in text_of(page)


@pytest.mark.parametrize("kind", FORMATS)
def test_a_report_with_nothing_in_it_exports(kind):
    content = FORMATS[kind].render(Report(question="Why?"), named_style("apa"))
    assert bool(content) == (kind not in ("bibtex", "ris"))


def test_a_style_invents_nothing_and_keeps_initials():
    entries = bibliography_of(citing([*PAPERS, Metadata()]), named_style("apa")).entries
    lines = ["".join(run.text for run in entry.text) for entry in entries]
    assert lines[:2] == ["4.pdf. (n.d.).", "IL-6/STAT3 in 3D culture. (n.d.)."]
    assert lines[-1].startswith("Ñúñez-O'Hara, M. J., van der Example, A. B., & Food and")
    assert "\\n? Bees & Wasps, 7(2), 10–19." in lines[-1]


def test_papers_that_a_users_style_cites_alike_are_told_apart(tmp_path):
    style = tmp_path / "Mine.csl"
    style.write_text(re.sub('<text variable="year-suffix".*', "", named_style("apa").read_text()))
    bibliography = bibliography_of(citing(PAPERS), Output.chosen("md", None, str(style)).style)
    assert [bibliography.cite([f"documents/{n}"]) for n in (1, 2)] == [
        "(Li, 2021) [2]",
        "(Li, 2021) [3]",
    ]


@pytest.mark.parametrize(
    ("kind", "style", "cause"),
    [
        ("md", "mla", "expected one of"),
        ("md", "absent.csl", "no such file"),
        ("md", "broken.csl", "cannot apply the style broken.csl"),
        ("ris", "apa", "is for md, html and docx"),
    ],
)
def test_a_bad_style_is_refused_before_any_work(tmp_path, monkeypatch, kind, style, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.csl").write_text("<style")
    with pytest.raises(InvalidArgument, match=cause):
        Output.chosen(kind, None, style)


def test_keys_are_distinct_plain_and_the_same_in_any_company():
    sources = citing([*PAPERS, Metadata(title="蜜蜂"), Metadata()]).sources
    keys = citation_keys(sources)
    assert len(set(keys.values())) == len(sources)
    assert all(re.fullmatch("[a-z0-9-]+", key) for key in keys.values())
    assert keys["documents/3"].startswith("nunezohara1999is-")
    assert all(citation_keys([source]).items() <= keys.items() for source in sources)
    assert len(set(citation_keys(citing(PAPERS[:1] * 2).sources).values())) == 2


async def test_bibliographies_read_back_through_add(tmp_path):
    async with campus_in_process(home=tmp_path) as campus:
        for kind in (FORMATS["bibtex"], FORMATS["ris"]):
            (file := tmp_path / f"cited{kind.suffix}").write_bytes(kind.render(citing(PAPERS)))
            user = await campus.user()
            assert (await user.add(file))[0].problems == []
            read = (await user.library.ListDocuments(ListDocumentsRequest())).documents
            assert sorted(str(paper.metadata) for paper in read) == sorted(map(str, PAPERS))


PHRASES = st.text("aZ ,.-'`\"{}\\$%&#_~^@<>|=(", max_size=12).map("x{}y".format)


@settings(max_examples=60)
@given(title=PHRASES, venue=PHRASES, family=PHRASES)
@pytest.mark.parametrize(("kind", "parser"), [("bibtex", bibtex), ("ris", ris)])
def test_any_signs_survive_the_round_trip(kind, parser, title, venue, family):
    paper = metadata(title=title, venue=venue, authors=[author(family)])
    [record] = parser.records(io.BytesIO(FORMATS[kind].render(citing([paper]))), Limits())
    assert record.parse().metadata == paper


@pytest.mark.browser
def test_the_docx_opens_in_libreoffice_with_its_table_and_references(tmp_path):
    soffice = shutil.which("soffice")
    assert soffice, "install LibreOffice Writer"
    (file := tmp_path / "report.docx").write_bytes(FORMATS["docx"].render(varied()))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", "html", "--outdir", tmp_path, file]
    subprocess.run(command, check=True, capture_output=True)

    def texts(elements):
        return [" ".join(element.text_content().split()) for element in elements]

    page = html.parse(tmp_path / "report.html")
    assert [texts(row) for row in page.xpath("//tr")] == [
        ["Paper", "Sample", "Cause"],
        ["Mites [2]", "40 hives", ""],
        ["Cold [1]", "", "Frost [unsupported]"],
    ]
    assert "References" in texts(page.xpath("//h1"))
    assert any(line.startswith("[2] Jo Doe. Mites.") for line in texts(page.xpath("//p")))
