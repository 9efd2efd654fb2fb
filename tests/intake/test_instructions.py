import pytest

from litbrief.errors import InvalidArgument
from litbrief.intake.question import read_question
from litbrief.v1.intake_pb2 import ReadQuestionRequest
from litbrief.v1.paper_pb2 import Filters
from litbrief.v1.report_pb2 import MODE_THINKING, Report, Revision

PARENT = Report(
    question="Why do hives fail?",
    plan={"filters": {"year_from": 2015}},
    sources=[
        {"document": "documents/a", "metadata": {"title": "Mites", "authors": [{"family": "Doe"}]}},
        {"document": "documents/b", "metadata": {"title": "Cold winters", "year": 2021}},
    ],
    sections=[
        {"blocks": [{"citations": [{"document": "documents/b"}, {"document": "documents/a"}]}]},
        {"title": "Mites and viruses"},
        {"title": "Winter losses"},
    ],
)


def plan_of(instruction):
    return read_question(ReadQuestionRequest(question=instruction, parent=PARENT), 2027)


@pytest.mark.parametrize(
    ("instruction", "kind", "details"),
    [
        ("What about wild bees?", "ASK", {}),
        ("Does removing mites help?", "ASK", {}),
        ("Please add a section on pesticides", "ADD_SECTION", {}),
        ("Shorten section 2", "SHORTEN", {"sections": [2]}),
        ("Make the first section shorter", "SHORTEN", {"sections": [1]}),
        ("shorten the winter section", "SHORTEN", {"sections": [2]}),
        ("Shorten it", "SHORTEN", {"sections": [0, 1, 2]}),
        ("Rewrite the last section for beginners", "REWRITE", {"sections": [2]}),
        ("Remove the section on mites", "DROP_SECTION", {"sections": [1]}),
        ("Drop [1]", "DROP_PAPER", {"documents": ["documents/b"]}),
        ("drop papers 1 and 2", "DROP_PAPER", {"documents": ["documents/b", "documents/a"]}),
        ("Remove Doe et al.", "DROP_PAPER", {"documents": ["documents/a"]}),
        ("Drop Doe", "DROP_PAPER", {"documents": ["documents/a"]}),
        ("Exclude the 2021 paper on cold winters", "DROP_PAPER", {"documents": ["documents/b"]}),
        ("Add the paper documents/c", "ADD_PAPER", {"documents": ["documents/c"]}),
        ("Include Roe et al. 2020", "ADD_PAPER", {}),
        ("Redo in Thinking", "REDO", {"mode": MODE_THINKING}),
    ],
)
def test_an_instruction_is_read(instruction, kind, details):
    assert plan_of(instruction).revision == Revision(kind=f"KIND_{kind}", **details)


def test_the_query_is_the_topic_and_the_filters_carry_over():
    assert plan_of("Add a section on pesticides.").query == "pesticides"
    assert plan_of("Redo").query == PARENT.question
    assert plan_of("And wasps?").filters == Filters(year_from=2015)


@pytest.mark.parametrize(
    ("instruction", "cause"),
    [
        ("Shorten section 7", "1 Mites and viruses; 2 Winter losses"),
        ("Drop the section on badgers", "say which section"),
        ("Drop [3]", "1 to 2"),
        ("Drop the paper on warm winters", "say which paper"),
        ("Add a section", "say what to add"),
    ],
)
def test_an_unclear_instruction_is_never_guessed_at(instruction, cause):
    with pytest.raises(InvalidArgument, match=cause):
        plan_of(instruction)
