"""Finds a paper's title and authors on its first page, by how they are set."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, takewhile

from litbrief.reading.bylines import INSTITUTION, SEPARATORS, as_author, names_in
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
    r"|(?:the )?(?:\w+ ){0,2}(?:journal|proceedings|transactions|annals) o[fn] "
    r"|arxiv:|www\.|https?:"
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

    def covers(self, block: Block) -> bool:
        """Whether `block` is the title, the authors, the masthead or a lone running head."""
        if block.page == self.page:
            is_masthead = (
                self.authors and block.bottom < self.blocks[0].top and len(block.lines) < 5
            )
            return block in self.blocks or bool(is_masthead)
        is_head = block.top < 75 and len(block.lines) == 1 and len(block.text) > 25
        return is_head and letters(self.title).startswith(letters(block.text).strip(string.digits))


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
        title = tidy(resolve(vocabulary.join(lines)))
        title = re.sub(r"[ *∗†‡⋆☆\ue000-\uf8ff]+$", "", title)
        authors, author_blocks = _authors(
            title_blocks[-1], opening, vocabulary, letters(claimed_by)
        )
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
    title: Block, blocks: list[Block], vocabulary: Vocabulary, claimed: str
) -> tuple[list[Author], list[Block]]:
    """The names in the first block that is made of names, and in those set like it."""

    def has_names(line: Line) -> bool:
        is_affiliation = line.text[0].isdigit()
        return not is_affiliation and bool(names_in(vocabulary.mend(line.text), shortest=1))

    below = list(takewhile(lambda block: not is_usual(block.text), _below(title, blocks)))
    for first in below[:4]:
        names = names_in(vocabulary.mend(first.lines[0].text))
        if not names and len(first.text) > 300:
            break
        is_claimed = bool(names) and letters(names[0]) in claimed
        if not is_claimed and all(all(map(vocabulary.is_common, name.split())) for name in names):
            continue
        alike = [
            each
            for each in blocks
            if each.page == first.page
            and (
                abs(each.top - first.top) < 2 or (each in below and 0 < each.top - first.top < 200)
            )
            and _is_set_like(each, first)
            and has_names(each.lines[0])
        ]
        lines = [line for each in alike for line in takewhile(has_names, each.lines)]
        rows = (names_in(vocabulary.mend(row)) for row in _rows(lines))
        return [as_author(name) for name in dict.fromkeys(chain.from_iterable(rows))], alike
    return [], []


def _is_set_like(block: Block, first: Block) -> bool:
    fonts = {block.lines[0].font, first.lines[0].font}
    return same_size(block.size, first.size) and (len(fonts) == 1 or "" in fonts)


def _rows(lines: list[Line]) -> list[str]:
    """The lines from the top, with any two joined between which a name is wrapped."""
    rows: list[str] = []
    for line in sorted(lines, key=lambda line: (round(line.baseline / 4), line.left)):
        before = SEPARATORS.split(RAISED.sub(",", rows[-1] if rows else ""))
        halves = (before[-1].split(), SEPARATORS.split(RAISED.sub(",", line.text))[0].split())
        if (
            len(before) > 1
            and all(halves)
            and not INSTITUTION.search(rows[-1] + line.text)
            and any(len(half) < 2 or half[-1].endswith(".") for half in halves)
        ):
            rows[-1] += line.text if rows[-1].endswith("-") else f" {line.text}"
        else:
            rows.append(line.text)
    return rows
