import sys

import pytest

from litbrief.cli.main import main
from litbrief.reports.fold import fold
from litbrief.training.fast_format import completion, flaw
from litbrief.training.screening import cause_to_drop
from litbrief.training.sft import Filters
from litbrief.v1.report_pb2 import Block, Notice, Report, Statistics
from litbrief.writer.parsing.keys import Keys
from litbrief.writer.parsing.parser import Parser
from tests.writer.harness import papers

A, B = Keys(papers(2)).of.values()
WRITTEN = f"""\
SECTION; Growth
TLDR; Drought is bad.

Growth **fell by 40%** in lakes {A} {B}. Roots grew *deeper* {B}.

### Causes

- Heat {A}.
  - Algae {B}.

SECTION; Spores

1. They fell {A}."""


def parsed(text):
    parser = Parser(Keys(papers(2)))
    return fold(Report(sources=papers(2)), parser.feed(text) + parser.close())


def test_a_completion_is_what_fasts_parser_reads_less_tables():
    report = parsed(WRITTEN)
    report.sections[0].blocks.add(kind=Block.KIND_TABLE, table={"columns": ["Lake"]})
    assert completion(report) == [{"role": "assistant", "content": WRITTEN}]
    assert flaw(report) is None


def test_invented_citations_and_cut_off_reports_are_never_taught():
    for marker in ("(LLM Memory)", "[123456789 | Nobody | 1999 | Citations: 1]"):
        report = parsed(text := f"SECTION; Growth\n\nIt fell {marker}.")
        assert flaw(report) == "cites_outside_its_sources"
        assert completion(report)[0]["content"] == text
    report = parsed(WRITTEN)
    report.notices.add(kind=Notice.KIND_CUT_OFF)
    assert flaw(report) == "cut_off"


@pytest.mark.parametrize(
    ("least", "most", "cause"),
    [
        ({"citation_density": 0.25}, {}, None),
        ({"citation_density": 0.26}, {}, "citation_density"),
        ({"citation_diversity": 0.6}, {}, "citation_diversity"),
        ({"citation_relevance": 0.1}, {}, "citation_relevance"),
        ({"citation_relevance": 0}, {"output_input_ratio": 0.5}, None),
        ({}, {"output_input_ratio": 0.4}, "output_input_ratio"),
    ],
)
def test_filters_keep_a_report_on_the_bound_and_drop_one_that_cannot_tell(least, most, cause):
    found = Statistics(citation_density=0.25, citation_diversity=0.5, output_input_ratio=0.5)
    assert Filters(least, most).failed_by(found) == cause


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What are the best methods for de novo assembly in E. coli?", None),
        ("How is weather forecasting improved by graph networks?", None),
        ("Can language models write a story with a coherent plot?", None),
        ("CRISPR off-target effects detection methods", None),
        ("Does TNF-α signalling act through NF-κB in 2019-2021 cohorts?", None),
        ("What did doi:10.1000/123-456-7890 find about sleep?", None),
        ("I am a student: how does my model's depth affect overfitting?", None),
        ("hello there", "too_short"),
        ("Quels sont les effets de la sécheresse sur les lacs ?", "not_english"),
        ("¿Cuáles son los efectos del cambio climático?", "not_english"),
        ("干旱如何影响湖泊中的植物生长？", "not_english"),
        ("Как засуха влияет на рост растений?", "not_english"),
        ("What is the weather like in the mountains?", "not_scientific"),
        ("Please translate this abstract into French", "not_scientific"),
        ("Send the results on sleep to someone@example.org", "personal"),
        ("Call +44 20 7946 0000 about the trial", "personal"),
        ("I’ve been diagnosed with asthma, what helps?", "personal"),
        ("Is metformin safe for my elderly mother?", "personal"),
    ],
)
def test_screening(question, cause):
    assert cause_to_drop(question) == cause


def test_training_without_its_extra_says_what_to_install(monkeypatch, capsys, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "litbrief.training.trainer", raising=False)
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    monkeypatch.setattr(sys, "argv", ["litbrief", "train", "sft", str(tmp_path), "-o", "unused"])
    with pytest.raises(SystemExit, match="1"):
        main()
    assert capsys.readouterr().err.endswith("pip install '.[train]'\n")
