"""The index in the home folder: Tantivy for words and filters, beside a file of vectors.

Any number of processes may share it. They write one at a time, and see each other's commits.
"""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np
import tantivy
from filelock import FileLock
from tantivy import DocAddress, Occur, Query

from litbrief.retriever.index.base import Candidates, Entry, Generation, IndexMissing, Where
from litbrief.retriever.index.vectors import VectorFile
from litbrief.v1.operations_pb2 import Finding

_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_integer_field("key", indexed=True, fast=True)
    .add_integer_field("row", indexed=True, fast=True)
    .add_integer_field("year", fast=True)
    .add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    .add_text_field("labels", tokenizer_name="whitespace", index_option="basic")
    .build()
)
_WRITER_BYTES = 64_000_000
# Up to this many passages in scope, listing them is quicker than scoring every vector.
_FEW = 5_000


class EmbeddedIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened: dict[str, _Files] = {}

    def create(self, generation: Generation) -> None:
        (words := self._folder / generation.name / "words").mkdir(parents=True)
        tantivy.Index(_SCHEMA, str(words))
        words.with_name("vectors").touch()

    def drop(self, generation: Generation) -> None:
        if (folder := self._folder / generation.name).exists():
            with self._lock():
                shutil.rmtree(folder, ignore_errors=True)
        self._opened.pop(generation.name, None)

    def write(
        self, generation: Generation, entries: Sequence[Entry], removed: Collection[int]
    ) -> None:
        with self._lock(), self._open(generation) as files:
            files.write(entries, removed)

    def search(
        self,
        generation: Generation,
        terms: Mapping[str, float],
        vector: np.ndarray,
        where: Where,
        limit: int,
    ) -> Candidates:
        with self._open(generation) as files:
            return files.search(terms, vector, _filter(where), limit)

    def count(self, generation: Generation) -> int:
        with self._open(generation) as files:
            return files.searcher().num_docs

    def diagnose(self, generation: Generation | None) -> list[Finding]:
        message = f"embedded, in {self._folder}"
        return [Finding(subject="index", level=Finding.LEVEL_OK, message=message)]

    def _lock(self) -> FileLock:
        return FileLock(self._folder.with_suffix(".lock"))

    @contextmanager
    def _open(self, generation: Generation) -> Iterator["_Files"]:
        folder = self._folder / generation.name
        try:
            if (files := self._opened.get(generation.name)) is None:
                files = _Files(folder, generation.dimensions)
                # Let go of generations that another process has dropped.
                kept = {n: f for n, f in self._opened.items() if (self._folder / n).exists()}
                self._opened = kept | {generation.name: files}
            yield files
        except (OSError, ValueError):
            if (folder / "words/meta.json").exists() and (folder / "vectors").exists():
                raise
            raise IndexMissing from None


