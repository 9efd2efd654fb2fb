"""Picks the running text out of a paper's blocks, and joins it into paragraphs under headings."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from litbrief.reading.paper import OMISSION, Paragraph
from litbrief.reading.pdf.blocks import Block, Style, ends_sentence, same_size
from litbrief.reading.pdf.words import Vocabulary
from litbrief.reading.sections import is_apparatus, is_references, is_usual, unnumbered
from litbrief.reading.superscripts import UP, resolve

_CAPTION = re.compile(
    r"\d{0,3}(?:(?:Supplementary|Extended Data) )?"
    r"(?i:fig(?:ure|ura)?|table|tabela|tabla|scheme|chart|quadro|algorithm|listing|図|表)\.? ?"
    r"[A-Z]?(?:\d+|[IVX]+)(?:\.\d+)?(?:\s*[.:|–—-](?!\d)|\s+[A-Z(]|$)"
    r"|(?:Notes?|Sources?|Fonte|Nota|Abbreviations?) ?:"
)
_NOTICE_OPENING = re.compile(
    r"\W{0,3}(?:©|copyright\b\W*(?:\d|$)|key ?-?words?\b|index terms|palavras.chave|palabras clave"
    r"|(?:received|accepted|published|submitted)(?: online| on)?:? (?:\w+\.? )?\d|citation:"
    r"|correspond(?:ence|ing author)s?(?::| should| to| and)|(?:academic |handling )?editors?:"
    r"|(?:how to )?cite this|como citar|e-?mail\b.{0,12}:|ccs concepts"
    r"|additional key words|authors’ addresses|acm reference|jel\b)",
    re.IGNORECASE,
)
_NOTICE_PHRASES = (
    "creativecommons.org",
    "under a creative commons",
    "terms of the creative commons",
    "all rights reserved",
    "permission to make digital",
    "authors contributed equally",
    "remains neutral with regard",
    "this content downloaded from",
    "for personal use only",
    "is an open access article",
    "is an open-access article",
    "has not been certified by peer review",
    "submit your next manuscript",
)
_ADDRESS = re.compile(r"Universi|Institut|Departa?ment|Laborator|Faculty|College|School of|@")
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-Z])(?:\.\d{1,2})*\.?[\s|]+[A-Z]|[IVX]+\. ")
_NUMBERED_LABEL = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.? [A-Z].{3,150}?[\w)]\.(?= [A-Z])")
_LABEL_END = re.compile(r" ?[:.—–]| (?=[A-Z][\w-]*,? [a-z])")
_NOT_A_HEADING = re.compile(r"^[a-z]|[=∑∩@{|<>+]|://|10\.\d{4}|\w{3}\. [A-Z]\w* [a-z]|[,;]$|\d{4};")
_LINKING_WORDS = frozenset(["a", "an", "and", "the", "of", "in", "to", "is", "that", "with"])
_POINTER = re.compile(r"(?:\b(?:in|see|and|of|to)|\()$")
_BULLET = re.compile(r"^[•◦▪■●‣∙·\uf0a7\uf0b7]\s*")
_CITED_NAME = re.compile(
    r"[a-z],? (?:[A-Z]\.? ?-?){1,3}[,;(&]|\b[A-Z]\. ?(?:[A-Z]\. ?)?[A-Z][a-z]+[,.]"
)
_CITED_PLACE = re.compile(r"\d\)?[:,] ?e?\d+ ?[–−-] ?\d|\bpp\. ?\d|\bdoi[:.]|arXiv", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{3,}")
_SENTENCE_STOP = re.compile(r"[^\W\d_]{2}[)\]”]*[.?!]\W*(?:\s|$)|[\d)\]]\.(?:\s[A-Z]|$)|[。．]")
_HEADING_CHARS = 160
_FRONT_PAGES = 2


@dataclass
class _Flow:
    """Blocks of one size that read on from one another."""

    section: str
    blocks: list[Block] = field(default_factory=list)
    label: str = ""
    """A heading that runs into the first line."""

    @property
    def is_open(self) -> bool:
        return not ends_sentence(self.blocks[-1].lines[-1].text)


@dataclass
class _Section:
    name: str = ""
    heading: Block | None = None
    is_apparatus: bool = False
    runs_in: bool = False
    size: float = 0
    """The size of its text, once some has been met."""


class _Reader:
    def __init__(self, body: Style, vocabulary: Vocabulary) -> None:
        self.flows: list[_Flow] = []
        self._body, self._vocabulary = body, vocabulary
        self._section = self._interrupted = _Section()

    def take(self, block: Block, following: list[Block]) -> None:
        if self._is_caption(block):
            return
        if self._is_heading(block, following):
            self._open(self._vocabulary.join(line.text for line in block.lines), block)
            return
        if label := _run_in_heading(block, self._vocabulary):
            self._open(label, block, runs_in=True)
        if self._section.is_apparatus and self._resumes(block):
            self._section = self._interrupted
        if self._section.is_apparatus:
            self._section.size = self._section.size or block.size
            return
        if not label and (flow := self._reads_on(block)):
            flow.blocks += [] if _is_notice(block) else [block]
        elif self._is_prose(block) and not _is_notice(block):
            self._section.size = self._section.size or block.size
            self.flows.append(_Flow(self._section.name, [block], label))

    def _open(self, heading: str, block: Block, runs_in: bool = False) -> None:
        section = self._section
        opening = section.heading if section.is_apparatus else None
        if opening and not _ends_apparatus(opening, block, heading):
            return
        if not section.is_apparatus or is_references(heading):
            self._interrupted = section
        name = unnumbered(resolve(heading))
        self._section = _Section(name, block, is_apparatus(heading), runs_in)

    def _resumes(self, block: Block) -> bool:
        """Whether the running text goes on, past a sidebar or a band of small print."""
        section, body = self._section, self._body
        if section.heading in (None, block) or not same_size(block.size, body.size):
            return False
        if section.runs_in and not is_references(section.name):
            return not block.text[0].islower()
        if not (section.heading and len(block.lines) > 3 and _is_sentences(block)):
            return False
        if 0 < section.size < 0.93 * body.size and block.page <= section.heading.page + 1:
            return True
        if is_references(section.name):  # It may have been a line in a table of contents.
            return len(block.text) > 400 and block.text.count(".") * 80 < len(block.text)
        return section.heading.page == 1

    def _is_caption(self, block: Block) -> bool:
        if not _CAPTION.match(block.text):
            return False
        before = self.flows[-1].blocks[-1] if self.flows else None
        return not (
            before and same_size(before.size, block.size) and _POINTER.search(before.text[-9:])
        )

    def _is_heading(self, block: Block, following: list[Block]) -> bool:
        text, body = block.text, self._body
        if len(block.lines) > 3 or len(text) > _HEADING_CHARS:
            return False
        if is_usual(text):
            return block.size > 0.75 * body.size or is_references(text)
        if not self._stands_out(block):
            return False
        for below in following:  # A heading stands over prose, or over another heading that does.
            if below.page == block.page and not -2 < below.top - block.bottom < 70:
                return False
            if _is_sentences(below):
                is_small = below.size < 0.96 * body.size and block.size < 1.04 * below.size
                is_table = is_small and not same_size(below.size, self._section.size)
                return not (is_table or below.text[0].islower() or _CAPTION.match(below.text))
        return False

    def _stands_out(self, block: Block) -> bool:
        text, body = block.text, self._body
        if block.size < 0.8 * body.size or _NOT_A_HEADING.search(unnumbered(text) + text[-1]):
            return False
        numbered = bool(_NUMBERED.match(text))
        words = text.split()
        is_clause = words[-1] in _LINKING_WORDS or (
            len(words) > 7 and self.flows and self.flows[-1].is_open
        )
        if is_clause and block.size < 1.04 * body.size and not numbered:
            return False
        return (
            bool(_WORD.search(text))
            and (text[-1] != "." or numbered)
            and (
                block.size > 1.04 * body.size
                or (text.isupper() and len(text) > 5)
                or block.lines[0].font not in (body.font, "")
                or (numbered and not ends_sentence(text))
            )
        )

    def _reads_on(self, block: Block) -> _Flow | None:
        """The paragraph that a column, a page or a figure cut short, if `block` is its rest."""
        for flow in reversed(self.flows[-3:]):
            last = flow.blocks[-1]
            if same_size(last.size, block.size):
                if flow.section != self._section.name or block.page > last.page + 3:
                    return None
                lower = block.text[:1].islower()
                goes_on = lower or (flow.is_open and not _BULLET.match(block.text))
                closes = ends_sentence(block.text) and (lower or len(block.text) < 80)
                return flow if goes_on and (closes or _is_sentences(block)) else None
        return None

    def _is_prose(self, block: Block) -> bool:
        body, section = self._body, self._section
        if same_size(block.size, body.size):
            is_whole = ends_sentence(block.text) or _BULLET.match(block.text) or block.is_alone
            is_brief = is_whole and _WORD.search(block.text) and _is_worded(block)
            return bool(is_brief) or _is_sentences(block)
        if not (_SENTENCE_STOP.search(block.text) and _is_sentences(block)):
            return False
        if section.heading and same_size(block.size, section.size or block.size):
            return True
        # An abstract may be set in any size. Elsewhere, small print is a note or a caption.
        is_abstract = block.page <= _FRONT_PAGES and not self.flows and len(block.text) > 300
        return block.size > (0.8 if is_abstract else 1) * body.size and len(block.lines) > 2


def paragraphs(blocks: list[Block], body: Style, vocabulary: Vocabulary) -> list[Paragraph]:
    reader = _Reader(body, vocabulary)
    blocks = [block for block in blocks if not block.furniture and block.text]
    for index, block in enumerate(blocks):
        reader.take(block, blocks[index + 1 : index + 4])
    # Slides and notes have words but no sentences.
    flows = reader.flows or [_Flow("", [block]) for block in blocks if _WORD.search(block.text)]
    return [_paragraph(flow, vocabulary) for flow in flows]


def _paragraph(flow: _Flow, vocabulary: Vocabulary) -> Paragraph:
    text, pages = "", []
    for page, piece in _by_page(flow, vocabulary):
        if text:
            text = "".join(vocabulary.joint(text, piece))
        pages.append((len(text), page))
        text += piece
    return Paragraph(text, flow.section, tuple(pages))


def _by_page(flow: _Flow, vocabulary: Vocabulary) -> Iterator[tuple[int, str]]:
    label = flow.label
    for page, blocks in groupby(flow.blocks, lambda block: block.page):
        lines = (_BULLET.sub("", line) for line in _lines(list(blocks)))
        text = resolve(vocabulary.join(filter(None, lines))).strip()
        if label:
            text, label = text.removeprefix(label).lstrip(" :.—–"), ""
        if text:
            yield page, text


def _lines(blocks: list[Block]) -> Iterator[str]:
    """The lines, with a mark wherever a displayed formula was left out of a sentence."""
    for block, following in pairwise(blocks):
        yield from (line.text for line in block.lines)
        has_gap = following.top - block.bottom > 2 * block.size and following.left < block.right
        stops_short = block.lines[-1].right < max(block.right, following.right) - 3 * block.size
        if has_gap and (stops_short or block.text[-1] == ":") and not ends_sentence(block.text):
            yield OMISSION
    yield from (line.text for line in blocks[-1].lines)


def _run_in_heading(block: Block, vocabulary: Vocabulary) -> str:
    """As in "Abstract: We study..." and "2.1. Samples. We took...", or "" if there is none."""
    line = block.lines[0]
    if line.text[0].isdigit():
        found = _NUMBERED_LABEL.match(
            resolve(vocabulary.join(each.text for each in block.lines[:3]))
        )
        return found[0] if found else ""
    for found in _LABEL_END.finditer(line.text, 0, 45) if line.text[0].isupper() else ():
        label = line.text[: found.start()]
        if (found[0] != " " or not line.font) and is_usual(label):
            # The labels of a sidebar or of a structured abstract open no section of their own.
            is_abstract = label.lower() in ("abstract", "summary", "resumo", "resumen")
            return label if block.page > 1 or is_abstract else ""
    return ""


def _ends_apparatus(opening: Block, block: Block, heading: str) -> bool:
    """Whether a heading ranks with the one that opened the references or the thanks."""
    if is_usual(heading):
        return not is_references(opening.text) or block.size > 0.96 * opening.size
    if not is_references(opening.text) and opening.page == 1:
        return True
    return block.size > 1.04 * opening.size or (
        same_size(block.size, opening.size) and block.lines[0].font == opening.lines[0].font
    )


def _is_notice(block: Block) -> bool:
    """Whether this is a licence, a date line, an address or an entry in a list of references."""
    text = block.text
    if _NOTICE_OPENING.match(text):
        return True
    if len(text) < 1_500 and any(map(text.lower().__contains__, _NOTICE_PHRASES)):
        return True
    if block.page <= _FRONT_PAGES and (addresses := len(_ADDRESS.findall(text))):
        marked = block.lines[0].text.startswith(UP)
        if addresses * 130 > len(text) and (
            marked or not _SENTENCE_STOP.search(text) or addresses > 2
        ):
            return True
    places = len(_CITED_PLACE.findall(text)) if text.count(".") * 45 > len(text) else 0
    return places * 500 > len(text) and len(_CITED_NAME.findall(text)) * 250 > len(text)


def _is_sentences(block: Block) -> bool:
    text = block.text
    if len(text) < 40 or "....." in text or ". . . . ." in text or not _is_worded(block):
        return False
    words = text[:300].split()
    if min(len(text), 300) > 15 * len(words):  # a script without spaces
        return True
    per_line = len(text) / len(block.lines)
    plain = sum(not word[0].isupper() and word[0].isalpha() for word in words)
    return (per_line > 22 and plain > 0.4 * len(words)) or (
        per_line > 35 and plain > 0.2 * len(words) and bool(_SENTENCE_STOP.search(text))
    )


def _is_worded(block: Block) -> bool:
    """Whether letters outweigh the figures and signs of which tables and formulas are made."""
    sample = block.text[:300].replace(" ", "")
    return sum(map(str.isalpha, sample)) > (0.45 if len(block.lines) > 2 else 0.6) * len(sample)
