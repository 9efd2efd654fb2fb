import asyncio
import subprocess
import sys

import pytest

from litbrief.errors import Unavailable
from litbrief.reports.fold import fold
from litbrief.reports.statistics import statistics
from litbrief.v1.check_pb2 import VERDICT_SUPPORTED, VERDICT_UNCERTAIN, Evidence, Judgement
from litbrief.v1.event_pb2 import Event
from litbrief.v1.report_pb2 import Block, Notice, Report, Section
from litbrief.writer.checking.stream import annotate
from tests.checking.support import (
    BEES,
    SOURCES,
    block,
    checked,
    flowing,
    judgements,
    name,
    opening,
    verdicts,
)

PARAPHRASE = "Hives close to clover made more honey than those close to wheat{bees}. "
QUOTE = "Hives near clover fields produced 30% more honey than hives near wheat."


async def test_each_kind_of_sentence_gets_its_verdict(checker):
    report = await checked(
        checker,
        "Several approaches have been proposed. " + PARAPHRASE + "Comets carry amino acids{bees}.",
        "Wasps build paper nests{?}{bees}. Ants farm aphids{memory}. Moths migrate at night.",
    )
    assert verdicts(report) == [
        *("not_a_claim", "supported", "unsupported"),
        *("unknown_source", "model_memory", "uncited"),
    ]
    best = judgements(report)[1].evidence[0]
    assert (best.document, best.page, best.passage) == ("bees", 3, 7)
    assert BEES[best.start : best.end] == best.text == QUOTE
    assert (report.statistics.claim_count, report.statistics.supported_share) == (5, 0.2)


async def test_a_summary_answers_to_what_its_section_cites(checker):
    summary = block(
        "Hives near clover yield more honey. Comets carry amino acids.", Block.KIND_SUMMARY
    )
    assert verdicts(await checked(checker, summary, PARAPHRASE))[:2] == ["supported", "unsupported"]
    assert verdicts(await checked(checker, summary, "Ants farm{memory}.")) == ["model_memory"] * 3


async def test_without_the_model_quotations_are_still_checked_and_the_report_says_why(modelless):
    report = await checked(modelless, QUOTE + "{bees}", PARAPHRASE, PARAPHRASE)
    assert verdicts(report) == ["supported", "unchecked", "unchecked"]
    [notice] = report.notices
    assert notice.kind == Notice.KIND_UNCHECKED
    assert "has no" in notice.message
    assert not report.statistics.HasField("supported_share")


async def test_part_of_a_sentence_does_not_vouch_for_itself(modelless):
    assert verdicts(await checked(modelless, "Smoke harms the queen{bees}.")) == ["unchecked"]


async def test_an_invented_quotation_is_not_taken_on_trust(checker):
    quote = block("Comets carry amino acids.{bees}", Block.KIND_QUOTE)
    assert verdicts(await checked(checker, quote)) == ["unsupported"]


