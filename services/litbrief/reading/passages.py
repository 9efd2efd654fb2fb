"""Cuts paragraphs into passages of whole sentences."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from litbrief.reading.paper import Paragraph
from litbrief.text import clean, sentence_spans
from litbrief.v1.paper_pb2 import Passage

_LIGATURES = re.compile("[\ufb00-\ufb06]")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060]")
_SECTION_CHARS = 200
_SPLITTER_WINDOW = 20_000
_STOP = re.compile(r"[.!?][\"'”’)\]]*$")
_UNSPACED_STOPS = ("。", "！", "？", "．")


class _Sentence(NamedTuple):
    text: str
    section: str
    page: int


def tidy(text: str) -> str:
    """`text` on one line, storable, with ligatures spelt out and accents composed."""
    text = clean(" ".join(text.split()))
    if not text.isascii():
        text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def cut(paragraphs: Iterable[Paragraph], size: int) -> list[Passage]:
    """Passages of about `size` characters, never over 1.5 times that, in one page and section."""
    passages: list[Passage] = []
    sentences = (sentence for each in paragraphs for sentence in _sentences(each, size * 3 // 2))
    for (section, page), run in groupby(sentences, lambda each: (each.section, each.page)):
        for text in _pack(list(run), size):
            passages.append(Passage(text=text, page=page, section=section, position=len(passages)))
    return passages


def _sentences(paragraph: Paragraph, longest: int) -> Iterator[_Sentence]:
    section = tidy(paragraph.section)[:_SECTION_CHARS]
    turn = 0
    for start, end in _spans(paragraph.text):
        while turn + 1 < len(paragraph.pages) and paragraph.pages[turn + 1][0] <= start:
            turn += 1
        for piece in _bounded(tidy(paragraph.text[start:end]), longest):
            yield _Sentence(piece, section, paragraph.pages[turn][1])


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """The sentences, found a window at a time so that one endless paragraph takes linear time."""
    offset = 0
    while offset < len(text):
        window = text[offset : offset + _SPLITTER_WINDOW]
        # The splitter cannot take surrogates; a space keeps the offsets.
        spans = sentence_spans(re.sub("[\ud800-\udfff\n]", " ", window))
        unfinished = len(spans) > 1 and offset + len(window) < len(text)
        step = spans.pop().start if unfinished else len(window)
        yield from ((offset + start, offset + end) for start, end in spans)
        offset += step


def _bounded(sentence: str, longest: int) -> Iterator[str]:
    while len(sentence) > longest:
        end = sentence.rfind(" ", longest // 2, longest) + 1 or longest
        yield sentence[:end].rstrip()
        sentence = sentence[end:]
    if sentence:
        yield sentence


def _gap(before: str) -> str:
    """A blank line follows a list's item or any other fragment, so that it joins no sentence."""
    if not before or before.endswith(_UNSPACED_STOPS):
        return ""
    return " " if _STOP.search(before, len(before) - 4) else "\n\n"


def _pack(sentences: list[_Sentence], size: int) -> Iterator[str]:
    """Passages of even length, so that no stray sentence is left to stand alone."""
    left = sum(len(sentence.text) + 1 for sentence in sentences)
    text = ""
    for sentence in sentences:
        target = left / max(1, -(-(left - size // 4) // size))
        grown = len(text) + len(_gap(text)) + len(sentence.text)
        if text and (grown > size * 3 // 2 or grown - target > target - len(text)):
            yield text
            left, text = left - len(text) - 1, ""
        text += _gap(text) + sentence.text
    if text:
        yield text
