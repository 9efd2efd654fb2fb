"""The citation keys that a model is given, and what the markers that it writes point at."""

import hashlib
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from litbrief.text import fold
from litbrief.v1.paper_pb2 import Metadata, Source
from litbrief.v1.report_pb2 import Citation

_MEMORY = re.compile(r"(?:LLM|model)[ _]memory\b[\s|\d]*|Model name=.*", re.IGNORECASE)
# An id and a bar, a count of citations, a name and a year between bars, or a bare id.
_LONG_KEY = re.compile(r"\d{5,}[^|]*\||.*\|\s*Citations\b|[^|]*[A-Za-z][^|]*\|\s*\d{4}\s*(\||$)")
_BARE_ID = re.compile(r"\d{9}")
_SHORT_KEY = re.compile(r"P\d{1,3}")
_BETWEEN_KEYS = re.compile(r"[;,]\s*(?=\d{6,}\b|P\d)")


class _Key(NamedTuple):
    id: str
    author: str
    year: str
    document: str


class Keys:
    """Long keys have the shape that AstaBrief was trained on. Short ones cost a seventh of that."""

    def __init__(self, sources: Sequence[Source], *, short: bool = False) -> None:
        self._sources, self._short = sources, short
        self._keys: dict[str, _Key] = {}
        self.of: dict[str, str] = {}
        for number, source in enumerate(sources, 1):
            metadata = source.metadata
            author = _author(metadata)
            key_id = f"P{number}" if short else self._free_id(source.document)
            # As in Ai2's pipeline, an unknown year or count is 0.
            parts = (key_id, author, str(metadata.year), f"Citations: {metadata.citation_count}")
            self._keys[key_id] = _Key(key_id, _surname(author), parts[2], source.document)
            self.of[source.document] = f"[{key_id if short else ' | '.join(parts)}]"

    def cite(self, inside: str) -> list[Citation]:
        """What the text inside a pair of brackets cites. Empty if it is no marker."""
        inside = inside.strip()
        if _MEMORY.fullmatch(inside):
            return [Citation(kind=Citation.KIND_MEMORY)]
        parts = _BETWEEN_KEYS.split(inside)
        return [self._resolve(part) for part in parts] if all(map(self._is_key, parts)) else []

    def mentions(self, name: str) -> bool:
        """Whether a source has this name among its authors, or in its title or passages."""
        return set(re.findall(r"\w+", fold(name))) <= self._words

    @cached_property
    def _words(self) -> set[str]:
        texts = [source.metadata.title for source in self._sources]
        texts += [author.family for s in self._sources for author in s.metadata.authors]
        texts += [passage.text for source in self._sources for passage in source.passages]
        return set(re.findall(r"[^\W\d]+", fold(" ".join(texts))))

    def _is_key(self, part: str) -> bool:
        bare = _SHORT_KEY if self._short else _BARE_ID
        return bool(bare.fullmatch(part) or _LONG_KEY.match(part))

    def _resolve(self, written: str) -> Citation:
        marker = f"[{written}]"
        candidates = self._candidates([part.strip() for part in written.split("|")])
        if len(candidates) != 1:
            return Citation(kind=Citation.KIND_UNKNOWN, original=marker)
        document = candidates[0].document
        original = "" if marker == self.of[document] else marker
        return Citation(kind=Citation.KIND_SOURCE, document=document, original=original)

    def _candidates(self, parts: list[str]) -> list[_Key]:
        found = re.match(r"P?\d+", parts[0])
        key_id, rest = (found[0], parts[1:]) if found else ("", parts)
        author, year = _surname(rest[0]) if rest else "", "".join(rest[1:2])
        namesakes = [key for key in self._keys.values() if key.author == author]
        same_year = [key for key in namesakes if key.year == year]
        if exact := self._keys.get(key_id):
            # One paper's id with another's author and year could mean either.
            return [exact] if exact in namesakes else [exact, *same_year]
        if not key_id:
            return same_year
        # A quite different id is a paper that the model remembers, whatever its author's name.
        return [key for key in namesakes if SequenceMatcher(None, key.id, key_id).ratio() >= 0.75]

    def _free_id(self, seed: str) -> str:
        digest = hashlib.sha256(seed.encode()).digest()
        key_id = str(100_000_000 + int.from_bytes(digest) % 900_000_000)
        return self._free_id(seed + "+") if key_id in self._keys else key_id


def _author(metadata: Metadata) -> str:
    family = metadata.authors[0].family if metadata.authors else ""
    letters = (fold(letter).upper() if letter.isupper() else fold(letter) for letter in family)
    name = " ".join(re.sub(r"[^A-Za-z' -]", "", "".join(letters)).split())[:40].strip(" -'")
    return (name or "Anonymous") + (" et al." if len(metadata.authors) > 1 else "")


def _surname(author: str) -> str:
    return re.sub(r"\bet\.? al\b.*|[^a-z]", "", fold(author))
