import pytest

from benchmarks.metadata import measure
from litbrief.reading.pdf import ocr
from litbrief.v1.paper_pb2 import Metadata
from tests.reading.samples import FISH, RIVERS, drawn, names_of, pdf
from tests.support.pdfs import Text, column

TITLE = "Bee foraging in city parks"
REFERENCES = "# References\n\nExample A. Bees. Example Letters 2001;3:1-9. doi:10.5555/cited.1"


def paper_with(*marks, byline="Ada Example, Bo Sample", body=RIVERS, **info):
    front = [Text(TITLE, 60, 120, 18, "Times-Bold"), Text(byline, 60, 150, 11)]
    small_print = [Text(mark, 60, 700 + 20 * row, 7) for row, mark in enumerate(marks)]
    return drawn(
        front + column(f"{body}\n\n{FISH}", y=200) + small_print, column(REFERENCES), **info
    )


def test_a_journal_article_states_all_its_fields(items):
    marks = ("Received 3 May 2019", "Example Letters 12 (2021) 1-9", "doi:10.5555/bees.(2).1.")
    [paper] = items(paper_with(*marks), "a.pdf")
    assert paper.metadata == Metadata(
        title=TITLE,
        authors=[{"family": "Example", "given": "Ada"}, {"family": "Sample", "given": "Bo"}],
        year=2021,
        venue="Example Letters",
        doi="10.5555/bees.(2).1",
    )


@pytest.mark.parametrize(
    ("marks", "options"),
    [
        (["https://doi.org/10.1145/1122445.1122456"], {}),
        (["https://doi.org/10.1145/nnnnnnn.nnnnnnn"], {}),
        (["Preprint. Under review.", "DOI: 10.5555/template.2018.7"], {}),
        ([], {"subject": "doi:10.5555/template.2018.7"}),
        (["DOI of original article: 10.5555/other.1"], {}),
        (["doi:10.5555/one.1", "doi:10.5555/two.2"], {}),
        (
            [],
            {"body": f"{RIVERS} We used the method at doi:10.5555/method.3 for all of the counts."},
        ),
    ],
)
def test_no_other_works_doi_is_taken(items, marks, options):
    [paper] = items(paper_with(*marks, **options), "a.pdf")
    assert (paper.metadata.title, paper.metadata.doi) == (TITLE, "")


def test_a_preprint_keeps_its_servers_doi(items):
    mark = "bioRxiv preprint doi: https://doi.org/10.1101/2020.01.02.3; posted January 5, 2020."
    [paper] = items(paper_with(mark), "a.pdf")
    assert (paper.metadata.doi, paper.metadata.year) == ("10.1101/2020.01.02.3", 2020)


@pytest.mark.parametrize(
    ("mark", "year"),
    [
        ("Received 1 May 2018; Published online: 4 March 2020", 2020),
        ("© The Authors 2017", 2017),
        ("arXiv:1905.00001v2 [cs.CL] 7 Jun 2019", 2019),
        ("Downloaded on 4 March 2024", 0),
    ],
)
def test_the_year_is_that_of_publication(items, mark, year):
    assert items(paper_with(mark), "a.pdf")[0].metadata.year == year


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        (
            "Inés Ñúñez-O'Hara* and Bo van der Sample",
            [("Ñúñez-O'Hara", "Inés"), ("van der Sample", "Bo")],
        ),
        ("ADA EXAMPLE, University of Nowhere", [("Example", "Ada")]),
        ("Ada Example, MD, PhD; B. O. Sample, MSc", [("Example", "Ada"), ("Sample", "B. O.")]),
        ("Department of Hydrology", []),
        ("Upper Slopes", []),
    ],
)
def test_authors_come_from_the_byline(items, byline, names):
    assert names_of(items(paper_with(byline=byline), "a.pdf")[0]) == names


def test_an_affiliation_set_like_the_byline_adds_no_author(items):
    rows = ["Ada Example1 | Bo Sample2", "1Flood Biology Group, Nowhere University"]
    byline = [Text(row, 60, 150 + 20 * index) for index, row in enumerate(rows)]
    logo, title = Text("PRESS", 450, 40, 20), Text(TITLE, 60, 120, 18)
    [paper] = items(drawn([logo, title, *byline, *column(RIVERS, y=220)]), "a.pdf")
    assert (paper.metadata.title, names_of(paper)) == (
        TITLE,
        [("Example", "Ada"), ("Sample", "Bo")],
    )


def test_properties_that_the_page_does_not_bear_out_are_ignored(items):
    content = paper_with(title="Microsoft Word - final3.doc", author="Some Typist")
    [paper] = items(content, "a.pdf")
    assert (paper.metadata.title, names_of(paper)[0]) == (TITLE, ("Example", "Ada"))


def test_nothing_is_invented(items):
    [paper] = items(
        pdf(f"{RIVERS} That was in 2008.", title="IL-6/STAT3 in 3D culture"), "2021.pdf"
    )
    assert paper.metadata == Metadata(title="IL-6/STAT3 in 3D culture")


@pytest.mark.data
def test_real_papers_meet_the_targets(data, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    figures = measure(data)
    for name, target in {
        "titles": 0.95,
        "first_authors": 0.9,
        "years": 0.9,
        "printed_dois": 0.95,
    }.items():
        right, asked = map(int, figures[name].split("/"))
        assert right >= target * asked, name
    assert (figures["wrong_dois"], figures["scan"]) == (0, "NO_READABLE_TEXT")
    assert min(figures["text_precision_against_xml"], figures["text_recall_against_xml"]) > 0.97
