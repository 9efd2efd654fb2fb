import gzip
import json
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from litbrief.reports.fold import fold
from litbrief.v1.paper_pb2 import Author, Metadata, Source
from litbrief.v1.report_pb2 import Block, Citation, Report
from litbrief.writer.parsing.keys import Keys
from litbrief.writer.parsing.parser import Parser
from tests.support.paced_model import KEY, recite
from tests.writer.harness import source, text_of

SOURCES = [
    source(0, "Fernleaf first described the plant.", family="Li", year=2021),
    source(1, "It grows in lakes.", family="Li", year=2021),
    source(2, "It dislikes shade.", family="Ñúñez-O'Hara", year=2019),
]
KEYS = Keys(SOURCES)
A, B, C = KEYS.of.values()
SOURCE, UNKNOWN, MEMORY = Citation.KIND_SOURCE, Citation.KIND_UNKNOWN, Citation.KIND_MEMORY


def parse(*pieces, keys=KEYS, heading=None):
    parser = Parser(keys, heading)
    events = [event for piece in pieces for event in parser.feed(piece)]
    return fold(Report(), events + parser.close())


def only_block(text, **options):
    report = parse(text, **options)
    assert report == parse(*text, **options)
    ((block,),) = (section.blocks for section in report.sections)
    return block


def marked(block):
    """The text with each citation shown where it stands: its paper's number, ? or M."""
    text = block.text
    for citation in reversed(block.citations):
        sign = {UNKNOWN: "?", MEMORY: "M"}.get(citation.kind) or citation.document[-1]
        text = f"{text[: citation.offset]}<{sign}>{text[citation.offset :]}"
    return text


def test_keys_are_ascii_distinct_and_stable():
    nameless = Source(document="documents/x", metadata=Metadata(title="IL-6/STAT3 in 3D culture"))
    odd = Source(document="documents/y", metadata=Metadata(authors=[Author(family="李 [|]")]))
    keys = Keys([*SOURCES, nameless, odd]).of
    assert all(KEY.fullmatch(key) and key.isascii() for key in keys.values())
    assert len({key[1:10] for key in keys.values() if key[1:10].isdigit()}) == 5
    assert "| Nunez-O'Hara et al. | 2019 |" in C
    assert Keys([odd, SOURCES[1]]).of["documents/d1"] == B


def test_only_markers_become_citations():
    others = "95% CI [1.1, 1.8], [18F]FDG, x[0], E[X|Y], [12], [[a]], (LLMs), (1 | 2), a * b * c"
    block = only_block(f"Uptake rose {A} and fell [{B}]: {others}, p<0.05*, snake_case_name.")
    assert marked(block) == f"Uptake rose<0> and fell<1>: {others}, p<0.05*, snake_case_name."


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (f"It grew  {A}  {B} .", "It grew<0><1>."),
        (f"It grew {A}, {B}, but slowly.", "It grew<0><1>, but slowly."),
        (f"It grew ({A}; {B}).", "It grew<0><1>."),
        (f"It grew [{A[1:-1]}; {C[1:-1]}].", "It grew<0><2>."),
        (f"It grew ({A[1:-1]}).", "It grew<0>."),
        (f"It grew. {A} It died.", "It grew.<0> It died."),
        (f"{A} found it.", "<0> found it."),
        (f"It grew {A[:-1]}. It died.", "It grew<0>. It died."),
        (f"It grew {A[:16]}", "It grew<0>"),
        (f"It grew.\n  {A}", "It grew.<0>"),
        ("It grew (LLM Memory).", "It grew<M>."),
        ("It grew [LLM MEMORY | 2024].", "It grew<M>."),
    ],
)
def test_markers_leave_tidy_text(written, expected):
    assert marked(only_block(written)) == expected


@pytest.mark.parametrize(
    ("marker", "sign"),
    [
        (C[:4] + C[5:], "2"),  # a digit is lost
        (C.replace("2019", "2018"), "2"),
        (C.replace("Citations: 0", "Citations: 1,750"), "2"),
        (C[:8] + " readily available" + C[10:], "2"),
        (f"[{C[1:10]}]", "2"),
        (f"{C[:13]}[A Team](https://example.org/) | 2019 | Citations: 0]", "2"),
        ("[Nunez-O'Hara et al. | 2019 | Citations: 0]", "2"),
        ("[Li et al. | 2021 | Citations: 0]", "?"),  # either of two
        (C[:10] + A[10:], "?"),  # one paper's id and another's author
        ("[218971783" + C[10:], "?"),  # a namesake that the model remembers
        ("[123456789 | Marlow | 2011 | Citations: 9]", "?"),
    ],
)
def test_a_key_is_repaired_only_where_there_is_no_doubt(marker, sign):
    block = only_block(f"It grew {marker}.")
    assert marked(block) == f"It grew<{sign}>."
    assert block.citations[0].original == marker


@pytest.mark.parametrize(
    "expected",
    [
        "Marlow et al. (2011)<?> saw it.",
        "It grew (Marlow et al., 2011;<?> Li, 2021; Quill & Wort, 1999a)<?>.",
        "Van Marlow and Quill (2011)<?> saw it.",
        "Fernleaf (1901) saw it, as did Li et al. (2021) and Núñez-O'Hara (2019).",
        "BERT (2018) and the crisis (2008) came and went (n = 2011).",
    ],
)
def test_an_author_and_year_that_no_source_knows_is_flagged(expected):
    assert marked(only_block(expected.replace("<?>", ""))) == expected


def test_short_keys():
    block = only_block("It grew [P1][P2, P3], not [P9] or [P450s].", keys=Keys(SOURCES, short=True))
    assert marked(block) == "It grew<0><1><2>, not<?> or [P450s]."


