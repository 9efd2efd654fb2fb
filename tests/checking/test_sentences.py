import pytest
from hypothesis import given
from hypothesis import strategies as st

from litbrief.reports.sentences import Segmenter, statements
from litbrief.v1.report_pb2 import Block
from tests.checking.support import block


def covered(marked):
    return [(s.text, [c.document for c in s.citations]) for s in statements(block(marked))]


@pytest.mark.parametrize(
    "first", ["Bees hum{a}. ", "Bees hum.{a} ", "Bees hum. {a}", "Bees{a} hum. "]
)
def test_a_citation_belongs_to_its_sentence_wherever_it_stands(first):
    assert covered(first + "Trout swim{b}.") == [("Bees hum.", ["a"]), ("Trout swim.", ["b"])]


def test_a_citation_that_closes_a_run_covers_it_and_nothing_later():
    cover = [documents for _, documents in covered("Bees hum. They sting{a}{b}. Trout swim.")]
    assert cover == [["a", "b"], ["a", "b"], []]


def test_a_citation_inside_a_sentence_closes_no_run():
    assert covered("Bees hum. One survey{a} counted trout.")[0] == ("Bees hum.", [])


def test_abbreviations_and_decimals_end_no_sentence():
    first = "Doe et al. (2020) saw 3.5 mm of growth, e.g. in E. coli vs. Yeast (Fig. 2)."
    second = 'They called it "rapid growth."'
    assert [text for text, _ in covered(f"{first} {second} It lasted.")] == [
        first,
        second,
        "It lasted.",
    ]


@pytest.mark.parametrize(
    ("text", "is_claim"),
    [
        ("Several approaches have been proposed to address these challenges.", False),
        ("This section reviews the work on hives.", False),
        ("Hives fail for three reasons:", False),
        ("Why do hives fail?", False),
        ("Social Media and First-Person Videos", False),
        ("Smoking kills", True),
        ("However, these methods double the yield.", True),
        ("Yields rose by 40% for these reasons:", True),
        ("Several approaches have been proposed{a}.", True),
    ],
)
def test_connecting_sentences_are_not_claims(text, is_claim):
    assert [s.is_claim for s in statements(block(text))] == [is_claim]


def test_a_heading_has_no_sentences():
    assert statements(block("Bees hum.", Block.KIND_HEADING)) == []


PIECES = [
    "Bees hum",
    "trout",
    ". ",
    ".",
    " ",
    "? ",
    "(",
    ")",
    '"',
    "et al. ",
    "3.5",
    "{a}",
    "🐝",
    "\n",
    "。",
]


@given(st.lists(st.sampled_from(PIECES), max_size=60), st.integers(1, 9))
def test_sentences_are_the_same_however_the_text_is_cut(pieces, size):
    whole = block("".join(pieces))
    segmenter, streamed, waiting = Segmenter(), [], list(whole.citations)
    for start in range(0, len(whole.text), size):
        streamed += segmenter.write(whole.text[start : start + size])
        while waiting and waiting[0].offset <= start + size:
            segmenter.cite(waiting.pop(0))
    assert streamed + segmenter.close() == statements(whole)
    assert all(whole.text[s.start : s.end] == s.text for s in statements(whole))
    letters = [c for s in statements(whole) for c in s.text if c.isalnum()]
    assert letters == [c for c in whole.text if c.isalnum()]
