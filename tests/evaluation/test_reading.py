import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litbrief.errors import InvalidArgument
from litbrief.evaluation.cases import read_cases
from litbrief.evaluation.offline import offline_scores
from litbrief.evaluation.responses import Response, to_report
from litbrief.reports.exports import to_json
from litbrief.reports.references import blocks_of
from tests.evaluation.support import QUESTION, RECORD, RESPONSE, saved
from tests.training.test_examples import A, parsed


def scores_of(response):
    return offline_scores(to_report(Response.model_validate(response)), has_retrieval=False)


def section(text, *ids):
    return {"sections": [{"text": text, "citations": [{"id": name} for name in ids]}]}


def test_a_report_from_elsewhere_has_null_for_what_it_cannot_tell():
    known = {name: value for name, value in scores_of(RESPONSE).items() if value is not None}
    assert known == {"citation_density": 3 / 6, "citation_relevance": 0.5}


def test_our_own_report_has_all_four_statistics(tmp_path):
    report = parsed(f"SECTION; Growth\nIt is bad. Growth fell {A}.")
    (tmp_path / "report.json").write_text(to_json(report, indent=2))
    (case,) = read_cases(tmp_path / "report.json")
    scores = offline_scores(case.report, has_retrieval=True)
    assert list(scores.values())[:4] == pytest.approx([1 / 2, 1 / 2, 0.9, 5 / 19])


@pytest.mark.parametrize(
    ("response", "density"),
    [
        (section("TLDR; It is bad. (2 sources)\n\nGrowth fell. [1] Roots grew.", "[1]"), 1 / 3),
        (section('Growth fell <Model name="x" version="1">. Roots grew (LLM Memory).'), 0),
        (section("## Growth\n- It fell (Doe et al., 2020)\n- It rose", "(Doe et al., 2020)"), 0.5),
        (section("It fell in 1 lake. Roots grew [1]. Spores fell [12].", "1"), 1 / 3),
        ({"sections": []}, None),
    ],
)
def test_density_counts_statements_and_only_the_citations_listed(response, density):
    assert scores_of(response)["citation_density"] == density


@given(st.lists(st.sampled_from(["[1]", "(a)", " ", ".", ",", "\n", "Word", "- ", "é", "|"])))
def test_every_marker_becomes_a_citation_within_its_block(pieces):
    report = to_report(Response.model_validate(section("".join(pieces), "[1]", "(a)")))
    places = [(c.offset, block.text) for block in blocks_of(report) for c in block.citations]
    assert len(places) == pieces.count("[1]") + pieces.count("(a)")
    assert all(offset <= len(text) for offset, text in places)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([RECORD], indent=2).encode(),
        json.dumps(RECORD, indent=2).encode("utf-16"),
        b"\xef\xbb\xbf\r\n" + json.dumps(RECORD).encode() + b"\r\n\r\n",
        gzip.compress(json.dumps([RECORD]).encode()),
        json.dumps({"question": QUESTION, **RESPONSE}).encode(),
        json.dumps({"question": QUESTION, "response": json.dumps(RESPONSE)}).encode(),
    ],
)
def test_reports_read_the_same_however_they_were_saved(tmp_path, content):
    (tmp_path / "reports").write_bytes(content)
    (case,) = read_cases(tmp_path / "reports")
    assert (case.question, case.response) == (QUESTION, Response.model_validate(RESPONSE))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.txt", "Why, and où?\n\nHow?\n"),
        ("q.csv", "Question\nWhy, and où?\n\nHow?"),
        ("q.CSV", "id;Question\r\n1;Why, and où?\r\n;\r\n2;How?\r\n"),
        ("q.json", '["Why, and où?", {"initial_prompt": "How?"}]'),
    ],
)
def test_questions_read_the_same_however_they_were_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode("cp1252"))
    cases = list(read_cases(tmp_path / name))
    assert [case.question for case in cases] == ["Why, and où?", "How?"]
    assert all(case.unanswered for case in cases)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no questions or reports"),
        (b'[{"question": "Why?"}, {"sect', "damaged or cut short"),
        (gzip.compress(b"[1]" * 1000)[:-9], "ended before"),
        (b'[{"question": "Why?"}, 7]', "record 2: expected an object"),
        (b'{"answer": "Because."}', 'expected "question" or "sections"'),
        (b'{"sections": [{"text": "It fell.", "citations": [{}]}]}', "sections.0.citations.0.id"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, content, cause):
    (tmp_path / "reports").write_bytes(content)
    with pytest.raises(InvalidArgument, match=cause):
        list(read_cases(tmp_path / "reports"))


def test_half_of_a_surrogate_pair_spoils_no_file(tmp_path):
    (case,) = read_cases(saved(tmp_path / "reports", section("It \ud835 fell [1].", "[1]")))
    assert scores_of(case.response)["citation_density"] == 1


@pytest.mark.data
def test_the_public_questions_and_rubrics_are_read(data):
    rubrics = list(read_cases(data / "scholarqabench/test_configs_snippets.json.gz"))
    assert len(rubrics) == 110
    assert all(case.question and case.rubric for case in rubrics)
    assert len(list(read_cases(data / "deepscholar-bench/papers_with_related_works.csv.gz"))) == 63
