import gzip
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litbrief.errors import InvalidArgument
from litbrief.reading import Limits, Paper
from litbrief.v1.library_pb2 import Problem
from tests.reading.samples import RIS, RIVERS, papers_in, pdf, tarred, text_of, zipped

GOOD = pdf(RIVERS, title="Floods in a valley", author="Ada Example")
each_kind = pytest.mark.parametrize(("pack", "name"), [(zipped, "a.zip"), (tarred, "a.tar.gz")])


@each_kind
def test_each_member_is_a_paper_or_a_problem(items, pack, name):
    members = {
        "../é.pdf": GOOD,
        "__MACOSX/._a.pdf": "resource fork",
        "locked.pdf": pdf(RIVERS, password="secret"),
        "half.pdf": GOOD[:700],
        "empty.pdf": "",
        "a.pdf:Zone.Identifier": "[ZoneTransfer]",
        "inner.zip": zipped({"a.pdf": GOOD}),
        "two.ris.gz": gzip.compress((RIS * 2).encode()),
    }
    paper, *problems, first, second = everything = items(pack(members), name)
    assert (paper.filename, paper.original, text_of(paper)) == ("../é.pdf", GOOD, RIVERS)
    assert [each.location for each in problems] == list(members)[2:-1]
    assert len({each.message for each in problems}) == 5
    assert (first.filename, first.original, first) == ("two.ris.gz", None, second)
    assert items(pack(members), name, skip=7) == everything[7:]


@pytest.mark.parametrize("link", ["files/2/a.pdf", r"C\:\\Zotero\\storage\\2\\a.pdf"])
def test_a_zipped_export_lends_its_metadata(items, link):
    export = (
        f"@article{{a, title={{Corrected}}, year=2021, file={{PDF:{link}:application/pdf}}}}\n"
        "@article{b, title={No file}, file={PDF:files/9/a.pdf:application/pdf}}"
    )
    members = {"x/files/1/a.pdf": GOOD, "x/files/2/a.pdf": GOOD, "x/x.bib": export}
    papers = items(zipped(members), "a.zip")
    assert [(each.metadata.title, each.metadata.year, each.full_text) for each in papers] == [
        ("Floods in a valley", 0, True),
        ("Corrected", 2021, True),
        ("No file", 0, False),
    ]
    assert papers[1].metadata.authors[0].family == "Example"


@each_kind
def test_a_member_that_unpacks_too_far_spoils_no_other(items, pack, name):
    content = pack({"big.txt": "x" * 50_000, "small.txt": RIVERS})
    problem, paper = items(content, name, limits=Limits(max_member_bytes=10_000))
    assert ("larger than 10,000 bytes" in problem.message, text_of(paper)) == (True, RIVERS)


@each_kind
@pytest.mark.parametrize("limits", [Limits(max_members=0), Limits(max_unpacked_bytes=100)])
def test_an_archive_past_its_limits_is_refused(refusal, pack, name, limits):
    assert refusal(pack({"a.txt": RIVERS}), name, limits=limits).reason == "TOO_LARGE"


def test_a_fault_in_one_parser_spoils_no_other_member(items, monkeypatch):
    monkeypatch.setattr("litbrief.reading.pdf.parse", lambda *_: 1 / 0)
    problem, paper = items(zipped({"a.pdf": GOOD, "b.txt": RIVERS}), "a.zip")
    assert (problem.location, text_of(paper)) == ("a.pdf", RIVERS)


def test_a_tar_that_is_cut_short_says_so(items):
    content = tarred({"a.txt": RIVERS, "b.txt": RIVERS}, mode="w")
    paper, problem = items(content[:1100], "a.tar")
    assert (text_of(paper), "cut short" in problem.message) == (RIVERS, True)


@each_kind
@settings(max_examples=150)
@given(start=st.integers(0, 5_000), patch=st.binary(min_size=1, max_size=3), cut=st.booleans())
def test_a_mangled_archive_gives_papers_problems_or_a_refusal(pack, name, start, patch, cut):
    content = pack({"a.txt": RIVERS, "b.ris": RIS})
    start %= len(content)
    with tempfile.TemporaryDirectory() as folder, suppress(InvalidArgument):
        path = Path(folder, name)
        path.write_bytes(content[:start] + (b"" if cut else patch + content[start + len(patch) :]))
        assert all(isinstance(each, Paper | Problem) for each in papers_in(path))
