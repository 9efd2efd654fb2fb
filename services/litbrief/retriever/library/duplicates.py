"""Whether a collection already has a paper."""

import hashlib
import re
from pathlib import PurePath

import sqlalchemy as sa

from litbrief.reading import Paper
from litbrief.retriever.library.access import Row
from litbrief.retriever.tables import documents, passages
from litbrief.text import fold, sentences
from litbrief.v1.paper_pb2 import Metadata

_WORD = re.compile(r"[^\W_]+")
# The share of its phrases that a text must have in common with another of the same DOI. Two
# formats of one article differ in their tables, formulae and front matter.
_SAME_FORMAT, _OTHER_FORMAT = 0.98, 0.85
_MOST_LOOKALIKES = 20

_IN_COLLECTION = documents.c.collection_id == sa.bindparam("collection_id")
_LOOKALIKES = sa.union_all(
    *(
        sa.select(
            documents.select().where(_IN_COLLECTION, *same).limit(_MOST_LOOKALIKES).subquery()
        )
        for same in (
            [documents.c.text_key == sa.bindparam("text_key")],
            [documents.c.doi_key == sa.bindparam("doi_key")],
            [
                documents.c.title_key == sa.bindparam("title_key"),
                documents.c.full_text == sa.bindparam("other_kind"),
            ],
        )
    )
)


def metadata_keys(metadata: Metadata) -> dict[str, int | None]:
    title = "".join(_WORD.findall(fold(metadata.title)))
    return {
        "doi_key": _key(metadata.doi.lower()) if metadata.doi else None,
        "title_key": _key(f"{metadata.year} {title}") if title and metadata.year else None,
    }


def text_key(paper: Paper) -> int:
    """A corpus may give one text two ids, and then it means two documents."""
    heading = "" if paper.full_text else paper.metadata.title
    text = " ".join(passage.text for passage in paper.passages)
    return _key(f"{paper.metadata.external_id}\n{heading}\n{text}")


def find(db: sa.Connection, collection_id: int, paper: Paper) -> Row | None:
    """The document that is this paper, or is a record of it, or that this is a record of."""
    keys = metadata_keys(paper.metadata) | {"text_key": text_key(paper)}
    sought = {"collection_id": collection_id, "other_kind": not paper.full_text, **keys}
    for row in db.execute(_LOOKALIKES, sought).all():
        if paper.metadata.doi and row.metadata.doi and row.doi_key != keys["doi_key"]:
            continue
        if row.text_key == keys["text_key"] or row.full_text != paper.full_text:
            return row
        if _says_the_same(db, row, paper):
            return row
    return None


def _says_the_same(db: sa.Connection, row: Row, paper: Paper) -> bool:
    """In doubt, no: keeping a copy does less harm than dropping a version."""
    stored = sa.select(passages.c.text).where(passages.c.document_id == row.id)
    old_text = " ".join(db.scalars(stored.order_by(passages.c.key)))
    new_text = " ".join(passage.text for passage in paper.passages)
    old, new = _phrases(old_text), _phrases(new_text)
    if not paper.full_text:  # a record that adds nothing, be it only a title
        return len(new & (old | _phrases(row.metadata.title))) >= _OTHER_FORMAT * len(new)
    shared = len(old & new) / max(len(old), len(new))
    if PurePath(row.filename.lower()).suffix != PurePath(paper.filename.lower()).suffix:
        return shared >= _OTHER_FORMAT
    # One may have gained a download stamp, but a single corrected figure makes another version.
    fewer, more = sorted((set(sentences(old_text)), set(sentences(new_text))), key=len)
    return shared >= _SAME_FORMAT and fewer <= more


def _phrases(text: str) -> set[int]:
    words = _WORD.findall(fold(text))
    return {hash(tuple(words[at : at + 3])) for at in range(max(len(words) - 2, 1))}


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
