"""Gathers a page's lines into blocks, and puts the blocks in reading order."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from litbrief.reading.pdf.lines import Line, Page
from litbrief.reading.sections import is_usual
from litbrief.reading.superscripts import RAISED

Item = TypeVar("Item")
Extent = tuple[float, float]

_SENTENCE_END = re.compile(r"[.!?。！？．][\"'”’)\]」]*$")
# Page numbers, and the figures in tables and charts, are not.
_WORTH_A_BLOCK = re.compile(r"[^\W\d_]{2}|[.。]$|^10\.\d+/|\(\d{4}\) \d")
_OWN_BLOCK = re.compile(r"©|Copyright ©|Key ?words\b|KEY ?WORDS\b")
_OPEN_BLOCKS = 12
_MARGIN_SHARE = 0.2
_DEEPEST_CUT = 12


class Style(NamedTuple):
    """How the running text is set."""

    size: float
    font: str
    leading: float


@dataclass(eq=False)
class Block:
    """Lines of one size, one under another."""

    lines: list[Line]
    page: int
    size: float
    left: float
    right: float
    is_alone: bool = False
    """Whether its page has no other."""
    furniture: bool = False
    """Whether this is a running head, a running foot or a page number."""

    @property
    def top(self) -> float:
        return self.lines[0].baseline - 0.7 * self.size

    @property
    def bottom(self) -> float:
        return self.lines[-1].baseline

    @cached_property
    def text(self) -> str:
        """The words, without anything raised."""
        return " ".join(RAISED.sub("", " ".join(line.text for line in self.lines)).split())


def same_size(one: float, other: float, tolerance: float = 0.04) -> bool:
    return abs(one - other) <= tolerance * max(one, other)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(RAISED.sub("", text[-40:]).rstrip()))


def body_style(pages: list[Page]) -> Style:
    lines = [line for page in pages for line in page.lines]
    long = [line for line in lines if len(line.text) > 30] or lines
    long = long[: len(long) * 2 // 3 + 1]  # The rest may be references.
    sizes: Counter[float] = Counter()
    for line in long:
        sizes[line.size] += len(line.text) * (2 if line.text[-1:].islower() else 1)
    size = sizes.most_common(1)[0][0]
    body = [line for line in long if line.size == size]
    steps = (round(below.baseline - above.baseline) for above, below in pairwise(body))
    leadings = Counter(step for step in steps if size <= step <= 2.6 * size)
    return Style(
        size,
        Counter(line.font for line in body).most_common(1)[0][0],
        leadings.most_common(1)[0][0] if leadings else 1.2 * size,
    )


def lay_out(pages: list[Page], body: Style) -> list[Block]:
    """The blocks of all pages, in reading order."""
    by_page = [_gather(page, body) for page in pages]
    _mark_furniture(pages, by_page, body)
    ordered: list[Block] = []
    for blocks in by_page:
        ordered += [block for block in blocks if block.furniture]
        ordered += _in_reading_order([block for block in blocks if not block.furniture])
    return ordered


def _gather(page: Page, body: Style) -> list[Block]:
    blocks: list[Block] = []
    for line in page.lines:
        for block in blocks[: -_OPEN_BLOCKS - 1 : -1]:
            last = block.lines[-1]
            if line.left < last.right and last.left <= line.right and _continues(block, line, body):
                block.size = line.size if line.size == body.size else block.size
                block.lines.append(line)
                block.left, block.right = min(block.left, line.left), max(block.right, line.right)
                break
        else:
            if _WORTH_A_BLOCK.search(line.text):
                blocks.append(Block([line], page.number, line.size, line.left, line.right))
    if len(blocks) == 1:
        blocks[0].is_alone = True
    return blocks


def _continues(block: Block, line: Line, body: Style) -> bool:
    last = block.lines[-1]
    step = line.baseline - last.baseline
    leading = max(1.35 * line.size, body.leading if line.size > 0.96 * body.size else 0)
    if len(block.lines) > 1:
        leading = min(leading, max(line.size, last.baseline - block.lines[-2].baseline))
    if not 0.6 * line.size < step < 1.22 * leading:
        return False
    # The size of a line that mixes fonts is that of one of them.
    if not same_size(line.size, block.size, 0.04 if line.font and last.font else 0.07):
        return False
    if _OWN_BLOCK.match(line.text) or (not last.text.endswith(".") and is_usual(last.text)):
        return False
    if line.text[:1].islower():
        return True
    if ends_sentence(last.text):  # An indent or a new font starts a paragraph or a heading.
        indented = len(block.lines) > 1 and 0.5 < (line.left - last.left) / line.size < 5
        return not (indented or is_usual(line.text) or line.font not in (last.font, body.font, ""))
    stands_out = all(each.font not in (line.font, body.font, "") for each in block.lines[:4])
    return not (stands_out and len(block.lines) < 4 and (line.font or line.size <= body.size))


def _mark_furniture(pages: list[Page], by_page: list[list[Block]], body: Style) -> None:
    """Furniture lies near the top or the bottom, and but for its numbers comes again."""
    places: dict[tuple[str, bool], list[Block]] = {}
    for page, blocks in zip(pages, by_page, strict=True):
        margin = _MARGIN_SHARE * page.height
        for block in blocks:
            at_top = block.bottom < margin
            if len(block.lines) > 4 or not (at_top or block.top > page.height - margin):
                continue
            if same_size(block.size, body.size) and (block.is_alone or ends_sentence(block.text)):
                continue
            key = re.sub(r"[\W\d]+", "", block.text.lower())
            block.furniture = key in ("", "page", "of", "pageof")
            places.setdefault((key, at_top), []).append(block)
    for blocks in places.values():
        heights = Counter(row for row, _ in {(round(each.top / 4), each.page) for each in blocks})
        for block in blocks:
            row = round(block.top / 4)
            repeats = heights[row - 1] + heights[row] + heights[row + 1]
            block.furniture |= repeats > 1 and not is_usual(block.text)


def _in_reading_order(blocks: list[Block], depth: int = 0) -> list[Block]:
    """Columns left to right where a gutter runs all the way; otherwise bands, top to bottom."""
    if len(blocks) < 2 or depth > _DEEPEST_CUT:
        return blocks
    parts = _split(blocks, _across)
    if len(parts) == 1:
        parts, spans = [], list[Extent]()
        width = max(each.right for each in blocks) - min(each.left for each in blocks)
        for band in _split(blocks, lambda block: (block.top, block.bottom)):
            # Bands stay together until something spans the gutter.
            joint = _merged([*spans, *map(_across, band)])
            if parts and (len(joint) > 1 or joint[0][1] - joint[0][0] < 0.55 * width):
                parts[-1] += band
                spans = joint
            else:
                parts.append(band)
                spans = _merged(map(_across, band))
    if len(parts) == 1:
        return blocks  # They overlap, so the order of drawing is the best evidence.
    return [block for part in parts for block in _in_reading_order(part, depth + 1)]


def _across(block: Block) -> Extent:
    return block.left, block.right


def _merged(extents: Iterable[Extent]) -> list[Extent]:
    groups = _split(extents, lambda extent: extent)
    return [(group[0][0], max(end for _, end in group)) for group in groups]


def _split(items: Iterable[Item], extent: Callable[[Item], Extent]) -> list[list[Item]]:
    """The groups that empty space separates along one axis."""
    groups: list[list[Item]] = []
    reach = -math.inf
    for item in sorted(items, key=extent):
        start, end = extent(item)
        if not groups or start > reach:
            groups.append([])
        groups[-1].append(item)
        reach = max(reach, end)
    return groups
