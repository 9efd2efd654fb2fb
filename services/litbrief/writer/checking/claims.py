"""What the checker is asked, and the answers that need no model."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Final, NamedTuple

from litbrief.text import fold, sentence_spans
from litbrief.v1.check_pb2 import VERDICT_SUPPORTED, Evidence, Judgement
from litbrief.v1.paper_pb2 import Passage

# References left in a text: "[3, 7-9]", "(12)", "(Doe et al., 2020)", "Doe et al. (2020)".
_REFERENCES: Final = re.compile(
    r" ?\[[\d,;–\- ]{0,60}\]| ?\((?:[,;–\- ]|\d{1,3}(?!\d)){0,20}\)"
    r"| ?\((?:e\.g\.,? |see )?[A-Z][^()=<>%]{1,200}(?:,|al\.|\b[A-Z][a-z]+) (?:19|20)\d\d[a-z]?\)"
    r"|(?<=et al\.) \((?:19|20)\d\d[a-z]?\)"
)
_WORD: Final = re.compile(r"\w+(?:\.\d+)?")
_DENIALS: Final = frozenset({"no", "not", "non", "never", "neither", "nor", "without"})
_SPACING: Final = re.compile(r"[\s\"'‘’“”]+")


class Paper:
    """The text that a citation points at."""

    def __init__(self, document: str, sentences: Iterable[Evidence]) -> None:
        self.document = document
        self._sentences = sentences

    @classmethod
    def of(cls, document: str, passages: Iterable[Passage]) -> "Paper":
        return cls(
            document,
            (
                Evidence(
                    document=document,
                    passage=passage.position,
                    page=passage.page,
                    start=start,
                    end=end,
                    text=passage.text[start:end],
                )
                for passage in passages
                for start, end in sentence_spans(passage.text)
            ),
        )

    @cached_property
    def sentences(self) -> list[Evidence]:
        return list(self._sentences)

    @cached_property
    def _squeezed(self) -> tuple[str, list[int]]:
        pieces = [_squeeze(sentence.text) for sentence in self.sentences]
        return "".join(pieces), [0, *accumulate(map(len, pieces))]

    def quoted(self, text: str, *, whole: bool) -> list[Evidence]:
        """The sentences that `text` repeats, if any. Unless `whole`, it may repeat a part."""
        (squeezed, edges), wanted = self._squeezed, _squeeze(text)
        if not _WORD.search(wanted):
            return []
        ends = set(edges)
        starts = (e for e in edges if e + len(wanted) in ends and squeezed.startswith(wanted, e))
        if (start := next(starts, -1)) >= 0:
            return self._between(start, start + len(wanted))
        if whole or (start := squeezed.find(wanted)) < 0:
            return []
        found = self._between(start, start + len(wanted))
        return found if _fair_part(text, " ".join(s.text for s in found)) else []

    def _between(self, start: int, end: int) -> list[Evidence]:
        edges = self._squeezed[1]
        return self.sentences[bisect(edges, start) - 1 : bisect(edges, end - 1)]


class Claim(NamedTuple):
    text: str
    papers: Sequence[Paper]
    # Where in the text each paper is cited. With these, each is judged for its own part too.
    offsets: Sequence[int] = ()
    # Whether a part of a source's sentence may vouch for it, as for a quotation or a table's cell.
    may_be_part: bool = False


def verbatim(claim: Claim) -> Judgement | None:
    """The judgement on a claim that one of its papers states word for word."""
    found = [s for p in claim.papers for s in p.quoted(claim.text, whole=not claim.may_be_part)]
    return Judgement(verdict=VERDICT_SUPPORTED, support=1, evidence=found) if found else None


def plain(text: str) -> str:
    """`text` on one line, with ordinary spaces and without references."""
    return _REFERENCES.sub("", " ".join(text.split()))


def _squeeze(text: str) -> str:
    return _SPACING.sub("", unicodedata.normalize("NFKC", plain(text))).casefold().rstrip(".")


def _fair_part(part: str, whole: str) -> bool:
    """Whether `part` cuts no word in two, and leaves no "not" behind."""
    inner, outer = (f" {' '.join(_WORD.findall(fold(plain(t))))} " for t in (part, whole))
    before, found, _ = outer.partition(inner)
    return bool(found) and _DENIALS.isdisjoint(before.split())