def test_quotations_load_no_model():
    program = f"""
import asyncio, sys
from litbrief.writer.checking import Checker, CheckerSettings
from tests.checking.support import checked, verdicts
report = asyncio.run(checked(Checker(CheckerSettings()), {QUOTE + "{bees}"!r}))
print(verdicts(report), sorted({{"onnxruntime", "numpy"}} & sys.modules.keys()))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True) == "['supported'] []\n"
    )


async def test_kept_sentences_are_counted_and_left_alone(modelless):
    kept = block(PARAPHRASE)
    kept.sentences.add(end=10, judgement=Judgement(verdict=VERDICT_UNCERTAIN))
    events = [opening()[0], Event(section=Section(blocks=[kept, block(QUOTE + "{bees}")]))]
    report = fold(Report(), [event async for event in modelless.annotate(flowing(events))])
    assert verdicts(report) == ["uncertain", "supported"]
    assert report.statistics.supported_share == 0.5


async def test_a_table_arrives_with_its_cells_judged(checker):
    table = Block(kind=Block.KIND_TABLE)
    row = table.table.rows.add(document="bees")
    evidence = [Evidence(document="bees", page=3, text=QUOTE)]
    for text in ["30% more honey", "More honey near clover", "Amino acids in comets"]:
        row.cells.add(text=text, judgement=Judgement(evidence=evidence))
    row.cells.add()
    cells = (await checked(checker, table)).sections[0].blocks[0].table.rows[0].cells
    assert [name(c.judgement) for c in cells] == [
        "supported",
        "supported",
        "unsupported",
        "unspecified",
    ]
    assert all(list(cell.judgement.evidence) == evidence for cell in cells[:3])


async def test_text_does_not_wait_for_a_verdict():
    release = asyncio.Event()

    async def held(claim):
        await release.wait()
        return Judgement(verdict=VERDICT_SUPPORTED)

    written = [*opening(), Event(block=block(PARAPHRASE * 2)), Event(text="And so on")]
    stream = annotate(flowing(written), held)
    assert [await anext(stream) for _ in written] == written
    release.set()
    assert [e.WhichOneof("change") async for e in stream] == ["sentence"] * 3 + ["statistics"]


async def test_a_verdict_does_not_wait_for_the_end_of_its_paragraph(checker):
    async def stalling():
        for event in [
            *opening(),
            Event(block=block(PARAPHRASE + "The next sentence has now begun")),
        ]:
            yield event
        await asyncio.Event().wait()

    stream = checker.annotate(stalling())
    assert [await anext(stream) for _ in range(4)][-1].sentence.sentence.documents == ["bees"]
    await stream.aclose()


async def test_reports_take_turns(checker):
    finished = []

    async def write(sentences):
        await checked(checker, PARAPHRASE * sentences)
        finished.append(sentences)

    await asyncio.gather(write(12), write(2))
    assert finished == [2, 12]


async def test_what_was_written_before_a_failure_is_judged(checker):
    async def failing():
        for event in [*opening(), Event(block=block(PARAPHRASE))]:
            yield event
        raise Unavailable("the model went away")

    report = Report()
    with pytest.raises(Unavailable, match="went away"):  # noqa: PT012
        async for event in checker.annotate(failing()):
            fold(report, [event])
    assert verdicts(report) == ["supported"]


async def test_cancelling_closes_the_source_and_drops_the_queue():
    asked, closed, busy = [], [], asyncio.Event()

    async def endless():
        try:
            for event in [*opening(), Event(block=block(PARAPHRASE * 5))]:
                yield event
            await asyncio.Event().wait()
        finally:
            closed.append(True)

    async def stuck(claim):
        asked.append(claim)
        busy.set()
        await asyncio.Event().wait()

    async def read():
        async for _ in annotate(endless(), stuck):
            pass

    before = asyncio.all_tasks()
    reading = asyncio.create_task(read())
    await busy.wait()
    reading.cancel()
    await asyncio.wait([reading])
    assert (closed, len(asked)) == ([True], 1)
    assert asyncio.all_tasks() <= before


def test_statistics_of_a_report_that_was_never_checked():
    blocks = [block("Honey", Block.KIND_HEADING), block("Bees hum. They sting{bees}. Why?")]
    figures = statistics(Report(sources=SOURCES, sections=[Section(blocks=blocks)]))
    assert figures.citation_density == pytest.approx(1 / 3)
    assert figures.citation_diversity == 0.5
    assert figures.citation_relevance == pytest.approx(0.8)
    assert figures.output_input_ratio == pytest.approx(6 / 41)
    assert figures.claim_count == 2
    assert not figures.HasField("supported_share")


def test_an_empty_report_has_no_shares():
    assert statistics(Report()).ListFields() == []


@pytest.mark.parametrize("part", ["smoke harms the queen", "0% more honey"])
async def test_a_quotation_that_is_cut_unfairly_goes_to_the_model(modelless, part):
    assert verdicts(await checked(modelless, block(part + "{bees}", Block.KIND_QUOTE))) == [
        "unchecked"
    ]
