import pytest

from litbrief.errors import FailedPrecondition, InvalidArgument
from litbrief.v1.report_pb2 import MODE_THINKING, Block, Notice, Revision, Writer
from tests.support.paced_model import offered_keys
from tests.writer.engines import Vllm
from tests.writer.harness import FACTS, notices_of, papers, running_writer, source, text_of
from tests.writer.test_thinking import think, thinker

NEW = source(5, FACTS[5])


@pytest.fixture
async def parent():
    def respond(prompt, _):
        a, b, c = offered_keys(prompt)
        return (
            f"SECTION; Growth\nTLDR; {FACTS[1]}\nPlants shrank in the dry years. {FACTS[0]} {a} "
            f"{FACTS[1]} {b} **Both** trends held in all lakes {b} {a}.\n"
            f"SECTION; Roots\nTLDR; Roots adapt.\n1. {FACTS[1]} {b}\n"
            f"SECTION; Spores\n1. Few spores ripened {b}.\n2. {FACTS[2]} {c}\n"
            f"SECTION; Outlook\n{FACTS[2]} {c}"
        )

    with Vllm(respond) as model:
        async with running_writer(model) as writer:
            return await writer.write()


async def follow(parent, kind, model=None, sections=(), documents=(), **fields):
    async with running_writer(model) as writer:
        revision = Revision(kind=kind, sections=sections, documents=documents)
        return await writer.write(parent=parent, revision=revision, **{"sources": []} | fields)


@pytest.mark.parametrize("kind", [Revision.KIND_ASK, Revision.KIND_ADD_SECTION])
@pytest.mark.parametrize("writer", ["extractive", "fast", "thinking"])
async def test_more_is_added_after_sections_that_stay_identical(parent, kind, writer):
    more = source(0, FACTS[0], "Geese avoided the deepest beds of quillwort in every lake.")
    with Vllm(thinker()) if writer == "thinking" else Vllm() as model:
        report = await follow(
            parent,
            kind,
            None if writer == "extractive" else model,
            mode=MODE_THINKING * (writer == "thinking"),
            question="And grazing by geese?",
            query="grazing by geese",
            sources=[NEW, more],
        )
    assert report.sections[:4] == parent.sections[:]
    assert [section.title for section in report.sections[4:]] == ["Grazing by geese"]
    assert FACTS[5] in text_of(report)
    assert report.title == parent.title
    assert [len(each.passages) for each in report.sources] == [2, 1, 1, 1]
    assert all(block.sentences for block in report.sections[4].blocks)


async def test_a_question_without_evidence_adds_nothing(parent):
    with Vllm() as model:
        report = await follow(parent, Revision.KIND_ASK, model)
    assert (report.sections, report.sources) == (parent.sections, parent.sources)
    assert (notices_of(report), model.calls) == ([Notice.KIND_NO_EVIDENCE], [])


async def test_an_added_paper_is_quoted_however_it_ranks(parent):
    report = await follow(parent, Revision.KIND_ADD_PAPER, documents=[NEW.document], sources=[NEW])
    assert report.sections[-1].title == "From “Quillwort study 5”"
    assert report.sections[-1].blocks[0].citations[0].document == NEW.document


async def test_a_dropped_section_needs_no_model_to_be_up(parent):
    with Vllm() as stopped:
        pass
    report = await follow(parent, Revision.KIND_DROP_SECTION, stopped, sections=[1])
    assert report.sections[:] == [parent.sections[0], *parent.sections[2:]]
    assert report.writer == parent.writer


async def test_a_dropped_paper_is_gone_with_all_that_rested_on_it_alone(parent):
    report = await follow(parent, Revision.KIND_DROP_PAPER, documents=["documents/d1"])
    assert b"documents/d1" not in report.SerializeToString()
    growth, spores, outlook = report.sections
    (block,) = growth.blocks
    assert (
        block.text == f"Plants shrank in the dry years. {FACTS[0]} Both trends held in all lakes."
    )
    assert [citation.offset for citation in block.citations] == [
        block.text.index(" Both"),
        len(block.text) - 1,
    ]
    assert [block.text[span.start : span.end] for span in block.emphases] == ["Both"]
    assert [sentence.documents for sentence in block.sentences] == [["documents/d0"]] * 3
    assert [(item.ordinal, item.text) for item in spores.blocks] == [(1, FACTS[2])]
    assert outlook == parent.sections[3]


async def test_a_dropped_paper_leaves_its_table():
    listing = {"heading": "Threats", "papers": [1, 2, 3], "columns": ["Cause", "Loss", "Cost"]}
    parent = await think(Vllm(thinker([listing])), sources=papers())
    report = await follow(parent, Revision.KIND_DROP_PAPER, documents=["documents/d1"])
    before, after = (each.sections[0].blocks[-1].table for each in (parent, report))
    assert after.rows[:] == before.rows[::2]


async def test_a_section_is_shortened_by_code_without_a_model_or_if_the_model_does_not(parent):
    with Vllm(lambda *_: "Longer than ever. " * 50) as wordy:
        for model in (None, wordy):
            report = await follow(parent, Revision.KIND_SHORTEN, model, sections=[0])
            assert report.sections[1:] == parent.sections[1:]
            summary, body = report.sections[0].blocks
            assert summary == parent.sections[0].blocks[0]
            assert (body.text, len(body.sentences)) == (f"{FACTS[0]} {FACTS[1]}", 2)


@pytest.mark.parametrize("kind", [Revision.KIND_SHORTEN, Revision.KIND_REWRITE])
async def test_a_model_rewrites_only_the_section_named(parent, kind):
    with Vllm(lambda *_: "TLDR; Fewer.\nSpores fell [P3].") as model:
        report = await follow(parent, kind, model, sections=[2], question="Plainer, please")
    (call,) = model.calls
    assert all(part in call["prompt"] for part in ("Plainer, please", "ripened [P2].", FACTS[2]))
    assert (report.writer.kind, report.writer.prompt_profile) == (Writer.KIND_FAST, "generic")
    assert [a == b for a, b in zip(report.sections, parent.sections, strict=True)] == [1, 1, 0, 1]
    summary, body = report.sections[2].blocks
    assert (summary.kind, body.sentences[0].documents) == (Block.KIND_SUMMARY, ["documents/d2"])


async def test_what_cannot_be_done_is_a_clear_error(parent):
    with pytest.raises(FailedPrecondition, match="rewriting needs a model"):
        await follow(parent, Revision.KIND_REWRITE, sections=[0])
    with pytest.raises(InvalidArgument, match="no such section"):
        await follow(parent, Revision.KIND_DROP_SECTION, sections=[9])
    with pytest.raises(InvalidArgument, match="no such paper"):
        await follow(parent, Revision.KIND_DROP_PAPER, documents=["documents/other"])
