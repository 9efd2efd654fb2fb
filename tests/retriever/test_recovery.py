"""Kills, outages and races."""

import asyncio
import itertools
import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from litbrief.errors import FailedPrecondition, PermissionDenied, Unavailable
from litbrief.retriever.index.embedded import EmbeddedIndex
from litbrief.retriever.ingestion import parsers, pipeline
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.operations_pb2 import Finding
from tests.retriever.support import ADMIN, USER_B, Gate, corpus, eventually, retriever
from tests.support.programs import free_port

ADD = """
import asyncio, json, pathlib, sys
from tests.retriever.support import retriever
async def main():
    async with retriever(json.loads(sys.argv[1])) as library:
        upload = await library.add("a.jsonl", pathlib.Path(sys.argv[2]).read_text())
        assert not upload.HasField("failure"), upload
asyncio.run(main())
"""


def add_in_a_process(settings, path):
    arguments = ["-c", ADD, json.dumps(settings, default=str), path]
    return asyncio.create_subprocess_exec(sys.executable, *arguments, cwd=Path(__file__).parents[2])


async def state_of(library, subject="library"):
    findings = (await library.of(ADMIN).Diagnose()).findings
    return next(finding for finding in findings if finding.subject == subject)


async def test_a_killed_load_resumes_from_its_checkpoint(on_each_store, endpoint, tmp_path):
    (path := tmp_path / "a.jsonl").write_text(corpus(f"Record r{n}." for n in range(1100)))
    gate = Gate(endpoint, "r1050")
    killed = await add_in_a_process(on_each_store | {"lease_seconds": 2}, path)
    await gate.reached()
    killed.kill()
    await killed.wait()
    gate.open()

    async with retriever(on_each_store) as library:
        upload = await library.add("a.jsonl", path.read_text())
        assert (upload.added_count, upload.duplicate_count) == (1100, 0)
        assert (await state_of(library)).message == "1,100 passages stored, and 1,100 indexed"
    assert endpoint.embedded.count("Record r7.") == 1


async def test_two_commands_on_one_home_both_finish(on_sqlite, tmp_path):
    for name, first in (("a", 0), ("b", 100)):
        records = corpus(f"Record r{n}." for n in range(300)).splitlines(keepends=True)
        (tmp_path / name).write_text("".join(records[first : first + 200]))
    commands = [await add_in_a_process(on_sqlite, tmp_path / name) for name in "aba"]
    assert [await command.wait() for command in commands] == [0, 0, 0]
    async with retriever(on_sqlite) as library:
        assert (await state_of(library)).message == "300 passages stored, and 300 indexed"
    assert len(list((on_sqlite["home"] / "index").iterdir())) == 1


async def test_a_busy_endpoint_is_waited_for_and_nothing_is_done_twice(one_library, endpoint):
    calls = itertools.count()
    endpoint.before = lambda texts: 429 if 10 <= next(calls) < 16 else None
    done = await asyncio.gather(*(one_library.add(f"{n}.txt", f"Text t{n}.") for n in range(60)))
    assert {upload.state for upload in done} == {STATE_SUCCEEDED}
    assert sum("Text t" in text for text in endpoint.embedded) == 60
    assert (await state_of(one_library)).message == "60 passages stored, and 60 indexed"


async def test_a_deletion_just_before_the_write_leaves_nothing(library, endpoint):
    gate = Gate(endpoint, "quillwort-7731")
    await library.add("kept.txt", "Ferns grow.")
    upload = await library.send("a.txt", "The quillwort-7731 grows.")
    await gate.reached()
    await library.DeleteUpload(name=upload.name)
    gate.open()
    await library.add("later.txt", "Mosses grow.")
    assert await library.found("quillwort-7731") == []
    assert (await state_of(library)).message == "2 passages stored, and 2 indexed"


async def test_an_index_that_missed_changes_hides_deletions_and_heals(on_each_store, monkeypatch):
    def down(*_):
        raise Unavailable("the index is down")

    async with retriever(on_each_store) as library:
        await library.add("gone.txt", "The quillwort grows.")
        (document,) = await library.documents()
        with monkeypatch.context() as patch:
            patch.setattr(EmbeddedIndex, "write", down)
            await library.DeleteDocument(name=document.name)
            assert (await library.add("new.txt", "The quillwort spreads.")).HasField("failure")
            assert await library.found("quillwort") == []
            assert (await state_of(library)).level == Finding.LEVEL_WARNING

    async with retriever(on_each_store, lease_seconds=0.3) as library:

        async def healed():
            return (await state_of(library)).level == Finding.LEVEL_OK

        await eventually(healed)
        assert await library.found("quillwort") == ["new.txt"]


async def test_one_file_gets_a_turn_among_anothers_many(on_each_store, endpoint, monkeypatch):
    monkeypatch.setattr(pipeline, "_BATCH_PASSAGES", 2)
    gate = Gate(endpoint, "Record")
    async with retriever(on_each_store, ingest_workers=1, ingest_turn_seconds=0) as library:
        bulk = [corpus(f"Record {file} {n}." for n in range(12)) for file in range(3)]
        many = [await library.send("a.jsonl", content) for content in bulk]
        await gate.reached()
        single = await library.of(USER_B).send("b.txt", "A single paper.")
        gate.open()
        await library.of(USER_B).wait(single)
        assert [(await library.wait(upload)).added_count for upload in many] == [12, 12, 12]
    order = endpoint.embedded
    assert order.index("A single paper.") < min(order.index(f"Record {f} 11.") for f in range(3))


