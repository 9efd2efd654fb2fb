import asyncio
import io
import json
import zipfile

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from litbrief.errors import FailedPrecondition, InvalidArgument, NotFound, ResourceExhausted
from litbrief.retriever import tables
from litbrief.runtime.settings import SiteSettings
from litbrief.store.database import open_database
from litbrief.v1.job_pb2 import STATE_FAILED, STATE_SUCCEEDED
from tests.retriever.support import CURATOR, USER_B, corpus, retriever
from tests.support.pdfs import make_pdf

RIVERS = "River levels rose after the dam was removed."


async def count(settings, table):
    async with open_database(SiteSettings(**settings), "retriever") as database:
        return await database.read(
            lambda db: db.scalar(sa.select(sa.func.count()).select_from(table))
        )


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


async def test_the_migrations_make_the_tables(site):
    def differences(db):
        context = MigrationContext.configure(db, opts={"version_table": "retriever_version"})
        return compare_metadata(context, tables.metadata)

    async with open_database(SiteSettings(**site), "retriever") as database:
        assert await database.read(differences) == []


async def test_each_bad_file_has_its_own_reason_and_spoils_nothing(one_library, tmp_path):
    def pdf(text, **options):
        return make_pdf(tmp_path / "made.pdf", [text], **options).read_bytes()

    good = {
        f"{word}.pdf": pdf(f"The {word} was counted twice.") for word in ("vole", "wren", "eel")
    }
    bad = {
        "locked.pdf": (pdf(RIVERS, password="secret"), "password"),
        "cut.pdf": (pdf(RIVERS)[:600], "damaged"),
        "empty.pdf": (b"", "empty"),
        "empty.txt": (b"", "empty"),
        "a.pdf:Zone.Identifier": (b"[ZoneTransfer]", "not supported"),
    }
    sent = good | {name: content for name, (content, _) in bad.items()}
    await asyncio.gather(*(one_library.add(name, content) for name, content in sent.items()))
    listed = {upload.filename: upload for upload in (await one_library.ListUploads()).uploads}
    assert {name for name in listed if listed[name].state == STATE_SUCCEEDED} == good.keys()
    for name, (_, cause) in bad.items():
        assert listed[name].state == STATE_FAILED
        assert cause in listed[name].failure.message
    assert await one_library.found("wren") == ["wren.pdf"]


async def test_a_name_is_only_a_label_and_the_original_comes_back_whole(library):
    names = ["研" * 100 + ".txt", "Études (v2) 50% #1.TXT", "../notes.txt"]
    sent = {
        name: f"Text number {n}.".encode() + b" " * 1_200_000 * n for n, name in enumerate(names)
    }
    for name, content in sent.items():
        await library.add(name, content)
    documents = await library.documents()
    assert len(documents) == 3
    for document in documents:
        pieces = await library.DownloadDocument(name=document.name)
        assert b"".join(piece.content for piece in pieces) == sent[pieces[0].filename]


async def test_the_same_bytes_at_once_are_one_document_and_others_learn_nothing(library, endpoint):
    both = await asyncio.gather(library.add("a.txt", RIVERS), library.add("b.txt", RIVERS))
    assert sorted(upload.duplicate for upload in both) == [False, True]
    assert len(await library.documents()) == 1

    theirs = await library.of(USER_B).add("c.txt", RIVERS)
    assert (theirs.duplicate, theirs.added_count, theirs.duplicate_count) == (False, 1, 0)
    assert theirs.name != both[0].name


async def test_adding_again_needs_no_model_and_is_answered_at_once(on_sqlite, endpoint):
    async with retriever(on_sqlite) as library:
        await library.add("a.txt", RIVERS)
    endpoint.embedded.clear()
    async with retriever(on_sqlite) as library:
        again = await library.send("a.txt", RIVERS)
    assert (again.state, again.duplicate, endpoint.embedded) == (STATE_SUCCEEDED, True, [])


async def test_a_file_can_be_added_again_after_a_failure_or_a_deletion(library, endpoint):
    endpoint.before = lambda texts: 401
    assert "401" in (await library.add("a.jsonl", corpus(["Voles.", "Wrens."]))).failure.message
    endpoint.before = lambda texts: None
    assert (await library.add("a.jsonl", corpus(["Voles.", "Wrens."]))).added_count == 2

    await library.DeleteDocument(name=(await library.documents())[0].name)
    again = await library.add("a.jsonl", corpus(["Voles.", "Wrens."]))
    assert (again.duplicate, again.added_count, again.duplicate_count) == (False, 1, 1)


async def test_the_senders_metadata_wins_even_when_it_comes_later(one_library):
    text = f"# Dams\n\n{RIVERS}"
    await one_library.add("a.md", text, metadata={"year": 2020})
    await one_library.add(
        "a.md", text, metadata={"title": "Weirs", "doi": "https://doi.org/10.1000/x"}
    )
    (document,) = await one_library.documents()
    metadata = document.metadata
    assert (metadata.title, metadata.year, metadata.doi) == ("Weirs", 2020, "10.1000/x")
    assert await one_library.found("weirs") == ["a.md"]


