import pytest

from litbrief.v1.report_pb2 import Block, Writer
from litbrief.writer.extractive.quality import stands_alone
from litbrief.writer.titles import title_for
from tests.writer.harness import FACTS, running_writer, source, text_of


async def extract(*sources):
    async with running_writer() as writer:
        return await writer.write(sources=sources)


def under(heading, paper):
    for passage in paper.passages:
        passage.section = heading
    return paper


async def test_findings_come_first_and_every_quote_is_verbatim_cited_and_said_once():
    method = "We measured the growth of quillwort in twelve ponds during a drought."
    finding = "We found that drought halved the growth of young quillwort."
    caveat = "Whether quillwort recovers from a long drought remains unclear."
    sources = [
        source(0, f"{method} However, it was hard to reach the ponds. Results {finding}"),
        source(1, FACTS[0], caveat),
        source(2, "In shallow lakes, drought reduced the growth of quillwort by 40%."),
        source(3, "Medieval potters fired their kilns with oak and beech.", score=0.3),
    ]
    report = await extract(*sources)
    assert report.writer.kind == Writer.KIND_EXTRACTIVE
    said = {part.title: [block.text for block in part.blocks] for part in report.sections}
    assert list(said) == ["Main findings", "How it was studied", "Limits and open questions"]
    assert finding in said["Main findings"]
    assert (text_of(report).count("40%"), len(said["Main findings"])) == (1, 2)
    assert list(said.values())[1:] == [[method], [caveat]]
    texts = {each.document: " ".join(p.text for p in each.passages) for each in sources}
    for block in (block for section in report.sections for block in section.blocks):
        assert block.kind == Block.KIND_QUOTE
        assert block.text in texts[block.citations[0].document]
    assert report.statistics.supported_share == 1


@pytest.mark.parametrize(
    ("ending", "shown"),
    [(" [1, 3].", "."), (" [2], [4–6].", "."), (" by 9% [5, 12].", " by 9% [5, 12].")],
)
async def test_a_papers_reference_numbers_do_not_pass_for_the_reports(ending, shown):
    words = "Drought slows the growth of quillwort in shallow lakes"
    report = await extract(source(0, words + ending))
    assert text_of(report) == words + shown
    assert report.statistics.supported_share == 1


async def test_a_papers_own_topical_heading_names_a_section():
    geese = (
        "Geese reach more quillwort when the water is low.",
        "Fences kept birds off the beds, and quillwort flourished behind them.",
    )
    report = await extract(source(0, FACTS[0]), under("3.2 Grazing birds", source(1, *geese)))
    assert [section.title for section in report.sections] == ["Main points", "Grazing birds"]


@pytest.mark.parametrize(
    "notes",
    [
        "quillwort - drought - 40% less growth",
        "干ばつはミズニラの成長を四割減らしたことが分かった。",
    ],
)
async def test_notes_and_unspaced_languages_still_give_a_report(notes):
    assert text_of(await extract(source(0, notes))) == notes


@pytest.mark.parametrize(
    "sentence",
    [
        "This suggests that the plants were short of water.",
        "However, the plants were short of water that year.",
        "Most of these plants were short of water that year.",
        "It grew more slowly than the other plants did.",
        "The plants were short of water, as Fig. 3 shows.",
        "of water, which slowed the growth of the plants.",
        "The plants were short of water and therefore",
        "Plot 1 12.5 13.1 14.8 0.05 Plot 2 11.5 19.1 14.2 0.01.",
        "Doe J, Roe R. Quillworts in drought. J Ferns. 2019;12:1-9.",
        "The data can be found at https://example.org/quillwort today.",
        "The development has been understood as a response to drought.",
        "As the work in [3] shows, quillworts are often short of water.",
        "The plants were short of wa- ter in the second year.",
    ],
)
def test_debris_and_dangling_sentences_are_not_quoted(sentence):
    assert not stands_alone(sentence, "Results")


@pytest.mark.parametrize(
    "sentence",
    [
        "This study shows that quillworts survive short droughts.",
        "It is well known that quillworts need clear water.",
        "mRNA levels fell in the roots of plants such as quillworts.",
    ],
)
def test_whole_sentences_are(sentence):
    assert stands_alone(sentence, "Results")
    assert not stands_alone(sentence, "Acknowledgements")


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("What is known about the ecology of quillworts?", "Ecology of quillworts"),
        ("Please summarise mRNA decay.", "mRNA decay"),
        ("what are the effects of drought on ferns?", "Effects of drought on ferns"),
        ("What are the causes of rot and how is it cured?", None),
        ("I study lakes.\n\nDoes drought\nharm ferns? Thanks.", "Does drought harm ferns?"),
        ("fern " * 100, "Fern " + "fern " * 22 + "fern…"),
    ],
)
def test_the_title_comes_from_the_question(question, title):
    assert title_for(question) == (title or question)
