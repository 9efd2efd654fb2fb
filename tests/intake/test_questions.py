import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litbrief.errors import InvalidArgument
from litbrief.intake.question import MAX_QUESTION_CHARS, read_question
from litbrief.v1.intake_pb2 import ReadQuestionRequest
from litbrief.v1.paper_pb2 import Filters


def plan_of(question, **filters):
    return read_question(ReadQuestionRequest(question=question, filters=Filters(**filters)), 2027)


@pytest.mark.parametrize(
    ("question", "filters"),
    [
        ("What do papers since 2020 say about sepsis?", {"year_from": 2020}),
        ("What are the advances in protein folding since 2021?", {"year_from": 2021}),
        ("Summarise studies published after 2019 on sleep.", {"year_from": 2020}),
        ("Summarise studies of sleep published before 2010.", {"year_to": 2009}),
        ("Research between 2015 and 2020 on soil", {"year_from": 2015, "year_to": 2020}),
        ("Find papers (2018–2022) on soil", {"year_from": 2018, "year_to": 2022}),
        ("Papers from 2008 about banks", {"year_from": 2008, "year_to": 2008}),
        ("What is new in optics in the last five years?", {"year_from": 2022}),
        ("What has been learned about ice over the past decade?", {"year_from": 2017}),
        ("How do bees navigate? Only papers from 2019 onwards.", {"year_from": 2019}),
        ("How do bees navigate?\n\nLimit to 2015-2018.", {"year_from": 2015, "year_to": 2018}),
        ("Papers by Ñúñez-O'Hara on bees", {"authors": ["Ñúñez-O'Hara"]}),
        (
            "Work by Jane Doe and J. van der Roe on bees",
            {"authors": ["Jane Doe", "J. van der Roe"]},
        ),
        ("Summarise the studies by Doe et al. on bees", {"authors": ["Doe"]}),
        ("What was published in Cell Reports about bees?", {"venues": ["Cell Reports"]}),
        ("Papers at NeurIPS or ICML on pruning", {"venues": ["NeurIPS", "ICML"]}),
        (
            "Papers by Doe published in the Journal of Ecology since 2020 on bees",
            {"authors": ["Doe"], "venues": ["Journal of Ecology"], "year_from": 2020},
        ),
    ],
)
def test_words_about_publications_become_filters(question, filters):
    assert plan_of(question).filters == Filters(**filters)


@pytest.mark.parametrize(
    "question",
    [
        "What caused the 2008 financial crisis?",
        "What does research say about banks after the 2008 financial crisis?",
        "How did wages change between 1990 and 2000?",
        "How has inflation changed since 2008?",
        "Studies of mortality from 1918 to 1920",
        "What is known about battery capacity after 2000 cycles?",
        "Is there evidence that emissions will fall after 2050?",
        "What is known about the Cold War after 1945?",
        "What do studies in China say about smog?",
        "Recent papers in NLP on parsing",
        "Studies published in English on dyslexia",
        "Is damage caused by Salmonella reversible?",
        "Can papers written by ChatGPT be detected?",
        "Which methods build on the work by Doe?",
        "Bee papers, excluding papers by Doe",
        "Compare papers before 2010 with papers after 2015.",
        "Research on the 2019 coronavirus and ISO 2022",
    ],
)
def test_topics_are_not_filters(question):
    plan = plan_of(question)
    assert plan.filters == Filters()
    assert plan.query == question


def test_the_query_loses_the_words_that_set_filters():
    assert plan_of("What do papers by Doe since 2020 say on bees?").query == (
        "What do papers say on bees?"
    )


def test_a_filter_that_the_user_set_wins():
    plan = plan_of("Papers by Doe since 2020 on bees", year_to=2010)
    assert plan.filters == Filters(year_to=2010, authors=["Doe"])


@pytest.mark.parametrize(
    ("question", "filters", "cause"),
    [
        (" \n", {}, "is empty"),
        ("???", {}, "has no words"),
        ("x" * (MAX_QUESTION_CHARS + 1), {}, "the limit is 20,000"),
        ("Bees?", {"year_from": 2025, "year_to": 2020}, "run backwards"),
        ("Papers from 2025 to 2020 on bees", {}, "run backwards"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(question, filters, cause):
    with pytest.raises(InvalidArgument, match=cause):
        plan_of(question, **filters)


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("How do bees and wasps navigate?", []),
        (
            "How do bees navigate, and what kills them?",
            ["How do bees navigate", "what kills them?"],
        ),
        (
            "I keep bees. They keep dying.\n\nWhat kills hives? Compare the usual treatments.",
            ["What kills hives?", "Compare the usual treatments."],
        ),
        ("Bee decline: (1) mite control; (2) winter feeding", ["mite control", "winter feeding"]),
    ],
)
def test_a_question_is_split_into_what_it_asks(question, parts):
    assert list(plan_of(question).sub_queries) == parts


WORDS = "papers published by in since from to and not Doe Nature 2008 2020 ( ) . , ? - bees \n"


@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=25))
def test_any_question_is_read_or_refused_and_filters_come_from_its_words(words):
    question = " ".join(words)
    with contextlib.suppress(InvalidArgument):
        plan = plan_of(question)
        assert plan.query
        assert not plan.filters.year_from or any(map(str.isdigit, question))
        assert all(name[0] in question for name in [*plan.filters.authors, *plan.filters.venues])