async def test_shards_take_each_record_once_and_a_bulk_files_bytes_go(library, on_each_store):
    content = corpus(f"Record number {n}." for n in range(30))
    shards = [{"shard": shard, "shard_count": 3} for shard in range(3)]
    done = await asyncio.gather(*(library.add("a.jsonl", content, selection=s) for s in shards))
    assert all(upload.added_count and not upload.duplicate_count for upload in done)
    documents = await library.documents()
    assert sorted(int(each.metadata.external_id) for each in documents) == list(range(30))
    assert await count(on_each_store, tables.chunks) == 0
    with pytest.raises(FailedPrecondition, match="no file of its own"):
        await library.DownloadDocument(name=documents[0].name)


@pytest.mark.parametrize(
    "selection", [{"shard": 3, "shard_count": 3}, {"shard": 1}, {"year_from": 9, "year_to": 1}]
)
async def test_an_impossible_selection_is_refused(one_library, selection):
    with pytest.raises(InvalidArgument):
        await one_library.send("a.jsonl", corpus(["Voles."]), selection=selection)


async def test_a_subjects_slice_of_a_dump_is_loaded(one_library):
    def record(number, categories, year):
        created = f"Mon, 2 Apr {year} 19:18:42 GMT"
        fields = {"id": f"{year % 100}04.0000{number}", "title": f"Paper {number}"}
        fields |= {"abstract": f"Text {number}.", "categories": categories, "authors": ""}
        return json.dumps(fields | {"versions": [{"version": "v1", "created": created}]})

    dump = "\n".join(
        [record(1, "cs.CL", 2021), record(2, "cs.CL", 2012), record(3, "hep-ph", 2021)]
    )
    await one_library.add("arxiv.json", dump, selection={"subjects": ["cs"], "year_from": 2020})
    assert [each.metadata.title for each in await one_library.documents()] == ["Paper 1"]


async def test_an_archive_keeps_its_members_and_lists_its_problems(library, on_each_store):
    upload = await library.add("a.zip", zipped({"x/a.txt": RIVERS, "b.pdf": "not a PDF"}))
    assert (upload.added_count, [each.location for each in upload.problems]) == (1, ["b.pdf"])
    (document,) = await library.documents()
    assert (await library.DownloadDocument(name=document.name))[0].content == RIVERS.encode()

    await library.DeleteUpload(name=upload.name)
    with pytest.raises(NotFound):
        await library.GetDocument(name=document.name)
    for table in (tables.chunks, tables.passages, tables.changes):
        assert await count(on_each_store, table) == 0


async def test_limits_on_size_and_storage_hold_until_room_is_made(on_each_store):
    def padded(text):
        return text + " " * 800_000

    async with retriever(on_each_store, max_file_mb=1, storage_quota_mb=2) as library:
        with pytest.raises(InvalidArgument, match="over 1 MiB"):
            await library.send("big.txt", "x" * 1_100_000)
        sent = [library.add(f"{n}.txt", padded(f"Text {n}.")) for n in range(3)]
        outcomes = await asyncio.gather(*sent, return_exceptions=True)
        (refused,) = [n for n in range(3) if isinstance(outcomes[n], ResourceExhausted)]
        assert (await library.add("again.txt", padded(f"Text {(refused + 1) % 3}."))).duplicate
        await library.DeleteDocument(name=(await library.documents())[0].name)
        assert (await library.add("now.txt", padded(f"Text {refused}."))).added_count == 1

        bomb = zipped({f"{n}.txt": padded(f"Member {n}.") for n in range(3)})
        assert (await library.add("a.zip", bomb)).failure.reason == "STORAGE_QUOTA"
        assert (await library.of(CURATOR).add("a.zip", bomb)).added_count == 3


def prose(dose):
    return " ".join(f"Vole v{n} ate {dose if n == 40 else n} grams of s{n}." for n in range(80))


async def test_a_doi_makes_a_duplicate_only_of_the_same_text(library):
    same_doi = {"metadata": {"doi": "10.1000/a"}}
    await library.add("paper.txt", prose(1), **same_doi)
    for name, text, fields, is_duplicate in [
        ("resaved.txt", prose(1) + "\r\n", same_doi, True),
        ("stamped.txt", prose(1) + " Downloaded today.", {"metadata": {"doi": "10.1000/A"}}, True),
        ("preprint.txt", prose(2), same_doi, False),
    ]:
        upload = await library.add(name, text, **fields)
        assert (upload.duplicate_count, upload.added_count) == (is_duplicate, not is_duplicate)
        assert len(await library.found(prose(1), uploads=[upload.name])) == 1


async def test_a_corpus_may_give_one_text_two_ids(one_library):
    assert (await one_library.add("a.jsonl", corpus([RIVERS, RIVERS]))).added_count == 2
    assert len(await one_library.found(RIVERS)) == 2


@pytest.mark.parametrize("record_first", [True, False])
@pytest.mark.parametrize("known", [{"doi": "10.1000/a"}, {"title": "DAMS", "year": 2020}])
async def test_a_full_text_and_its_record_are_one_paper(library, record_first, known):
    record = "@article{a, title={Dams}, year={2020}, doi={10.1000/a}, journal={Weirs}}"
    sent = [("a.txt", RIVERS, {"metadata": known}), ("a.bib", record, {})]
    uploads = [await library.add(n, c, **f) for n, c, f in sent[:: -1 if record_first else 1]]
    (document,) = await library.documents()
    assert (document.filename, document.metadata.venue) == ("a.txt", "Weirs")
    for upload in uploads:
        found = await library.found(RIVERS, uploads=[upload.name], filters={"venues": ["weirs"]})
        assert found == ["a.txt"]
    assert (await library.send("a.bib", record)).duplicate