class _Files:
    def __init__(self, folder: Path, dimensions: int) -> None:
        self._words = tantivy.Index.open(str(folder / "words"))
        self._words.config_reader("manual")
        self._commit_file, self._commit = folder / "words/meta.json", b""
        self._vectors = VectorFile(folder / "vectors", dimensions)

    def searcher(self) -> tantivy.Searcher:
        if (commit := self._commit_file.read_bytes()) != self._commit:
            self._words.reload()
            self._commit = commit
        return self._words.searcher()

    def write(self, entries: Sequence[Entry], removed: Collection[int]) -> None:
        searcher, keys = self.searcher(), [*removed, *(entry.key for entry in entries)]
        outdated = Query.term_set_query(_SCHEMA, "key", keys)
        old_rows = _values(searcher, "row", _matches(searcher, outdated, len(keys)))
        # Vectors go first: a row that nothing points at does no harm.
        first_row = self._vectors.append([entry.vector for entry in entries])
        writer = self._words.writer(_WRITER_BYTES, 1)
        try:
            if old_rows:
                writer.delete_documents_by_query(outdated)
            for row, entry in enumerate(entries, first_row):
                writer.add_document(_document(entry, row))
            writer.commit()
        finally:
            writer.wait_merging_threads()
        self._vectors.erase(old_rows)

    def search(
        self, terms: Mapping[str, float], vector: np.ndarray, allowed: Query, limit: int
    ) -> Candidates:
        searcher = self.searcher()
        words = [
            (Occur.Should, Query.boost_query(Query.term_query(_SCHEMA, "terms", term, "freq"), by))
            for term, by in terms.items()
        ]
        by_words = Query.boolean_query(words).and_must_match(allowed)
        hits = searcher.search(by_words, limit, count=False).hits
        nearest = self._nearest(searcher, vector, allowed, limit)
        addresses = [address for _, address in hits] + nearest
        rows = dict(
            zip(
                _values(searcher, "key", addresses),
                _values(searcher, "row", addresses),
                strict=True,
            )
        )
        bm25 = np.zeros(len(rows), np.float32)
        bm25[: len(hits)] = [score for score, _ in hits]
        return Candidates(list(rows), bm25, self._vectors.read(list(rows.values())))

    def _nearest(
        self, searcher: tantivy.Searcher, vector: np.ndarray, allowed: Query, limit: int
    ) -> list[DocAddress]:
        in_scope: int = searcher.search(allowed, 1).count  # type: ignore[attr-defined]
        if in_scope > _FEW:
            # Take the nearest of all, further and further out, until enough are in scope.
            cosines, reach = self._vectors.cosines(vector), limit
            while reach < in_scope:
                rows = np.argpartition(-cosines, reach)[:reach].tolist()
                near = Query.term_set_query(_SCHEMA, "row", rows).and_must_match(allowed)
                if len(found := _matches(searcher, near, reach)) >= limit:
                    return self._closest(searcher, vector, found, limit)
                reach *= 4
        return self._closest(searcher, vector, _matches(searcher, allowed, in_scope), limit)

    def _closest(
        self, searcher: tantivy.Searcher, vector: np.ndarray, among: list[DocAddress], limit: int
    ) -> list[DocAddress]:
        cosines = self._vectors.cosines(vector, _values(searcher, "row", among))
        return [among[at] for at in np.argsort(-cosines)[:limit]]


def _document(entry: Entry, row: int) -> tantivy.Document:
    document = tantivy.Document()
    document.add_integer("key", entry.key)
    document.add_integer("row", row)
    document.add_text("terms", " ".join(entry.terms))
    document.add_text("labels", " ".join(entry.labels))
    if entry.year is not None:
        document.add_integer("year", entry.year)
    return document


def _filter(where: Where) -> Query:
    def any_of(labels: Collection[str]) -> Query:
        return Query.term_set_query(_SCHEMA, "labels", list(labels))

    def all_of(labels: Collection[str]) -> Query:
        return Query.boolean_query([(Occur.Must, any_of([label])) for label in labels])

    must = [Query.all_query(), *map(any_of, where.required)]
    if where.alternatives:
        must.append(Query.boolean_query([(Occur.Should, all_of(a)) for a in where.alternatives]))
    if (where.year_from, where.year_to) != (None, None):
        integer = tantivy.FieldType.Integer
        must.append(Query.range_query(_SCHEMA, "year", integer, where.year_from, where.year_to))
    clauses = [(Occur.Must, clause) for clause in must]
    clauses.append((Occur.MustNot, any_of(where.forbidden)))
    return Query.const_score_query(Query.boolean_query(clauses), 0)


def _matches(searcher: tantivy.Searcher, query: Query, most: int) -> list[DocAddress]:
    return [address for _, address in searcher.search(query, max(most, 1), count=False).hits]


def _values(searcher: tantivy.Searcher, field: str, addresses: list[DocAddress]) -> list[int]:
    return cast("list[int]", searcher.fast_field_values(field, addresses))
