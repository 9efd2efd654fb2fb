import re
from collections import Counter

import pytest

from litbrief.errors import FailedPrecondition, Unavailable
from litbrief.v1.check_pb2 import VERDICT_SUPPORTED, VERDICT_UNSUPPORTED, Judgement
from litbrief.v1.operations_pb2 import DiagnoseRequest
from litbrief.v1.operations_pb2_grpc import DiagnosticsServiceStub
from litbrief.v1.report_pb2 import MODE_THINKING, Block, Notice, Writer
from litbrief.v1.writer_pb2 import DescribeBackendsRequest, SplitQuestionRequest
from litbrief.writer.checking import Checker
from tests.writer.engines import Hosted, Scripted, Tgi, Vllm, delta
from tests.writer.harness import (
    FACTS,
    QUESTION,
    compact,
    notices_of,
    papers,
    running_writer,
    source,
    step_of,
    text_of,
)

SECTIONS = [{"heading": "Growth", "papers": [1, 2]}, {"heading": "Spores", "papers": [3]}]


def thinker(sections=SECTIONS, **slips):
    """A model that does as it is asked. A slip is `(prompt, reply, try) -> reply`, by step."""
    tries = Counter()

    def respond(prompt, body):
        step = step_of(body)
        tries[prompt] += 1
        quoted = re.findall(r"^(\[P\d+\]).*\n(.*)\.$", prompt, re.MULTILINE)
        first = re.search(r"^1\. (\w+ \w+)", prompt, re.MULTILINE)
        cells = [{"sentences": [1], "answer": first and first[1]}]
        cells += [{"sentences": [1] * ("40%" in prompt), "answer": "40%"}]
        cells += [{"sentences": [99], "answer": "made up"}]
        reply = {
            "split": compact({"queries": ["drought and roots", "drought and spores"]}),
            "selection": compact({"sentences": [1, 99]}),
            "outline": compact({"title": "Quillworts in drought", "sections": sections}),
            "row": compact({"cells": cells}),
            "section": "TLDR; In short.\n" + " ".join(f"{text} {key}." for key, text in quoted),
        }[step]
        return slips[step](prompt, reply, tries[prompt]) if step in slips else reply

    return respond


async def think(model, **fields):
    with model:
        async with running_writer(model) as writer:
            return await writer.write(mode=MODE_THINKING, **fields)


def calls_of(model, step):
    return [call for call in model.calls if step_of(call["body"]) == step]


def at_once(calls):
    return max(call["start"] for call in calls) < min(call["end"] for call in calls)


@pytest.mark.parametrize("engine", [Vllm, Tgi])
async def test_quotes_are_chosen_by_number_and_sections_follow_the_outline(engine):
    sources = [source(0, FACTS[0] + " This sentence is not chosen."), *papers()[1:]]
    report = await think(model := engine(thinker()), sources=sources)
    assert (report.writer.kind, report.title) == (Writer.KIND_THINKING, "Quillworts in drought")
    assert [(section.title, section.blocks[1].text) for section in report.sections] == [
        ("Growth", f"{FACTS[0]} {FACTS[1]}"),
        ("Spores", FACTS[2]),
    ]
    assert report.statistics.supported_count == 3
    assert [step.name for step in report.steps] == ["select", "outline", "write"]
    assert all("response_format" in call["body"] for call in calls_of(model, "selection"))
    one, other = (call["prompt"] for call in calls_of(model, "section"))
    assert "not chosen" not in one + other
    shared = one.partition("Quotes:")[0]
    assert other.startswith(shared)
    assert shared.endswith("- Growth\n- Spores\n\n")


async def test_sections_are_written_at_once_and_stream_in_reading_order():
    def padded(prompt, reply, _):
        return reply + " Well." * (300 if 'section "Growth"' in prompt else 150)

    report = await think(model := Vllm(thinker(section=padded), speed=5))
    assert at_once(calls_of(model, "section"))
    assert [section.title for section in report.sections] == ["Growth", "Spores"]


async def test_a_later_section_is_judged_once_and_while_it_waits_for_its_turn(monkeypatch):
    judged = []

    async def judge(_, claim):
        judged.append((claim.text, model.active))
        return Judgement(verdict=VERDICT_UNSUPPORTED)

    def section(prompt, *_):
        return "Well, " * 300 + "so [P1]." if 'section "Growth"' in prompt else "Spores sank [P3]."

    monkeypatch.setattr(Checker, "judge", judge)
    report = await think(model := Vllm(thinker(section=section), speed=5))
    assert (judged[0], len(judged)) == (("Spores sank.", 1), 2)
    assert report.sections[1].blocks[0].sentences[0].judgement.verdict == VERDICT_UNSUPPORTED


async def test_a_table_of_eight_papers_is_one_round_and_each_cell_has_its_evidence():
    listing = {
        "heading": "Threats",
        "papers": list(range(1, 9)),
        "columns": ["Cause", "Loss", "Cost"],
    }
    respond = thinker([listing], row=lambda _, reply, __: reply + " \n." * 200)
    report = await think(model := Vllm(respond, speed=5), sources=papers(8))
    assert len(calls_of(model, "row")) == 8
    assert at_once(calls_of(model, "row"))
    block = report.sections[0].blocks[-1]
    assert (block.kind, block.table.columns) == (Block.KIND_TABLE, ["Cause", "Loss"])
    for fact, row in zip(FACTS, block.table.rows, strict=True):
        cause, loss = row.cells
        assert cause.judgement.verdict == VERDICT_SUPPORTED
        assert [(each.text, each.page) for each in cause.judgement.evidence] == [(fact, 1)]
        assert loss.text == ("40%" if "40%" in fact else "")


