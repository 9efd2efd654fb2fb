"""The pairs here are model-labelled: a model wrote both them and the rules that they test."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litbrief.v1.check_pb2 import VERDICT_SUPPORTED, Drift
from litbrief.writer.checking.figures import figures, lacking
from tests.checking.support import judged


def table(name):
    return [
        line.split("\t") for line in Path(__file__).with_name(name).read_text().splitlines()[1:]
    ]


@pytest.mark.parametrize(("kind", "source", "claim", "claimed", "given"), table("drifting.tsv"))
async def test_drift_is_named_with_both_wordings(checker, kind, source, claim, claimed, given):
    judgement = await judged(checker, claim, source)
    [drift] = [d for d in judgement.drift if Drift.Kind.Name(d.kind) == f"KIND_{kind.upper()}"]
    assert claimed in drift.claim_wording in claim
    assert given in drift.source_wording in source
    assert kind == "tense" or judgement.verdict != VERDICT_SUPPORTED


@pytest.mark.parametrize(("source", "claim"), table("faithful.tsv"))
async def test_a_faithful_claim_does_not_drift(checker, source, claim):
    assert not (await judged(checker, claim, source)).drift


async def test_a_source_that_also_says_it_outright_excuses_the_claim(checker):
    source = "Sleep loss may impair memory. We show that sleep loss impairs memory."
    assert not (await judged(checker, "Sleep loss impairs our memory.", source)).drift


PIECES = [
    "1",
    "20",
    "000",
    ",",
    ".",
    " ",
    "-",
    "%",
    " mg",
    "M",
    "six",
    " million",
    "fold",
    "½",
    "٣",
    "ſix",
    " ſ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_a_text_never_lacks_its_own_figures(text):
    assert lacking(text, [text], text) == []


@given(st.integers(11, 10**12))
def test_a_figure_is_read_with_or_without_separators(number):
    assert [f.value for f in figures(f"{number:,} or {number}.")] == [number, number]


async def test_unusual_spaces_hide_nothing(checker):
    source = "Screen time was\nassociated with anxiety."
    judgement = await judged(checker, "Screen time leads\xa0to anxiety.", source)
    assert [drift.kind for drift in judgement.drift] == [Drift.KIND_CAUSAL]
