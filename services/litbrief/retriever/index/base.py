"""What both indexes do. Their calls block, and may come from several threads."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from litbrief.errors import FailedPrecondition
from litbrief.v1.operations_pb2 import Finding

MAX_PASSAGES_PER_DOCUMENT = 1 << 20


def passage_key(document_id: int, position: int) -> int:
    return document_id * MAX_PASSAGES_PER_DOCUMENT + position


def document_of(key: int) -> int:
    return key // MAX_PASSAGES_PER_DOCUMENT


def position_of(key: int) -> int:
    return key % MAX_PASSAGES_PER_DOCUMENT


def in_context(title: str, text: str) -> str:
    """What is searched for a passage: its paper's title often names what it leaves unsaid."""
    return text if text == title or not title else f"{title[:300]}. {text}"


class Generation(NamedTuple):
    """One build of the index."""

    name: str
    embedder: str
    dimensions: int
    live: bool


class Entry(NamedTuple):
    key: int
    terms: Sequence[str]
    labels: Collection[str]
    year: int | None
    vector: bytes


@dataclass(frozen=True)
class Where:
    # A passage needs a label from each of these,
    required: Sequence[Collection[str]]
    # and every label of one of these, if there are any,
    alternatives: Sequence[Collection[str]] = ()
    # and none of these.
    forbidden: Collection[str] = ()
    year_from: int | None = None
    year_to: int | None = None


class Candidates(NamedTuple):
    """The best passages by their words, together with the best by their vectors."""

    keys: list[int]
    # Zero for a passage that is not among the best by its words.
    bm25: np.ndarray
    # As they were written, one in each row.
    vectors: np.ndarray


class IndexMissing(FailedPrecondition):
    def __init__(self) -> None:
        super().__init__(
            "the search index is missing: run `litbrief reindex` to rebuild it from the store",
            reason="INDEX_MISSING",
        )


class Index(Protocol):
    """A call on a generation that was never created, or was dropped, raises IndexMissing."""

    def create(self, generation: Generation) -> None: ...

    def drop(self, generation: Generation) -> None:
        """Does nothing if it is already gone."""

    def write(
        self, generation: Generation, entries: Sequence[Entry], removed: Collection[int]
    ) -> None:
        """Add or replace `entries` and delete the keys `removed`, for all searches from now on."""

    def search(
        self,
        generation: Generation,
        terms: Mapping[str, float],
        vector: np.ndarray,
        where: Where,
        limit: int,
    ) -> Candidates:
        """Up to `limit` passages for the weighted `terms`, and as many for the unit `vector`."""

    def count(self, generation: Generation) -> int: ...

    def diagnose(self, generation: Generation | None) -> list[Finding]: ...
