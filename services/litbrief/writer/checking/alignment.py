"""Finds the sentences of a source that a claim rests on."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from heapq import nlargest
from typing import Final, NamedTuple

import numpy as np

from litbrief.v1.check_pb2 import Evidence
from litbrief.writer.checking.claims import Paper, plain
from litbrief.writer.checking.wording import AIM
from litbrief.writer.checking.words import Content, content

Embed = Callable[[str], np.ndarray]

_CANDIDATES: Final = 6
_WINDOW: Final = 3
_LONGEST: Final = 700
_CLAUSE_BREAK: Final = re.compile(r"[,;:.] | (?:and|but|while|whereas|although|which) ")


class Match(NamedTuple):
    """A sentence of the source, and how near it is to the claim in words and in meaning."""

    evidence: Evidence
    text: str
    coverage: float
    similarity: float


class Alignment(NamedTuple):
    claim: str
    # Best first.
    matches: list[Match]
    # The few matches that cover most of the claim between them, best first.
    window: list[Match]
    # Every sentence of the source.
    source: list[str]
    vocabulary: frozenset[str]

    @property
    def premise(self) -> str:
        """The window as running text."""
        order = sorted(self.window, key=lambda match: _place(match.evidence))
        return " ".join(match.text for match in order)


def align(claim: str, papers: Sequence[Paper], embed: Embed) -> Alignment:
    """Words choose the candidates, and meaning helps to rank them."""
    claim = plain(claim)
    wanted = content(claim)
    found = [
        (sentence, piece)
        for paper in papers
        for sentence in paper.sentences
        for piece in _pieces(plain(sentence.text))
    ]
    distinct = {text: sentence for sentence, text in reversed(found)}
    candidates = nlargest(
        _CANDIDATES, distinct, key=lambda t: _worth(t) * wanted.share_in(content(t).keys)
    )
    matches = [
        Match(distinct[t], t, wanted.share_in(content(t).keys), float(embed(claim) @ embed(t)))
        for t in candidates
    ]
    matches.sort(key=lambda m: -_worth(m.text) * (m.coverage + m.similarity / 2))
    source = [sentence.text for paper in papers for sentence in paper.sentences]
    vocabulary = frozenset[str]().union(*(content(text).keys for text in distinct))
    window = _window(wanted, matches[0].text, distinct)
    known = {match.text: match for match in matches}
    chosen = [
        known.get(t) or Match(distinct[t], t, wanted.share_in(content(t).keys), 0) for t in window
    ]
    return Alignment(claim, matches, chosen, source, vocabulary)


def clauses(text: str) -> list[str]:
    """The stretches of `text` that say enough to be judged apart."""
    return [part for part in _CLAUSE_BREAK.split(text) if len(content(part).stems) >= 3] or [text]


def _window(wanted: Content, first: str, texts: Iterable[str]) -> list[str]:
    """Each next sentence is the one that adds most to those before it."""
    chosen, left = [first], dict(wanted.weights)
    others = [text for text in texts if text != first]
    while others and len(chosen) < _WINDOW:
        for key in left.keys() & content(chosen[-1]).keys:
            left[key] *= 0.3
        chosen.append(
            max(
                others,
                key=lambda t: _worth(t) * sum(w for k, w in left.items() if k in content(t).keys),
            )
        )
        others.remove(chosen[-1])
    return chosen


@lru_cache(maxsize=1024)
def _worth(text: str) -> float:
    """A sentence that sets a question shares a finding's words, and a long one does by chance."""
    return (0.75 if AIM.search(text) else 1) / (1 + len(text) / 1500)


def _pieces(sentence: str) -> list[str]:
    """A table or a list can pass for one sentence, far longer than the models read."""
    return [
        sentence[start : start + _LONGEST]
        for start in range(0, max(1, len(sentence) - 100), _LONGEST - 100)
    ]


def _place(evidence: Evidence) -> tuple[str, int, int]:
    return evidence.document, evidence.passage, evidence.start
