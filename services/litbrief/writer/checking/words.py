"""The words that carry a sentence's content."""

import math
import re
from collections.abc import Set
from functools import cache, lru_cache
from pathlib import Path
from typing import Final, NamedTuple

import tantivy

from litbrief.text import fold

# Stems, commonest first. scripts/fit_checker.py writes it.
COMMON: Final = Path(__file__).with_name("common.txt")
WORD: Final = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*")

_STEMMER: Final = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)
# Grammar, and the words with which a report introduces a finding.
_EMPTY: Final = frozenset(
    """
    a about above across additionally after al all also although am among an and another any are
    around as at be because been before being between both but by can cannot could demonstrate
    demonstrated demonstrates demonstrating did do does during e each eg either especially et etc
    even example finally for found from further furthermore g had has have having he hence her here
    his how however i ie if importantly in include includes including indeed instance interestingly
    into is it its itself like may meanwhile might moreover much must neither no nor not notably of
    on one only onto or other others our out over particularly per previous previously rather
    recent recently report reported reports research researchers respectively s several shall she
    should show showed showing shown shows similarly since so some specifically still studies study
    such t than that the their them then there thereby therefore these they this those though
    through thus to too under up upon us various very via was we well were what when where whereas
    whether which while who whom whose why will with within without would yet you your
    """.split()  # noqa: SIM905 - a list would take a line for each word
)


@lru_cache(maxsize=1 << 15)
def stem(word: str) -> str:
    return "".join(_STEMMER.analyze(word))


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def stems(text: str) -> list[str]:
    """The stems of the content words, in order."""
    return [stem(word) for word in words(text) if word not in _EMPTY]


class Content(NamedTuple):
    """What a text is about. Stems that begin alike, as "diagnosi" and "diagnost", share a key."""

    stems: list[str]
    # Rare words weigh more.
    weights: dict[str, float]

    @property
    def keys(self) -> Set[str]:
        return self.weights.keys()

    def share_in(self, keys: Set[str]) -> float:
        """How much of this text is among `keys`, from 0 to 1."""
        found = sum(weight for key, weight in self.weights.items() if key in keys)
        return found / sum(self.weights.values()) if found else 0


@lru_cache(maxsize=4096)
def content(text: str) -> Content:
    found, ranks = stems(text), _ranks()
    return Content(found, {s[:6]: math.log(12 + ranks.get(s, len(ranks)) / 2) for s in found})


@cache
def _ranks() -> dict[str, int]:
    return {common: rank for rank, common in enumerate(COMMON.read_text("utf-8").split())}
