import pytest
from hypothesis import given
from hypothesis import strategies as st

from litbrief.reading.paper import Paragraph
from litbrief.reading.passages import cut, tidy
from litbrief.reading.superscripts import DOWN, UP, resolve
from litbrief.text import sentences
from tests.reading.samples import RIVERS

PIECES = [
    "The river rose. ",
    "et al. ",
    "川。",
    "\n\n",
    " ",
    "x" * 90,
    "\x00",
    "\ud835",
    "𝛼",
    "ﬁ",
    "?",
]


@given(st.lists(st.lists(st.sampled_from(PIECES)).map("".join)), st.integers(20, 200))
def test_passages_are_bounded_numbered_storable_and_lose_nothing(texts, size):
    passages = cut(map(Paragraph, texts), size)
    assert [each.position for each in passages] == list(range(len(passages)))
    assert all(0 < len(each.text) <= 1.5 * size and each.SerializeToString() for each in passages)
    kept = "".join(each.text for each in passages)
    assert "".join(kept.split()) == "".join(tidy("".join(texts)).split())


def test_bad_code_points_go_and_good_ones_stay():
    [passage] = cut([Paragraph("The ﬁrst \ud835𝛼\x00 ray.", "Sec\x00tion")], 1000)
    assert (passage.text, passage.section) == ("The first 𝛼 ray.", "Section")


def test_a_long_paragraph_is_cut_evenly_at_sentences():
    passages = cut([Paragraph(" ".join([RIVERS] * 200))], 1000)
    assert all(850 < len(each.text) < 1150 for each in passages)
    assert {s for each in passages for s in sentences(each.text)} == set(sentences(RIVERS))


def test_a_fragment_never_joins_the_next_sentence():
    [passage] = cut([Paragraph("No floods"), Paragraph("Were seen.")], 1000)
    assert sentences(passage.text) == ["No floods", "Were seen."]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("as shown{3–5}, it rose", "as shown, it rose"),
        ("rose by 12%.{4} Then", "rose by 12%. Then"),
        ("in 2019{4} and", "in 2019 and"),
        ("binds STAT3{12} and", "binds STAT3 and"),
        ("10{6} cells in 3 m{2}", "10⁶ cells in 3 m²"),
        ("5 mg L{−1} of Ca{2+}", "5 mg L⁻¹ of Ca²⁺"),
        ("with {18}F and R{2}", "with ¹⁸F and R²"),
        ("the 19{th} century", "the 19th century"),
    ],
)
def test_raised_text_never_glues_on(marked, expected):
    assert resolve(marked.replace("{", UP).replace("}", DOWN)) == expected
