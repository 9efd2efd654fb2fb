"""The words that carry a sentence's content."""

import re
from functools import lru_cache
from typing import Final

import tantivy

from litbrief.text import fold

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
