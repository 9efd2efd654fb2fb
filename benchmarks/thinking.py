"""Thinking beside ScholarQA's multi-step pipeline: one paced server, the same evidence and text.

Each system cites in its own keys, and ours are shorter. `long_keys` has some of the reports again
with our keys padded to the length of theirs. Our times run to the last verdict of the checker.
"""

import asyncio
import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import scholarqa_replay as replay
from benchmarks.library_support import progress
from benchmarks.scholarqa_replay import Case, Run
from litbrief.runtime.telemetry import configure_logging
from litbrief.v1.check_pb2 import CheckClaimsRequest, Claim
from litbrief.v1.check_pb2_grpc import CheckServiceStub
from litbrief.v1.paper_pb2 import Passage, Source
from litbrief.v1.report_pb2 import MODE_THINKING
from litbrief.v1.writer_pb2 import SplitQuestionRequest
from tests.support.paced_model import KEY, PacedModel
from tests.writer.harness import Writer, running_writer, step_of

_TABLE_PAPERS = 8
_COLUMNS = ["Approach", "Task", "Data", "Main result", "Limitation"]


def measure(data: Path) -> dict:
    return replay.in_isolation(__name__, data)


async def _compare(data: Path) -> dict:
    cases, theirs, ours, long_keys = replay.cases(data), [], [], []
    with (
        tempfile.TemporaryDirectory() as home,
        PacedModel(lambda *_: "") as model,
        replay.running_peer(model) as peer,
    ):
        async with running_writer(model, home=home) as writer:
            warming = Claim(text="A server has its checker loaded.", source="It loads at start-up.")
            checker = CheckServiceStub(writer.host.channel("writer").for_stubs)
            await checker.CheckClaims(CheckClaimsRequest(claims=[warming]))
            for number, case in enumerate(cases):
                theirs.append(peer.run(case, "thinking"))
                ours.append(await _run(writer, model, case))
                if number % 3 == 0:
                    long_keys.append(await _run(writer, model, case, long_keys=True))
                progress(f"scholarqa {theirs[-1]}\nlitbrief  {ours[-1]}")
            table = await _table(writer, model, cases[0])
    return {
        "reports": len(cases),
        "total_ratio": replay.ratio(theirs, ours, "total_s"),
        "first_text_ratio": replay.ratio(theirs, ours, "first_text_s"),
        "scholarqa": replay.medians(theirs),
        "litbrief": replay.medians(ours),
        "long_keys": {
            "reports": len(long_keys),
            "total_ratio": replay.ratio(theirs[::3], long_keys, "total_s"),
        },
        "table": table,
    }


async def _run(writer: Writer, model: PacedModel, case: Case, *, long_keys: bool = False) -> Run:
    outline = [
        {"heading": each["title"], "papers": [index + 1 for index in case.papers_in(each)]}
        for each in case.sections
    ]
    model.respond = lambda prompt, body: _reply(case, outline, long_keys, prompt, body)
    started, first_text, sections = time.time(), 0.0, 0
    await writer.stub.SplitQuestion(SplitQuestionRequest(question=case.question))
    async for event in writer.stream(**_request(case)):
        first_text = first_text or (time.time() if event.text else 0.0)
        sections += event.HasField("section")
        assert not event.HasField("notice"), event.notice.message
    assert sections == len(case.sections)
    assert event.statistics.claim_count
    return Run.of(model, started, first_text)


async def _table(writer: Writer, model: PacedModel, case: Case) -> dict:
    papers = list(range(1, _TABLE_PAPERS + 1))
    outline = [{"heading": case.sections[0]["title"], "papers": papers, "columns": _COLUMNS}]
    model.respond = lambda prompt, body: _reply(case, outline, False, prompt, body)
    report = await writer.write(**_request(case))
    calls = [call for call in model.calls if step_of(call["body"]) == "row"]
    rounds, ends = 0, 0.0
    for call in calls:  # a round is over when a call starts after one of its calls has ended
        if call["start"] >= ends:
            rounds, ends = rounds + 1, call["end"]
        ends = min(ends, call["end"])
    table = report.sections[0].blocks[-1].table
    shape = {"papers": len(table.rows), "columns": len(table.columns)}
    return shape | {"calls": len(calls), "rounds": rounds}


def _request(case: Case) -> dict:
    sources = [
        Source(
            document=f"documents/{paper.id}",
            metadata=paper.metadata,
            passages=[Passage(text=paper.text, score=1)],
            score=1,
        )
        for paper in case.papers
    ]
    return {"question": case.question, "sources": sources, "mode": MODE_THINKING}


def _reply(case: Case, outline: list[dict], long_keys: bool, prompt: str, body: dict) -> str:
    def key(found) -> str:
        number, rest = f"P{case.index_of(found[0]) + 1}", found[0][1:-1].partition(" ")
        return f"[{number} {rest[2]} {rest[0][len(number) + 1 :]}]" if long_keys else f"[{number}]"

    paper = max(case.papers, key=lambda paper: f"Paper: {paper.title}\n" in prompt)
    match step_of(body):
        case "split":
            return json.dumps({"queries": case.queries()})
        case "selection":
            return json.dumps({"sentences": list(range(1, len(paper.quotes) + 1))})
        case "outline":
            return json.dumps({"title": replay.TITLE, "sections": outline})
        case "row":
            answer = " ".join(paper.quotes[0].split()[:12])
            return json.dumps({"cells": [{"sentences": [1], "answer": answer}] * len(_COLUMNS)})
    section = max(case.sections, key=lambda each: f'section "{each["title"]}"' in prompt)
    return KEY.sub(key, section["text"])


if __name__ == "__main__":
    configure_logging(None)
    print(json.dumps(asyncio.run(_compare(Path(sys.argv[1])))))
