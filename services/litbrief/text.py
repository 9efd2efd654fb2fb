"""What every service means by clean text, a sentence and the same word."""

import re
import unicodedata
from typing import NamedTuple

import sentencex

# Lone surrogates break protobuf, NUL breaks PostgreSQL, and the other controls drive terminals.
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_ABBREVIATION = re.compile(
    r"\b(?:eqs?|eqn|figs?|refs?|approx|ca|cf|resp|sect|suppl|spp?|subsp|var|vs|viz|e\.g|i\.e)\.$",
    re.IGNORECASE,
)
_ET_AL_GOES_ON = re.compile(r"\bal\.\s+[(\[\d,]")


class Span(NamedTuple):
    start: int
    end: int


def clean(text: str) -> str:
    """`text` without the code points that cannot be stored or safely shown."""
    return _UNSTORABLE.sub("", text)


def fold(text: str) -> str:
    """`text` without case or accents, for comparing names and words."""
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_STROKED)


def sentence_spans(text: str) -> list[Span]:
    """Where the sentences of `text` are, without the white space around them."""
    spans: list[Span] = []
    for found in sentencex.get_sentence_boundaries("en", text):
        start, end = found["start_index"], found["end_index"]
        piece = text[start:end]
        if not piece.strip():
            continue
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        if spans and _runs_on(text, spans[-1].end, start):
            start = spans.pop().start
        spans.append(Span(start, end))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def counted(count: int, noun: str) -> str:
    """As in "1 paper" and "1,200 papers"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _runs_on(text: str, end: int, next_start: int) -> bool:
    """Whether the splitter stopped at an abbreviation that only papers use."""
    return bool(
        _ABBREVIATION.search(text, max(0, end - 8), end)
        or _ET_AL_GOES_ON.fullmatch(text, max(0, end - 3), next_start + 1)
    )