@pytest.mark.parametrize("opening", ["<think>", ""])
async def test_reasoning_and_fences_cost_no_retry_and_never_reach_the_report(opening):
    def fenced(_, reply, __):
        return f'{opening}Hmm, {{"sentences":[]}}?</think>\nHere:\n```json\n{reply}\n```'

    def reasoned(_, reply, __):
        return f"{opening}Hmm, what to say.</think>\n{reply}"

    model = Vllm(thinker(selection=fenced, outline=fenced, section=reasoned))
    report = await think(model)
    assert len(model.calls) == 3 + 1 + 2
    assert "Hmm" not in text_of(report)
    assert report.statistics.supported_count == 3


async def test_only_the_step_that_slipped_is_tried_again():
    respond = thinker(
        outline=lambda _, reply, attempt: reply if attempt > 1 else reply[:40],
        section=lambda prompt, reply, attempt: reply * (attempt > 1 or '"Growth"' in prompt),
    )
    report = await think(model := Vllm(respond))
    steps = Counter(step_of(call["body"]) for call in model.calls)
    assert steps == {"selection": 3, "outline": 2, "section": 3}
    assert (len(report.sections), notices_of(report)) == (2, [])


async def test_a_section_without_a_summary_is_kept():
    report = await think(Vllm(thinker(section=lambda _, reply, __: reply.partition("\n")[2])))
    assert text_of(report) == " ".join(FACTS[:3])


async def test_one_failed_paper_does_not_fail_the_report():
    def script(exchange):
        return FACTS[1] in exchange.prompt and exchange.reply({"error": "boom"}, 500)

    report = await think(Scripted(script, respond=thinker()))
    assert notices_of(report) == [Notice.KIND_STEP_FAILED]
    assert f"{FACTS[0]} {FACTS[2]}" in text_of(report)


async def test_an_outline_that_never_comes_leaves_one_section():
    report = await think(model := Vllm(thinker(outline=lambda *_: '{"sections": "none"}')))
    assert len(calls_of(model, "outline")) == 3
    assert notices_of(report) == [Notice.KIND_STEP_FAILED]
    assert " ".join(FACTS[:3]) in text_of(report)


async def test_nothing_is_written_from_memory_when_no_quote_is_chosen():
    report = await think(model := Vllm(thinker(selection=lambda *_: '{"sentences":[]}')))
    assert (notices_of(report), list(report.sections)) == ([Notice.KIND_NO_EVIDENCE], [])
    assert not calls_of(model, "section")


async def test_a_server_that_dies_in_a_later_section_cuts_the_report_off():
    def script(exchange):
        if 'section "Spores"' not in exchange.prompt:
            return False
        exchange.start_stream()
        return exchange.send(delta(""))

    with Scripted(script, respond=thinker()) as model:
        async with running_writer(model) as writer:
            with pytest.raises(Unavailable):
                await writer.write(mode=MODE_THINKING)
    assert [section.title for section in writer.report.sections] == ["Growth"]
    assert notices_of(writer.report) == [Notice.KIND_CUT_OFF]


async def test_a_question_is_split_or_else_left_whole():
    for slips, expected in (({}, 2), ({"split": lambda *_: "I cannot."}, 0)):
        with Vllm(thinker(**slips)) as model:
            async with running_writer(model) as writer:
                split = await writer.stub.SplitQuestion(SplitQuestionRequest(question=QUESTION))
        assert len(split.sub_queries) == expected


async def test_with_no_model_thinking_names_its_settings():
    async with running_writer() as writer:
        backends = await writer.stub.DescribeBackends(DescribeBackendsRequest(probe=True))
        assert not backends.thinking.configured
        with pytest.raises(FailedPrecondition, match=r"LITBRIEF_MODEL_URL.*LITBRIEF_THINKING_URL"):
            await writer.write(mode=MODE_THINKING)


async def test_nothing_reaches_an_external_endpoint_without_the_requests_opt_in():
    with Vllm() as fast, Hosted(thinker()) as outside:
        settings = {"thinking_url": outside.url, "thinking_model": "large", "checker_model": "."}
        async with running_writer(fast, **settings) as writer:
            backends = await writer.stub.DescribeBackends(DescribeBackendsRequest(probe=True))
            assert (backends.fast.healthy, backends.thinking.external) == (True, True)
            doctor = DiagnosticsServiceStub(writer.host.channel("writer").for_stubs)
            await doctor.Diagnose(DiagnoseRequest())
            await writer.write()
            with pytest.raises(FailedPrecondition, match="--allow-external"):
                await writer.write(mode=MODE_THINKING)
            with pytest.raises(FailedPrecondition, match="--allow-external"):
                await writer.stub.SplitQuestion(SplitQuestionRequest(question=QUESTION))
            assert not outside.requests

            report = await writer.write(mode=MODE_THINKING, allow_external=True)
            assert (report.writer.external, report.writer.model) == (True, "large")
            assert (len(report.sections), notices_of(report)) == (2, [])
            assert not any("cache_salt" in request.body for request in outside.requests)

            outside.requests.clear()  # an open connection and a known server change nothing
            with pytest.raises(FailedPrecondition):
                await writer.write(mode=MODE_THINKING)
            assert not outside.requests


async def test_an_endpoint_that_is_declared_internal_needs_no_opt_in():
    with Vllm(thinker()) as model:
        async with running_writer(thinking_url=model.url, thinking_internal=True) as writer:
            report = await writer.write(mode=MODE_THINKING)
    assert (len(report.sections), report.writer.external) == (2, False)
