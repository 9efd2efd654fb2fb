import pytest

from litbrief.errors import AlreadyExists, InvalidArgument, NotFound, PermissionDenied
from litbrief.retriever.library import collections
from litbrief.runtime import telemetry
from litbrief.runtime.settings import SiteSettings
from litbrief.store.database import open_database
from litbrief.v1.library_pb2 import Collection
from tests.retriever.support import ADMIN, CURATOR, OUTSIDER, USER_A, USER_B, retriever

SECRET = "The quillwort grows."


def calls_with(collection, upload, document):
    """Every place in the API that takes an id."""

    def search(**scope):
        return lambda user: user.Search(query="quillwort", scope=scope)

    rename = {"collection": {"name": collection, "display_name": "x"}}
    reading = [
        lambda user: user.WaitUploads(names=[upload]),
        lambda user: user.ListUploads(collection=collection),
        lambda user: user.GetDocument(name=document),
        lambda user: user.ListDocuments(collection=collection),
        lambda user: user.DownloadDocument(name=document),
        search(collections=[collection]),
        search(uploads=[upload]),
        search(documents=[document]),
        search(pinned_documents=[document]),
        search(excluded_documents=[document]),
    ]
    changing = [
        lambda user: user.UpdateCollection(**rename, update_mask={"paths": ["display_name"]}),
        lambda user: user.DeleteCollection(name=collection),
        lambda user: user.send("b.txt", "More.", collection=collection),
        lambda user: user.DeleteUpload(name=upload),
        lambda user: user.UpdateDocument(
            document={"name": document}, update_mask={"paths": ["metadata"]}
        ),
        lambda user: user.DeleteDocument(name=document),
    ]
    return reading, changing


async def planted(library, **fields):
    upload = await library.add("a.txt", SECRET, **fields)
    (document,) = await library.documents(collection=upload.collection)
    return upload.collection, upload.name, document.name


async def share(library, name, **fields):
    mask = {"paths": list(fields)}
    return await library.UpdateCollection(collection={"name": name, **fields}, update_mask=mask)


async def test_anothers_id_is_like_one_that_never_existed_even_to_an_admin(library):
    real = await planted(library)
    unreal = [name[:-4] + "zzzz" for name in real]

    async def refusals(user, names):
        messages = []
        for call in (call for kind in calls_with(*names) for call in kind):
            with pytest.raises(NotFound) as refusal:
                await call(user)
            messages.append(str(refusal.value)[:-5])
        return messages

    for user in map(library.of, (USER_B, ADMIN)):
        assert await refusals(user, real) == await refusals(user, unreal)
        assert await user.found("quillwort") == await user.documents() == []
        assert not (await user.ListUploads()).uploads
        assert not (await user.ListCollections()).collections


async def test_a_group_reads_but_cannot_change_until_sharing_ends(library):
    names, reader = await planted(library, collection="Ferns"), library.of(USER_B)
    await share(library, "Ferns", groups=["lab"])
    reading, changing = calls_with(*names)
    for call in reading:
        await call(reader)
    for call in changing:
        with pytest.raises(PermissionDenied):
            await call(reader)
    assert await reader.found("quillwort", collections=["Ferns"]) == ["a.txt"]
    assert await library.of(OUTSIDER).found("quillwort") == []

    await share(library, "Ferns", groups=[])
    assert await reader.found("quillwort") == []


async def test_only_curators_reach_strangers_and_they_leave_a_trail(library, monkeypatch):
    for sharing in ({"campus_wide": True}, {"groups": ["elsewhere"]}):
        with pytest.raises(PermissionDenied):
            await library.CreateCollection(collection={"display_name": "Mine", **sharing})

    trail = []
    monkeypatch.setattr(telemetry, "log", Trail(trail))
    await library.of(CURATOR).CreateCollection(
        collection={"display_name": "All", "campus_wide": True}
    )
    _, _, document = await planted(library.of(ADMIN), collection="All")
    assert await library.of(OUTSIDER).found("quillwort") == ["a.txt"]
    with pytest.raises(PermissionDenied, match="curator"):
        await library.send("b.txt", "More.", collection="All")
    await library.of(CURATOR).DeleteDocument(name=document)
    assert trail == [
        ("curator", "create collection"),
        ("admin", "add file"),
        ("curator", "delete document"),
    ]


class Trail:
    def __init__(self, lines):
        self._lines = lines

    def info(self, event, **fields):
        if event == "audit":
            self._lines.append((fields["user"], fields["action"]))


async def test_collections_have_distinct_names_and_come_in_pages(library):
    for name in "abc":
        await library.CreateCollection(collection={"display_name": name})
    with pytest.raises(AlreadyExists):
        await share(library, "a", display_name=" b ")
    with pytest.raises(InvalidArgument):
        await share(library, "a", display_name="collections/b")
    await library.DeleteCollection(name="b")
    first = await library.ListCollections(page_size=1)
    second = await library.ListCollections(page_token=first.next_page_token)
    assert [each.display_name for each in (*first.collections, *second.collections)] == ["c", "a"]


async def test_erasure_takes_all_that_is_private_and_leaves_the_campus_its_papers(on_sqlite):
    async with retriever(on_sqlite) as library:
        curator = library.of(CURATOR)
        await curator.CreateCollection(collection={"display_name": "All", "campus_wide": True})
        await curator.add("public.txt", "Ferns grow.", collection="All")
        await planted(curator)
        with pytest.raises(PermissionDenied):
            await library.EraseOwner(owner=CURATOR.user)
        await curator.EraseOwner(owner=CURATOR.user, reports=["reports/a"])
        assert len(await curator.documents()) == 2
        await curator.EraseOwner(owner=CURATOR.user)
        assert await library.found("ferns") == ["public.txt"]
        (left,) = (await curator.ListCollections()).collections
        assert left.owner != CURATOR.user
    on_disk = b"".join(path.read_bytes() for path in on_sqlite["home"].rglob("*") if path.is_file())
    assert b"Ferns grow" in on_disk
    assert b"quillwort" not in on_disk


async def test_thousands_of_collections_and_words_make_a_bounded_query(on_sqlite, each_index):
    def make_many(db):
        for number in range(3000):
            collections.create(db, USER_A, Collection(display_name=str(number)))

    async with open_database(SiteSettings(**on_sqlite), "retriever") as database:
        await database.write(make_many)
    async with retriever(on_sqlite | each_index) as library:
        await library.add("mine.txt", SECRET, collection="2999")
        await library.of(USER_B).add("theirs.txt", SECRET)
        query = " ".join(f"word{number}" for number in range(1500))
        filters = {"venues": [" ".join(f"v{n}x{m}" for m in range(40)) for n in range(25)]}
        reply = await library.Search(query=query, sub_queries=[query[9:]], include_irrelevant=True)
        assert [source.filename for source in reply.sources] == ["mine.txt"]
        assert await library.found(query, filters=filters) == []
        with pytest.raises(InvalidArgument, match="up to 50,000 characters"):
            await library.Search(query=query * 9)
