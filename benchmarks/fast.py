"""Fast beside ScholarQA's one-pass pipeline, on one paced server that replays the same text.

Ours goes through a running `litbrief serve`: sign-in, intake, a search of the report's papers,
storing and the last verdict all count. The peer is handed its evidence, and checks nothing.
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
from litbrief.client import AsyncClient
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.library_pb2 import ListDocumentsRequest, UpdateDocumentRequest
from litbrief.v1.paper_pb2 import Scope
from litbrief.v1.report_pb2 import Report
from tests.support.deployment import ADMIN_KEY, Server, campus_at
from tests.support.paced_model import KEY, PacedModel, offered_keys


def measure(data: Path) -> dict:
    return replay.in_isolation(__name__, data)


async def _compare(data: Path) -> dict:
    cases, theirs, ours = replay.cases(data), [], []
    # Some of the real reports are longer than AstaBrief's limit, by this server's count.
    settings = {"admin_key": ADMIN_KEY, "max_output_tokens": 8192}
    with (
        tempfile.TemporaryDirectory() as folder,
        PacedModel(lambda *_: "") as model,
        replay.running_peer(model) as peer,
        Server(None, Path(folder), model_url=model.url, **settings) as server,
    ):
        async with campus_at(server.address) as campus:
            client = await campus.admin()
            for number, case in enumerate(cases):
                scope = await _add(client, case, Path(folder, f"case-{number}"))
                theirs.append(peer.run(case, "fast"))
                ours.append(await _run(client, model, case, scope))
                progress(f"scholarqa {theirs[-1]}\nlitbrief  {ours[-1]}")
    return {
        "reports": len(cases),
        "first_text_ratio": replay.ratio(theirs, ours, "first_text_s"),
        "same_server_ratio": replay.ratio(theirs, ours, "total_s"),
        "scholarqa": replay.medians(theirs),
        "litbrief": replay.medians(ours),
    }


async def _add(client: AsyncClient, case: Case, folder: Path) -> Scope:
    """The papers get their real authors and years, so that our keys are as long as the peer's."""
    papers = _write(case, folder)
    uploads = {added.upload.name for added in await client.add(folder)}
    listed = await client.library.ListDocuments(ListDocumentsRequest(page_size=1000))
    for document in listed.documents:
        if document.upload in uploads:
            document.metadata.CopyFrom(papers[Path(document.filename).name].metadata)
            update = UpdateDocumentRequest(document=document, update_mask={"paths": ["metadata"]})
            await client.library.UpdateDocument(update)
    return Scope(uploads=uploads)


def _write(case: Case, folder: Path) -> dict[str, replay.Paper]:
    folder.mkdir()
    papers = {f"{paper.id}.txt": paper for paper in case.papers}
    for name, paper in papers.items():
        (folder / name).write_text(paper.text)
    return papers


async def _run(client: AsyncClient, model: PacedModel, case: Case, scope: Scope) -> Run:
    def reply(prompt: str, _: dict) -> str:
        offered = offered_keys(prompt)
        by_author = {key.partition("|")[2]: key for key in offered}

        def ours(found) -> str:
            other = offered[case.index_of(found[0]) % len(offered)]
            return by_author.get(found[0].partition("|")[2], other)

        return KEY.sub(ours, case.whole_text())

    model.respond = reply
    started, first_text = time.time(), 0.0
    report = await client.start(Report(question=case.question, scope=scope))
    async for event in client.watch(report.name):
        first_text = first_text or (time.time() if event.text else 0.0)
        assert not event.HasField("notice"), event.notice.message
    assert event.end.state == STATE_SUCCEEDED, event.end
    return Run.of(model, started, first_text)


if __name__ == "__main__":
    print(json.dumps(asyncio.run(_compare(Path(sys.argv[1])))))