async def test_a_parser_that_dies_costs_only_its_record(on_sqlite, monkeypatch):
    sabotage = """
import os, time, litbrief.reading as reading
read = reading.read
def risky(*arguments, **options):
    for paper in read(*arguments, **options):
        text = paper.passages[0].text
        "crash" in text and os.abort()
        "hang" in text and time.sleep(60)
        "swell" in text and bytes(4 << 30)
        yield paper
reading.read = risky
"""
    monkeypatch.setattr(parsers, "_PROGRAM", sabotage + parsers._PROGRAM)
    async with retriever(on_sqlite, parse_seconds=3, parse_memory_mb=1024) as library:
        *singles, bulk = await asyncio.gather(
            *(
                library.add(f"{word}.txt", f"It will {word}.")
                for word in ("hang", "crash", "swell")
            ),
            library.add("a.jsonl", corpus(["Before.", "It will crash.", "After."])),
        )
    reasons = [upload.failure.reason for upload in singles]
    assert reasons == ["PARSER_TIMEOUT", "PARSER_CRASHED", "TOO_LARGE"]
    assert (bulk.added_count, [problem.location for problem in bulk.problems]) == (2, ["record 2"])


async def test_what_a_killed_process_spooled_is_swept_up(on_sqlite):
    (left := on_sqlite["home"] / "spool/left").parent.mkdir(parents=True)
    left.write_text("An unpublished draft.")
    os.utime(left, (0, 0))
    async with retriever(on_sqlite):
        await eventually(lambda: asyncio.to_thread(lambda: not left.exists()))


async def test_a_rebuild_has_no_gap_and_misses_no_change(on_each_store, each_index, endpoint):
    async with retriever(on_each_store | each_index) as library:
        await library.add("a.jsonl", corpus(f"Record r{n}." for n in range(200)))
        await library.add("vole.txt", "Voles dig.")
        doomed = (await library.documents())[-1]
        with pytest.raises(PermissionDenied):
            await library.Reindex()

        work = asyncio.gather(
            library.of(ADMIN).Reindex(),
            library.add("wren.txt", "Wrens sing."),
            library.DeleteDocument(name=doomed.name),
        )
        while not work.done():
            assert await library.found("voles") == ["vole.txt"]
        progress, *_ = await work
        assert progress[-1].indexed_count == progress[-1].total_count >= 200
        assert (await state_of(library)).message == "201 passages stored, and 201 indexed"
    assert endpoint.embedded.count("Voles dig.") == 1


@pytest.mark.parametrize("failure", [Unavailable("all shards failed"), OSError("no such file")])
@pytest.mark.parametrize("call", ["search", "write"])
async def test_a_call_that_a_rebuild_overtakes_may_fail_in_any_way(
    one_library, monkeypatch, call, failure
):
    await one_library.add("vole.txt", "Voles dig.")
    loop, usual = asyncio.get_running_loop(), getattr(EmbeddedIndex, call)

    def overtaken(*arguments):
        monkeypatch.setattr(EmbeddedIndex, call, usual)
        asyncio.run_coroutine_threadsafe(one_library.of(ADMIN).Reindex(), loop).result(60)
        raise failure

    monkeypatch.setattr(EmbeddedIndex, call, overtaken)
    assert not (await one_library.add("wren.txt", "Wrens sing.")).HasField("failure")
    assert await one_library.found("wrens") == ["wren.txt"]


async def test_a_lost_index_or_a_new_embedder_is_refused_until_a_rebuild(on_each_store, endpoint):
    async def refused_until_rebuilt(library, subject, cause):
        with pytest.raises(FailedPrecondition, match=cause):
            await library.found("voles")
        assert "reindex" in (await state_of(library, subject)).remedy
        await library.of(ADMIN).Reindex()
        assert await library.found("voles") == ["vole.txt"]

    async with retriever(on_each_store) as library:
        await library.add("vole.txt", "Voles dig.")
        shutil.rmtree(on_each_store["home"] / "index")
        await refused_until_rebuilt(library, "index", "index is missing")
    endpoint.dimensions = 128
    async with retriever(on_each_store, embedder="another") as library:
        assert (await library.add("b.txt", "Wrens sing.")).failure.reason == "EMBEDDER_CHANGED"
        await refused_until_rebuilt(library, "embedder", "another embedder")


async def test_the_diagnosis_names_what_cannot_be_reached(on_sqlite):
    nowhere = f"http://127.0.0.1:{free_port()}"
    async with retriever(on_sqlite, opensearch_url=nowhere) as library:
        finding = await state_of(library, "index")
    assert finding.level == Finding.LEVEL_ERROR
    assert "LITBRIEF_OPENSEARCH_URL" in finding.remedy
