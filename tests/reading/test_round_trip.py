"""What litbrief exports, it reads back."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litbrief.reports import records
from litbrief.v1.paper_pb2 import Author, Metadata, Source
from litbrief.v1.report_pb2 import Report
from tests.reading.samples import papers_in

SIGNS = [
    "IL-6/STAT3",
    "5%",
    "$5",
    "a_b",
    "{x",
    "}",
    "\\",
    "~",
    "^",
    "p<1",
    "&",
    "#",
    "@a{",
    "--",
    '"',
    "''",
    "é川",
]
LINES = st.lists(st.sampled_from([*SIGNS, "and", "Floods,"]), min_size=1, max_size=5).map(" ".join)
AUTHORS = [
    Author(family="Ñúñez-O'Hara", given="Inés M."),
    Author(family="van der Sample", given="Bo"),
    Author(family="Floods and Fish, Inc."),
    Author(family="Example"),
    Author(family="Team Example", given="Ada"),
]


@pytest.mark.parametrize(
    ("export", "name"), [(records.to_bibtex, "a.bib"), (records.to_ris, "a.ris")]
)
@given(title=LINES, venue=LINES, authors=st.lists(st.sampled_from(AUTHORS), max_size=3))
def test_exported_records_keep_their_metadata(export, name, title, venue, authors):
    paper = Metadata(
        title=title,
        authors=authors,
        venue=venue,
        year=2021,
        doi="10.5555/a_(1)<2>3.0.CO;2-x",
        url="https://example.org/~a?b=1&copy=2%20#c",
        subjects=["cs.CL"],
        pages="1-9",
    )
    with patch.object(records, "cited_sources", return_value=[Source(metadata=paper)]):
        text = export(Report())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(text.encode())
        assert [each.metadata for each in papers_in(Path(folder, name))] == [paper]
