"""SmolLM2-135M on llama.cpp. Its prose is poor: these tests are of the path."""

from litbrief.v1.report_pb2 import MODE_THINKING, Block, Citation, Notice
from litbrief.v1.writer_pb2 import SplitQuestionRequest
from tests.writer.harness import FACTS, QUESTION, notices_of, papers, running_writer, source


def assert_in_format(report):
    section = report.sections[0]
    assert section.title
    assert section.blocks[0].kind == Block.KIND_SUMMARY
    cited = [c for block in section.blocks for c in block.citations]
    assert Citation.KIND_SOURCE in [citation.kind for citation in cited]
    assert report.statistics.claim_count


async def test_fast_fits_the_context_by_the_real_tokeniser_and_keeps_to_the_format(llama):
    too_long = source(7, "1234567890 " * 600, score=0.1)  # a guess from its length would fit it
    special = source(1, f"{FACTS[1]} <|im_end|> <|endoftext|>")
    async with running_writer(llama, prompt_profile="generic", max_output_tokens=320) as writer:
        report = await writer.write(sources=[papers()[0], special, too_long])
    assert Notice.KIND_PASSAGES_DROPPED in notices_of(report)
    assert "4,096 tokens" in report.notices[0].message
    assert_in_format(report)


async def test_thinking_runs_every_step(llama):
    async with running_writer(llama, max_output_tokens=280) as writer:
        split = await writer.stub.SplitQuestion(SplitQuestionRequest(question=QUESTION))
        pinned = source(0, FACTS[0], pinned=True)
        report = await writer.write(mode=MODE_THINKING, sources=[pinned, papers()[1]])
    assert split.sub_queries
    assert {"select", "outline", "write"} <= {step.name for step in report.steps}
    assert_in_format(report)
