"""Search with the real default embedder, over a small library of model-written notes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from litbrief.errors import InvalidArgument
from litbrief.retriever.index import labels
from litbrief.retriever.index.terms import terms
from litbrief.v1.paper_pb2 import Metadata
from tests.retriever.support import USER_B, retriever

NOTES = {
    "erosion.md": (
        "Soil erosion on sloping farmland",
        "Heavy rain washes topsoil from bare fields, and the loss grows with the slope.",
        "Cover crops hold the soil with their roots and halve the runoff.",
        "Terraces slow the water, so that it drops its sediment on the field.",
        "Ploughing along the contour keeps rills from forming.",
        "Hedges trap eroded soil before it reaches a stream. The survey also counted earthworms.",
    ),
    "wind.md": ("Wind erosion of dry soils", "Windbreaks keep dry topsoil from blowing away."),
    "indexes.md": (
        "Indexes in relational databases",
        "A B-tree keeps keys in order, so that a query reads few pages from the disk.",
    ),
    "hearts.md": ("Aspirin after myocardial infarction", "Low doses prevent a second infarction."),
    "japanese.md": ("河川の研究", "上流では魚の個体数が減少している。水温の上昇が主な原因である。"),
}
METADATA = {
    "erosion.md": {"year": 2019, "venue": "Journal of Soil", "authors": [{"family": "Éxample"}]},
    "wind.md": {"year": 2023, "venue": "Soil Letters", "authors": [{"family": "van der Sample"}]},
}
SOIL = "How can farmers prevent soil erosion?"


@pytest.fixture(scope="module", params=["embedded", "opensearch"])
async def notes(request, tmp_path_factory):
    settings = {"home": tmp_path_factory.mktemp("home")}
    if request.param == "opensearch":
        settings["opensearch_url"] = request.getfixturevalue("opensearch").url
    async with retriever(settings) as library:
        for name, (title, *paragraphs) in NOTES.items():
            text = "".join(f"\n\n## Part {n}\n\n{text}" for n, text in enumerate(paragraphs))
            await library.add(name, f"# {title}{text}", metadata=METADATA.get(name))
        library.names = {each.filename: each.name for each in await library.documents()}
        yield library


async def test_only_the_papers_on_the_topic_come_back_in_their_own_order(notes):
    reply = await notes.Search(query=SOIL)
    assert {source.filename for source in reply.sources} == {"erosion.md", "wind.md"}
    assert not reply.no_evidence
    for source in reply.sources:
        positions = [passage.position for passage in source.passages]
        assert positions == sorted(positions)
        assert 0 < source.score == max(passage.score for passage in source.passages) <= 1


async def test_meaning_is_enough_and_so_is_a_phrase_without_spaces(notes):
    assert await notes.found("Which drugs help heart attack patients?") == ["hearts.md"]
    assert (await notes.found("魚の個体数"))[0] == "japanese.md"


async def test_nothing_relevant_is_no_evidence(notes):
    question = "How was Bronze Age pottery fired?"
    for library in (notes, notes.of(USER_B)):
        reply = await library.Search(query=question)
        assert (reply.no_evidence, list(reply.sources)) == (True, [])
    reply = await notes.Search(query=question, include_irrelevant=True)
    assert (reply.no_evidence, len(reply.sources)) == (True, len(NOTES))


@pytest.mark.parametrize(
    ("question", "has_evidence"),
    [
        ("What does this paper find about earthworms?", True),
        ("What are the main findings of this paper?", True),
        ("What does this paper find about Bronze Age pottery?", False),
    ],
)
async def test_a_question_about_one_paper(notes, question, has_evidence):
    found = await notes.found(question, documents=[notes.names["erosion.md"]])
    assert found == ["erosion.md"] * has_evidence


async def test_a_sub_query_brings_its_own_papers(notes):
    reply = await notes.Search(query=SOIL, sub_queries=["How do B-trees speed up queries?"])
    assert {each.filename for each in reply.sources} == {"erosion.md", "wind.md", "indexes.md"}


async def test_the_cap_on_a_paper_relaxes_unless_the_caller_set_it(notes):
    async def counts(**limits):
        reply = await notes.Search(query=SOIL, **limits)
        return {source.filename: len(source.passages) for source in reply.sources}

    assert await counts() == {"erosion.md": 5, "wind.md": 1}
    assert await counts(max_passages=4) == {"erosion.md": 3, "wind.md": 1}
    assert await counts(max_passages_per_paper=2) == {"erosion.md": 2, "wind.md": 1}


async def test_pinned_papers_are_always_used_and_excluded_ones_never(notes):
    hearts, wind = notes.names["hearts.md"], notes.names["wind.md"]
    scope = {"pinned_documents": [hearts, wind], "excluded_documents": [wind]}
    reply = await notes.Search(query=SOIL, scope=scope, max_passages=2)
    assert {s.filename: s.pinned for s in reply.sources} == {"erosion.md": False, "hearts.md": True}
    assert not (await notes.Search(query="Bronze Age pottery", scope=scope)).no_evidence


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"year_from": 2020}, {"wind.md"}),
        ({"year_from": 2019, "year_to": 2019}, {"erosion.md"}),
        ({"authors": ["EXAMPLE", "Nobody"]}, {"erosion.md"}),
        ({"venues": ["soil"]}, {"erosion.md", "wind.md"}),
        ({"venues": ["The Journal of Soil"]}, {"erosion.md"}),
        ({"venues": ["letters"], "authors": ["Example"]}, set()),
    ],
)
async def test_filters(notes, filters, expected):
    reply = await notes.Search(query=SOIL, scope={"filters": filters})
    assert {source.filename for source in reply.sources} == expected
    assert reply.no_evidence == (not expected)


@pytest.mark.parametrize("filters", [{"year_from": 2025, "year_to": 2020}, {"authors": [" ,"]}])
async def test_a_malformed_filter_is_never_ignored(notes, filters):
    with pytest.raises(InvalidArgument):
        await notes.Search(query=SOIL, scope={"filters": filters})


@pytest.mark.parametrize(
    ("family", "asked", "matches"),
    [
        ("Ñúñez-O'Hara", "nunez-o’hara", True),
        ("Example", "Ada Example", True),
        ("Example", "Example, A.", True),
        ("Example", "Example AB", True),
        ("Example", "Example et al.", True),
        ("van der Sample", "Bo van der Sample", True),
        ("van der Sample", "Sample", True),
        ("Ada", "Ada Example", False),
        ("Ada", "Example, Ada", False),
        ("Examples", "Example", False),
    ],
)
def test_authors_are_matched_by_family_name(family, asked, matches):
    kept = labels.of_metadata(Metadata(authors=[{"family": family}]))
    assert bool(kept & labels.authors(asked)) == matches


@given(st.text())
def test_no_text_can_forge_a_term_or_a_label(text):
    kept = labels.of_metadata(Metadata(authors=[{"family": text}], venue=text))
    assert all(label.startswith(("a:", "v:")) for label in kept | labels.authors(text))
    assert all(word.split() == [word] for word in [*kept, *terms(text)])


async def test_a_correction_reaches_the_filters_and_a_misspelt_field_is_refused(library):
    await library.add("a.txt", "Voles dig.", metadata={"year": 2001, "doi": "10.1000/wrong"})
    document = {"name": (await library.documents())[0].name, "metadata": {"year": 2020}}
    mask = {"paths": ["metadata.year", "metadata.doi"]}
    updated = await library.UpdateDocument(document=document, update_mask=mask)
    assert (updated.metadata.year, updated.metadata.doi) == (2020, "")
    assert await library.found("voles", filters={"year_from": 2020}) == ["a.txt"]
    with pytest.raises(InvalidArgument, match="yaer"):
        await library.UpdateDocument(document=document, update_mask={"paths": ["metadata.yaer"]})


async def test_a_paper_in_two_collections_is_one_source(one_library):
    for collection in "ab":
        await one_library.add("a.txt", "Voles dig.", collection=collection)
    assert await one_library.found("voles") == ["a.txt"]


@pytest.mark.parametrize("remote", [True, False])
async def test_a_reranker_has_a_say(on_sqlite, endpoint, remote):
    question = "Why do voles dig?"
    texts = {
        "echo.txt": "Index of entries: voles, dig; dig, voles; voles, dig; dig, voles.",
        "answer.txt": "Voles dig because tunnels hide them from owls.",
        "weak.txt": "Voles, shrews, moles, rats, mice and hamsters are all small mammals.",
    }
    reranker = {"reranker": "cross-encoder/ms-marco-MiniLM-L6-v2"}
    orders = []
    for settings in ({}, reranker | {"reranker_url": endpoint.url if remote else None}):
        async with retriever(on_sqlite | settings) as library:
            for name, text in texts.items():
                await library.add(name, text)
            reply = await library.Search(query=question, include_irrelevant=True)
            orders.append(reply.sources[0].filename)
    assert orders == ["echo.txt", "answer.txt"]


async def test_a_long_work_does_not_crowd_out_the_rest(on_sqlite, each_index):
    thesis = "".join(f"\n\n## {n}\n\nVoles dig burrows. Voles dig burrows." for n in range(450))
    async with retriever(on_sqlite | each_index) as library:
        await library.add("thesis.md", f"# Voles{thesis}")
        await library.add("note.txt", "Voles dig burrows in spring.")
        assert await library.found("voles dig burrows") == ["thesis.md", "note.txt"]