def test_emphasis_is_recorded_by_offset():
    block = only_block(f"- **Roots {A}**: *Isoetes* is _slow_, **not *all* of it**, 2**3 and **so")
    assert block.text == "Roots: Isoetes is slow, not all of it, 2**3 and **so"
    spans = {(block.text[span.start : span.end], span.strong) for span in block.emphases}
    assert spans == {
        ("Roots", True),
        ("Isoetes", False),
        ("slow", False),
        ("all", False),
        ("not all of it", True),
    }


def test_structure_survives_slips_of_format():
    text = (
        "<think>\nSECTION; secret\n</think>\n\nTITLE; Quillworts\nBefore any heading.\n"
        "**SECTION; Roots**\nTLDR They are deep.\r\n1. First\n   - Nested\n• Second\n---\n"
        "### Detail\n**Bold line**\nSECTION: Leaves TLDR; They are long.\n"
        "SECTION; No summary\nSection 3 says that </think> is a token.\n-5 degrees is cold."
    )
    report = parse(text)
    assert report == parse(*text)
    assert report.title == "Quillworts"
    kinds = {value: name[5:].lower() for name, value in Block.Kind.items()}
    assert [
        (section.title, [(kinds[b.kind], b.text, b.depth, b.ordinal) for b in section.blocks])
        for section in report.sections
    ] == [
        ("", [("paragraph", "Before any heading.", 0, 0)]),
        (
            "Roots",
            [
                ("summary", "They are deep.", 0, 0),
                ("item", "First", 0, 1),
                ("item", "Nested", 1, 0),
                ("item", "Second", 0, 0),
                ("heading", "Detail", 0, 0),
                ("heading", "Bold line", 0, 0),
            ],
        ),
        ("Leaves", [("summary", "They are long.", 0, 0)]),
        (
            "No summary",
            [
                ("paragraph", "Section 3 says that </think> is a token.", 0, 0),
                ("paragraph", "-5 degrees is cold.", 0, 0),
            ],
        ),
    ]


def test_one_section_keeps_the_heading_that_it_was_given():
    (section,) = parse("SECTION; Mine\nOne.\nSECTION; More\nTwo.", heading="Given").sections
    assert section.title == "Given"
    assert [block.text for block in section.blocks] == ["One.", "More", "Two."]


def test_text_is_held_back_only_where_a_marker_may_start():
    parser = Parser(KEYS)
    assert [event.text for event in parser.feed("Roots grew (by half) to x[0] ")][-1].endswith("0]")
    assert parser.feed(A[:-1]) == []
    assert [event.citation.document for event in parser.feed("]")] == ["documents/d0"]


FRAGMENTS = [
    *(A, B, f"[{C}]", A[:14], C[:4] + C[5:], "(LLM Memory)", "Marlow et al. (2011)", "(Roe, 2011;"),
    *("SECTION;", "TLDR;", "TL;DR", "TITLE;", "<think>", "</think>", "\n", "\n", "\r\n", " ", " "),
    *("*", "**", "_", "#", "##", "- ", "•", "1.", "---", "|", "Section", " 2", "𝛼", "x" * 150),
    *("[", "]", "(", ")", "<", ">", ".", ",", ";", ":", "-", "\t", "root", "The", "2011", "\u2028"),
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join), st.data())
def test_any_split_of_a_stream_parses_alike(text, data):
    cuts = sorted(data.draw(st.sets(st.integers(0, len(text)))) | {0, len(text)})
    whole = parse(text)
    assert parse(*(text[start:end] for start, end in pairwise(cuts))) == whole
    assert parse(*text) == whole
    for block in (block for section in whole.sections for block in section.blocks):
        offsets = [citation.offset for citation in block.citations]
        assert offsets == sorted(offsets)
        assert max([0, *offsets, *(span.end for span in block.emphases)]) <= len(block.text)


@given(st.lists(st.sampled_from([*"[]()<*_#-.,;| \n", "root", "leaf", f" {A} "]), max_size=40))
def test_no_word_is_lost(pieces):
    report = parse(*pieces)
    headings = [report.title, *(section.title for section in report.sections)]
    written = " ".join([*headings, text_of(report)])
    assert [written.count(word) for word in ("root", "leaf")] == [
        pieces.count(word) for word in ("root", "leaf")
    ]


def letters(text):
    return re.sub(r"[\W\d_]", "", text)


@pytest.mark.data
def test_astabriefs_own_output(data):
    text = recite((data / "astabrief-output/response.txt").read_text(), " ".join([A, B, C]))
    report = parse(*text)
    assert report.title == "Latest Advances in Transformer Architectures"
    assert report.sections[0].title == ""
    cited = [c.kind for s in report.sections for b in s.blocks for c in b.citations]
    assert cited.count(SOURCE) == 66
    read = [s.title + "".join(block.text for block in s.blocks) for s in report.sections]
    bare = re.sub("SECTION;|TLDR;|TITLE;|</?think>", "", KEY.sub("", text))
    assert letters(report.title + "".join(read)) == letters(bare)


@pytest.mark.data
def test_real_reports_keep_their_words_and_leave_no_key_in_them(data):
    path = data / "scholarqa-cs2/reports/test_qwen3_8b_sft.json.gz"
    markers = re.compile(r"\[\d{4}[^\]|]*\|.*?\d\]|<Model name[^>]*>|\(LLM Memory\)|TLDR;")
    for report in json.loads(gzip.decompress(path.read_bytes())):
        text = "\n".join(section["text"] for section in report["response"]["sections"])
        written = text_of(parse(f"SECTION; All\n{text}"))
        assert "Citations:" not in written
        assert letters(written) == letters(markers.sub("", text))
