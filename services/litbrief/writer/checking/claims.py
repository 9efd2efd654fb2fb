"""What the checker is asked, and the answers that need no model."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Final, NamedTuple

from litbrief.text import sentence_spans
from litbrief.v1.check_pb2 import VERDICT_SUPPORTED, Contribution, Evidence, Judgement
from litbrief.v1.paper_pb2 import Passage

# A paper's own references: "[3, 7-9]", "(Doe et al., 2020; Roe, 2021)".
REFERENCES: Final = re.compile(
    r"\[\d{1,3}(?:[,;–-] ?\d{1,3}){0,30}\]"
    r"|\((?:e\.g\.,? |see )?[A-Z][^()=<>%]{1,200}[ ,](?:19|20)\d\d[a-z]?\)"
)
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
        """The sentences that `text` repeats, if any.

        Only a `whole` sentence vouches for itself: a part may have lost its "no evidence that".
        """
        if not (wanted := _squeeze(text)):
            return []
        squeezed, edges = self._squeezed
        if whole:
            ends = set(edges)
            starts = (
                e for e in edges if e + len(wanted) in ends and squeezed.startswith(wanted, e)
            )
            start = next(starts, -1)
        else:
            start = squeezed.find(wanted)
        if start < 0:
            return []
        return self.sentences[bisect(edges, start) - 1 : bisect(edges, start + len(wanted) - 1)]


class Claim(NamedTuple):
    text: str
    papers: Sequence[Paper]
    # Where in the text each paper is cited. With these, each is judged for its own part too.
    offsets: Sequence[int] = ()
    # Whether the reader is shown it as the source's own words.
    is_quotation: bool = False


def verbatim(claim: Claim) -> Judgement | None:
    """The judgement on a claim that one of its papers states word for word."""
    found = {p.document: p.quoted(claim.text, whole=not claim.is_quotation) for p in claim.papers}
    if not any(found.values()):
        return None
    return Judgement(
        verdict=VERDICT_SUPPORTED,
        support=1,
        evidence=[sentence for sentences in found.values() for sentence in sentences],
        contributions=[
            Contribution(document=document, verdict=VERDICT_SUPPORTED, support=1)
            for document, sentences in found.items()
            if sentences and len(found) > 1
        ],
    )


def _squeeze(text: str) -> str:
    plain = unicodedata.normalize("NFKC", REFERENCES.sub("", text))
    return _SPACING.sub("", plain).casefold().rstrip(".")
