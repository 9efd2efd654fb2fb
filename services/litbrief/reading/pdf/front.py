"""Finds a paper's title and authors on its first page, by how they are set."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from litbrief.reading.bylines import SEPARATORS, as_author, names_in
from litbrief.reading.passages import tidy
from litbrief.reading.pdf.blocks import Block, Style, ends_sentence, same_size
from litbrief.reading.pdf.lines import Line
from litbrief.reading.pdf.words import Vocabulary
from litbrief.reading.sections import is_usual
from litbrief.reading.superscripts import RAISED, resolve
from litbrief.text import fold
from litbrief.v1.paper_pb2 import Author

_NOT_A_TITLE = re.compile(
    r"(?:(?:original|research|review|regular|short|brief|full|open|data)\W*)*"
    r"(?:articles?|papers?|research|reviews?|reports?|access|letters?|communications?|editorial)?$"
    r"|(?:the )?(?:\w+ ){0,2}(?:journal|proceedings|transactions|annals) o[fn] |arxiv:|www\.|https?:"
    r"|(?:accepted|author)\W*manuscript|\w+ public access|(?:the )?university of \w+$",
    re.IGNORECASE,
)
_TITLE_PAGES = 3
_TITLE_CHARS = 400


@dataclass
class Front:
    title: str = ""
    authors: list[Author] = field(default_factory=list)
    page: int = 1
    blocks: list[Block] = field(default_factory=list)
    """The blocks that hold the title and the authors."""


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", fold(text))


def find_front(
    blocks: list[Block], body: Style, vocabulary: Vocabulary, claimed_title: str, claimed_by: str
) -> Front:
    """The file's own claims of a title and an author count only where the page bears them out."""
    best, best_score = Front(), 0.0
    opening = list(takewhile(lambda block: block.page <= _TITLE_PAGES, blocks))
    claimed = letters(claimed_title)
    for title_blocks in _candidates(opening, body, claimed):
        first = title_blocks[0]
        lines = (line.text for block in title_blocks for line in block.lines)
        title = tidy(resolve(vocabulary.join(lines))).rstrip(" *∗†‡")
        below = _below(title_blocks[-1], opening)
        authors, author_blocks = _authors(below, vocabulary, letters(claimed_by))
        is_claimed = letters(title) == claimed
        if not (is_claimed or authors or first.page == opening[0].page):
            continue
        is_short = len(title.split()) < 4 and len(title.encode()) < 30
        score = (
            min(first.size, 2.6 * body.size)
            * (2 if is_claimed and not is_short else 1)
            * (1.5 if authors else 1)
            * (0.6 if is_short else 1)
            * 0.6 ** (first.page - 1)
            * (1 - first.top / 5_000)
        )
        if score > best_score:
            title = tidy(claimed_title) if is_claimed and not claimed_title.isupper() else title
            best, best_score = (
                Front(title, authors, first.page, title_blocks + author_blocks),
                score,
            )
    return best


def _candidates(blocks: list[Block], body: Style, claimed: str) -> Iterator[list[Block]]:
    """Runs of blocks that are set like a title: a widely spaced one is a block to each line."""
    used: set[Block] = set()
    for block in sorted(blocks, key=lambda each: (each.page, each.top)):
        text = block.text
        if block in used or len(text) > _TITLE_CHARS or len(letters(text)) < 4:
            continue
        prominent = block.size > 1.12 * body.size or (
            block.size > 0.96 * body.size
            and block.top < 200
            and block.lines[0].font not in (body.font, "")
            and not ends_sentence(text)
            and not block.furniture
        )
        if (
            not (prominent or letters(text) == claimed)
            or is_usual(text)
            or _NOT_A_TITLE.match(text)
        ):
            continue
        run = [block]
        for below in _below(block, blocks)[:4]:
            gap = below.lines[0].baseline - run[-1].bottom
            alike = same_size(below.size, block.size) and below.lines[0].font == block.lines[0].font
            if not alike or gap > 2.05 * block.size or letters(text) == claimed:
                break
            run.append(below)
        used.update(run)
        yield run


def _below(block: Block, blocks: list[Block]) -> list[Block]:
    """The blocks under this one on its page, but for those in a sidebar, row by row."""
    under = [
        each
        for each in blocks
        if each.page == block.page
        and each.top > block.bottom
        and not each.furniture
        and (each.right > block.left or each.size > 0.6 * block.size)
    ]
    return sorted(under, key=lambda each: (round(each.top / 4), each.left))


def _authors(
    below: list[Block], vocabulary: Vocabulary, claimed: str
) -> tuple[list[Author], list[Block]]:
    """The names in the first block that is made of names, and in those set like it."""
    for index, first in enumerate(below[:4]):
        if is_usual(first.text) or len(first.text) > 300 and not names_in(first.lines[0].text):
            break
        names = names_in(first.lines[0].text)
        is_claimed = bool(names) and letters(names[0]) in claimed
        if not is_claimed and all(all(map(vocabulary.is_common, name.split())) for name in names):
            continue
        alike = [each for each in _before_prose(below[index:]) if _is_set_like(each, first)]
        lines = [line for each in alike for line in takewhile(_has_names, each.lines)]
        found = dict.fromkeys(names_in(vocabulary.mend(_as_one_list(lines))))
        return [as_author(name) for name in found], alike
    return [], []


def _before_prose(blocks: list[Block]) -> Iterator[Block]:
    yield blocks[0]
    yield from takewhile(
        lambda block: not is_usual(block.text) and block.top - blocks[0].bottom < 160, blocks[1:]
    )


def _is_set_like(block: Block, first: Block) -> bool:
    fonts = {block.lines[0].font, first.lines[0].font}
    return same_size(block.size, first.size) and (len(fonts) == 1 or "" in fonts)


def _has_names(line: Line) -> bool:
    return bool(names_in(line.text, shortest=1))


def _as_one_list(lines: list[Line]) -> str:
    """A line's end parts two names, unless a list that has other separators is only wrapping."""
    lines = sorted(lines, key=lambda line: (round(line.baseline / 4), line.left))
    text = ""
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        pieces = SEPARATORS.split(RAISED.sub(",", line.text))
        rest = SEPARATORS.split(RAISED.sub(",", following.text))[0] if following else ""
        halves = (pieces[-1].split(), rest.split())
        wraps = len(pieces) > 1 and any(len(half) < 2 or half[-1].endswith(".") for half in halves)
        text += line.text + ("" if line.text.endswith("-") else " " if wraps else ", ")
    return text
