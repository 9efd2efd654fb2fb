"""Chooses the passages to return from a ranking."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from litbrief.retriever.index.base import document_of
from litbrief.retriever.search.hits import Hit

PASSAGES_PER_PAPER = 3
_RELAXED_PER_PAPER = 12
_SPARE = 50  # for those that prove to be deleted, irrelevant or copies


def capped(keys: Iterable[int], cap: int) -> list[int]:
    """The first `cap` of each paper's passages."""
    places: defaultdict[int, Iterator[int]] = defaultdict(count)
    return [key for key in keys if next(places[document_of(key)]) < cap]


def shortlist(keys: list[int], most: int, per_paper: int | None) -> list[int]:
    """Those worth fetching: enough to fill the reply from many papers, or else from a few."""
    broad = capped(keys, per_paper or PASSAGES_PER_PAPER)[: most + _SPARE]
    deep = capped(keys, per_paper or _RELAXED_PER_PAPER)[: most + _SPARE]
    wanted = {*broad, *deep}
    return [key for key in keys if key in wanted]


def choose(pinned: list[Hit], ranked: list[Hit], most: int, per_paper: int | None) -> list[Hit]:
    """Both lists are best first. The cap relaxes to fill the room, unless the caller set it."""
    chosen: dict[int, Hit] = {}
    taken: Counter[int] = Counter()

    def take(hits: Iterable[Hit], cap: int) -> None:
        for hit in hits:
            room = len(chosen) < most and taken[hit.document.id] < cap
            if room and hit.passage.key not in chosen:
                chosen[hit.passage.key] = hit
                taken[hit.document.id] += 1

    ranked = _one_copy_of_each(ranked, pinned)
    take(pinned, 1)
    take(pinned, per_paper or PASSAGES_PER_PAPER)
    caps = range(PASSAGES_PER_PAPER, _RELAXED_PER_PAPER + 1)
    for cap in [per_paper] if per_paper else caps:
        take(ranked, cap)
    return list(chosen.values())


def _one_copy_of_each(hits: list[Hit], pinned: list[Hit]) -> list[Hit]:
    """A paper that is in two of the user's collections is still one source."""
    first = {hit.document.text_key: hit.document for hit in pinned}
    return [
        hit
        for hit in hits
        if (copy := first.setdefault(hit.document.text_key, hit.document)).id == hit.document.id
        or copy.collection_id == hit.document.collection_id
    ]
