import gzip
import json
import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litbrief.errors import InvalidArgument
from litbrief.reading import Limits, Paper, is_bulk, linked_files, read
from litbrief.v1.library_pb2 import Problem, Selection
from litbrief.v1.paper_pb2 import Metadata
from tests.reading import samples
from tests.reading.samples import ONE_PAPER, json_lines, names_of, papers_in, text_of

SAVED_AS = {
    "utf-8": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def arxiv(number, categories="cs.CL", year=2020):
    return {
        "id": f"2001.{number:05}",
        "title": r"Erd\H{o}s  and $\alpha$",
        "authors": r"A. M\"uster (Nowhere) and B. Sample",
        "categories": categories,
        "abstract": "It rose by 5% to $10$.",
        "versions": [{"created": f"Mon, 2 Apr {year} 19:18:42 GMT"}],
        "update_date": "2025-01-01",
    }


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("filename", ONE_PAPER)
def test_every_format_gives_the_same_paper_however_it_was_saved(items, filename, saved_as):
    [paper] = items(SAVED_AS[saved_as](ONE_PAPER[filename]), filename.upper())
    found = paper.metadata
    assert (found.title, found.year, text_of(paper)) == (samples.TITLE, 2021, samples.ABSTRACT)
    assert (found.venue, found.doi) == ("Example Letters", "10.5555/floods.1")
    assert names_of(paper) == [("Müster", "Ada"), ("Sample", "Bo")]


def test_beir_keeps_its_id_and_its_title_apart(items):
    content = json_lines(
        {"_id": "d1", "title": "Floods", "text": "It rose."},
        {"_id": 2, "title": "Fish", "text": ""},
    )
    first, second = items(content, "corpus.jsonl")
    assert (first.metadata, text_of(first)) == (
        Metadata(title="Floods", external_id="d1"),
        "It rose.",
    )
    assert (second.metadata.external_id, text_of(second), second.full_text) == ("2", "Fish", False)


def test_arxiv_latex_is_printed(items):
    [paper] = items(json_lines(arxiv(1)), "snapshot.json")
    assert (paper.metadata.title, text_of(paper)) == ("Erdős and α", "It rose by 5% to 10.")
    assert (paper.metadata.year, names_of(paper)) == (2020, [("Müster", "A."), ("Sample", "B.")])


def test_s2orc_text_is_found_by_its_offsets(items):
    spans = {"title": (0, 6), "sectionheader": (7, 12), "paragraph": (13, 21)}
    marks = {kind: json.dumps([{"start": a, "end": b}]) for kind, (a, b) in spans.items()}
    record = {"corpusid": 7, "content": {"text": "Floods\nWater\nIt rose.", "annotations": marks}}
    [paper] = items(gzip.compress(json_lines(record).encode()), "part_000.gz")
    assert (paper.metadata.title, paper.passages[0].section, text_of(paper)) == (
        "Floods",
        "Water",
        "It rose.",
    )


def test_bibtex_strings_escapes_and_organisations(items):
    content = r"""@string{ex = "Example"} @comment{ignored}
    @web_page{a, TITLE = {{IL-6} \& 5\% of a\_b \textbackslash{} \{x\} in \emph{E. coli}},
      author = {{Floods and Fish, Inc.} and {\~N}{\'u}{\~n}ez-O'Hara, In{\'e}s and others},
      journal = ex # " Letters", date = {2021-03}, pages = {1--9}, note = {a}, note = {b},
      url = {https://example.org/a_b\%20~c}, abstract = {It cost $5, or 3% more.}}"""
    [paper] = items(content, "a.bib")
    assert paper.metadata == Metadata(
        title=r"IL-6 & 5% of a_b \ {x} in E. coli",
        authors=[{"family": "Floods and Fish, Inc."}, {"family": "Ñúñez-O'Hara", "given": "Inés"}],
        year=2021,
        venue="Example Letters",
        pages="1-9",
        url="https://example.org/a_b%20~c",
    )
    assert text_of(paper) == "It cost $5, or 3% more."


@pytest.mark.parametrize("gap", [" - ", "\xa0 - ", "  – "])
def test_ris_that_was_copied_from_a_page_reads_the_same(items, gap):
    assert items(samples.RIS.replace("  - ", gap), "a.ris") == items(samples.RIS, "a.ris")


def test_ris_tells_organisations_from_people(items):
    names = ["World Flood Watch", "Fish, Nets and Rods,", "Example AB", "Sample, Bo, Jr."]
    [paper] = items("TY  - JOUR\nTI  - Floods\n" + "".join(f"AU  - {n}\n" for n in names), "a.ris")
    assert names_of(paper) == [
        ("World Flood Watch", ""),
        ("Fish, Nets and Rods", ""),
        ("Example", "AB"),
        ("Sample", "Bo"),
    ]


@pytest.mark.parametrize(
    ("filename", "bad", "cause"),
    [
        ("a.bib", "@article{bad, title = {Never closed\n", "not valid BibTeX"),
        ("a.bib", "@misc{big, title = {" + "x" * 9_000 + "}}\n", "larger than"),
        ("a.ris", "TY  - JOUR\nER  -\n", "no title"),
        ("s2orc.jsonl", "{oops\n", "not valid JSON"),
        ("s2orc.jsonl", '{"colour": 1}\n', "not in BEIR"),
        ("s2orc.jsonl", '{"_id": 1, "text": 5}\n', "wrong kind"),
        ("s2orc.jsonl", "x" * 90_000 + "\n", "larger than"),
    ],
    ids=range(7),
)
def test_a_bad_record_spoils_no_other(items, filename, bad, cause):
    good = ONE_PAPER[filename]
    first, problem, last = items(good + bad + good, filename, limits=Limits(max_record_bytes=5_000))
    assert (first, problem.location) == (last, f"line {good.count(chr(10)) + 1}")
    assert cause in problem.message


def test_a_dump_that_breaks_off_keeps_what_came_before(items):
    record = samples.PUBMED.partition("<PubmedArticleSet>")[2].partition("</PubmedArticleSet>")[0]
    *papers, problem = items(f"<PubmedArticleSet>{record * 3}{record[:99]}", "a.xml")
    assert ([type(each) for each in papers], problem.location) == ([Paper] * 3, "after record 3")


def test_shards_share_out_the_records_and_resume(items):
    content = json_lines(*map(arxiv, range(7)))
    everything = items(content, "a.jsonl")
    for shard in range(3):
        share = items(content, "a.jsonl", selection=Selection(shard=shard, shard_count=3), skip=2)
        assert share == [each if n % 3 == shard else None for n, each in enumerate(everything)][2:]


def test_a_single_paper_is_never_sharded(items):
    [paper] = items("It rose.", "a.txt", selection=Selection(shard=1, shard_count=2))
    assert (text_of(paper), is_bulk("a.txt"), is_bulk("a.XML.gz")) == ("It rose.", False, True)


def test_a_slice_is_chosen_by_subject_and_year(items):
    kinds = [
        ("cs.CL", 2020),
        ("math.CO cs.DM", 2021),
        ("csx", 2020),
        ("cs.CL", 2019),
        ("cs.CL", 2022),
    ]
    content = json_lines(*(arxiv(1, *kind) for kind in kinds))
    taken = items(
        content, "a.jsonl", selection=Selection(subjects=["CS"], year_from=2020, year_to=2021)
    )
    assert [each is not None for each in taken] == [True, True, False, False, False]


@pytest.mark.parametrize("filename", ["a.ris", "s2orc.jsonl"])
def test_memory_does_not_grow_with_the_file(tmp_path, filename):
    path = tmp_path / filename
    record = ONE_PAPER[filename].replace(samples.ABSTRACT, "It rose. " * 10_000)
    path.write_text(record * 300)
    tracemalloc.start()
    try:
        assert len(list(read(path, filename, skip=299))) == 1
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size * 0.9
    finally:
        tracemalloc.stop()


@settings(max_examples=400)
@given(
    st.sampled_from(sorted(ONE_PAPER)),
    st.integers(0, 900),
    st.integers(0, 40),
    st.text('{}[]"<>\\@$&,:#\n\x00é1 ', max_size=4),
)
def test_a_mangled_file_gives_papers_problems_or_a_refusal(filename, start, length, patch):
    text = ONE_PAPER[filename]
    start %= len(text)
    with tempfile.TemporaryDirectory() as folder, suppress(InvalidArgument):
        path = Path(folder, filename)
        path.write_text(text[:start] + patch + text[start + length :])
        assert all(isinstance(each, Problem) or each.passages for each in papers_in(path))


@pytest.mark.parametrize(
    ("name", "export"),
    [
        (
            "zotero.bib",
            "@article{a, title={Floods}, file={Full Text:files/a_1 b.pdf:application/pdf}}",
        ),
        ("jabref.bib", r"@article{a, title={Floods}, file={:gone.pdf:PDF;:files/a\_1 b.pdf:PDF}}"),
        ("mendeley.bib", "@article{a, title={Floods}, file={:ROOTLESS/files/a{\\_}1 b.pdf:pdf}}"),
        ("a.ris", "TY  - JOUR\nTI  - Floods\nL1  - file:///ROOTLESS/files/a_1%20b.pdf\nER  -"),
        ("a.json", '[{"title": "Floods", "type": "book", "file": "files/a_1 b.pdf"}]'),
    ],
)
def test_an_export_points_at_its_pdfs_but_reading_never_follows(tmp_path, name, export):
    linked = tmp_path / "files/a_1 b.pdf"
    linked.parent.mkdir()
    linked.write_bytes(samples.pdf(samples.RIVERS))
    path = tmp_path / name
    path.write_text(export.replace("ROOTLESS", str(tmp_path).lstrip("/")))
    assert list(linked_files(path)) == [(linked, Metadata(title="Floods"))]
    assert [text_of(paper) for paper in papers_in(path)] == ["Floods"]


def test_importing_loads_no_parser():
    heavy = {"pypdfium2", "numpy", "lxml", "bibtexparser", "docx", "grpc"}
    code = f"import sys, litbrief.reading; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.data
@pytest.mark.parametrize(
    ("pattern", "count"),
    {
        "arxiv/*": 200,
        "bibtex/*": 542,
        "csl/*": 100,
        "jats/*": 3,
        "openalex/*": 33,
        "pubmed/*": 13,
        "ris/*": 59,
        "s2orc/*": 1000,
    }.items(),
)
def test_real_exports_and_dumps_are_read_whole(data, pattern, count):
    papers = [paper for path in (data / "formats").glob(pattern) for paper in papers_in(path)]
    assert [type(paper) for paper in papers] == [Paper] * count
    assert sum(bool(paper.metadata.title and paper.metadata.year) for paper in papers) > 0.9 * count


@pytest.mark.data
def test_a_slice_of_real_dumps(data):
    def ids(name, **wanted):
        path = data / "formats" / name
        return [
            p.metadata.external_id for p in read(path, name, selection=Selection(**wanted)) if p
        ]

    records = map(
        json.loads, (data / "formats/arxiv/arxiv-metadata.jsonl").read_text().splitlines()
    )
    expected = [each["id"] for each in records if "math.CO" in each["categories"].split()]
    assert ids("arxiv/arxiv-metadata.jsonl", subjects=["math.CO"], year_to=2007) == expected != []
    assert ids("pubmed/pubmed1.xml", subjects=["Chromatium"], year_to=1980) == ["9997"]
