"""A page's lines of text, with their places and styles."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from ctypes import c_void_p
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, repeat
from typing import Any

import numpy as np
import pypdfium2
from numpy.typing import NDArray
from pypdfium2 import raw

from litbrief.reading.superscripts import raised

WIDE_SPACE = "   "
"""What stands for a gap too wide to be a space between words."""

_FONT_NAME_BYTES = 128
# TeX's fonts keep ligatures at codes that Python takes for white space.
_NOT_SPACES = {code: 0xE000 + code for code in b"\x0b\x0c\r\x1c\x1d\x1e\x1f"}
_CAPITALISED = re.compile(r"[A-Z][^\W\d_]{2,}")
_SUBSET_TAGS = re.compile(r"^[A-Z]{6}\+|\+\w\w$")
_SPACE, _LETTER, _DIGIT, _OTHER = range(4)
_KINDS = np.full(256, _OTHER, np.uint8)
_KINDS[[ord(each) for each in " \t\r\n\xa0"]] = _SPACE
_KINDS[[code for code in range(256) if chr(code).isalpha()]] = _LETTER
_KINDS[ord("0") : ord("9") + 1] = _DIGIT


@dataclass(slots=True)
class Line:
    """Points are measured from the top left corner, with the page turned so that it reads."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    font: str = ""
    """Empty where the line mixes fonts."""


@dataclass
class Page:
    number: int
    height: float
    lines: list[Line]
    text: str
    """All the text as it was drawn, including what runs up the margin."""


def _bare(function: Any, *more: Any) -> Any:
    """The function with plain addresses for arguments, which makes a call three times cheaper."""
    prototype = ctypes.PYFUNCTYPE(function.restype, c_void_p, ctypes.c_int, *more)
    return prototype(ctypes.cast(function, c_void_p).value or 0)


_ORIGIN = _bare(raw.FPDFText_GetCharOrigin, c_void_p, c_void_p)
_BOX = _bare(raw.FPDFText_GetLooseCharBox, c_void_p)
_MATRIX = _bare(raw.FPDFText_GetMatrix, c_void_p)
_UNICODE = _bare(raw.FPDFText_GetUnicode)
_SIZE = _bare(raw.FPDFText_GetFontSize)
_FONT = _bare(raw.FPDFText_GetFontInfo, c_void_p, ctypes.c_ulong, c_void_p)


class _Characters:
    """A page's characters, asked about in batches: a call for each would double the parsing."""

    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._handle = ctypes.cast(page.raw, c_void_p).value
        count = page.count_chars()
        self.text: str = page.get_text_range(errors="replace")
        if len(self.text) != count:  # PDFium left out controls, or counted surrogates singly.
            codes = np.fromiter(map(_UNICODE, repeat(self._handle), range(count)), np.int32, count)
            self.text = "".join(map(chr, codes.clip(0, 0x10FFFF).tolist()))

    def origins(self, indexes: list[int]) -> NDArray[np.float64]:
        return self._fill(_ORIGIN, indexes, np.zeros((len(indexes), 2)), (0, 8))

    def boxes(self, indexes: list[int]) -> NDArray[np.float64]:
        boxes = self._fill(_BOX, indexes, np.zeros((len(indexes), 4), np.float32))
        return boxes.astype(np.float64)

    def matrices(self, indexes: list[int]) -> NDArray[np.float32]:
        return self._fill(_MATRIX, indexes, np.zeros((len(indexes), 6), np.float32))

    def nominal_sizes(self, indexes: list[int]) -> NDArray[np.float64]:
        return np.fromiter(map(_SIZE, repeat(self._handle), indexes), np.float64)

    def fonts(self, indexes: list[int]) -> list[str]:
        names = np.zeros(len(indexes), f"S{_FONT_NAME_BYTES}")
        self._fill(_FONT, indexes, names, (0,), _FONT_NAME_BYTES, None)
        return list(map(_font_name, names.tolist()))

    def _fill(
        self, call: Any, indexes: list[int], out: Any, offsets: tuple[int, ...] = (0,), *more: Any
    ) -> NDArray[Any]:
        """Calls for each index, with the addresses at `offsets` in that index's row of `out`."""
        start = out.ctypes.data
        rows = [range(start + each, start + out.nbytes, out.strides[0]) for each in offsets]
        sum(map(call, repeat(self._handle), indexes, *rows, *map(repeat, more)))
        return np.asarray(out)


@lru_cache(256)
def _font_name(name: bytes) -> str:
    return _SUBSET_TAGS.sub("", name.decode("latin-1")) or "unnamed"


def read_page(page: pypdfium2.PdfPage, number: int) -> Page:
    text_page = page.get_textpage()  # PDFium frees it as soon as nothing refers to it.
    characters = _Characters(text_page)
    firsts, lasts = _tokens(characters.text, has_byline=number == 1)
    if not firsts:
        return Page(number, page.get_height(), [], "")
    turn = _reading_direction(characters, firsts)
    corners = np.array(page.get_bbox()).reshape(2, 2) @ turn
    runs = list(_runs(characters, firsts, lasts, turn, corners[:, 1].min()))
    lines = _join(_without_line_numbers(runs))
    return Page(number, float(np.ptp(corners[:, 1])), lines, _plain(characters.text))


def _tokens(text: str, has_byline: bool) -> tuple[list[int], list[int]]:
    """The first and last characters of each word, number or other sign."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = np.where(codes < 256, _KINDS[codes & 255], _OTHER)
    edges = np.ones(len(kinds) + 1, bool)
    edges[1:-1] = (kinds[1:] != kinds[:-1]) | (kinds[1:] == _OTHER)
    for name in _CAPITALISED.finditer(text) if has_byline else ():
        edges[name.end() - 3 : name.end()] = True  # Raised letters may end it.
    ink = kinds != _SPACE
    return np.flatnonzero(edges[:-1] & ink).tolist(), np.flatnonzero(edges[1:] & ink).tolist()


def _reading_direction(characters: _Characters, firsts: list[int]) -> NDArray[np.float64]:
    """The matrix that turns most of the page's text to run left to right and downwards."""
    sample = characters.matrices(firsts[:: len(firsts) // 15 + 1])
    quarters = Counter(round(math.atan2(b, a) / math.pi * 2) % 4 for a, b, *_ in sample.tolist())
    cos, sin = [(1, 0), (0, 1), (-1, 0), (0, -1)][quarters.most_common(1)[0][0]]
    return np.array([[cos, sin], [sin, -cos]], np.float64)


def _runs(
    characters: _Characters,
    firsts: list[int],
    lasts: list[int],
    turn: NDArray[np.float64],
    top: float,
) -> Iterator[Line]:
    """Upright stretches of text on one baseline with no wide gap, in the order drawn."""
    x, y = (characters.origins(firsts) @ turn).T
    x0, y0, x1, y1 = (characters.boxes(lasts).reshape(-1, 2) @ turn).reshape(-1, 4).T
    left, right = np.minimum(x, np.minimum(x0, x1)), np.maximum(x, np.maximum(x0, x1))
    gaps = np.maximum(left[1:] - right[:-1], left[:-1] - right[1:])
    heights = np.abs(y1 - y0)
    wide = gaps > 0.75 * np.maximum(np.maximum(heights[1:], heights[:-1]), 6)
    starts = np.flatnonzero(np.append(True, wide | (np.abs(y[1:] - y[:-1]) > 0.6)))
    ends = np.append(starts[1:], len(firsts))
    # The last token is often a stop or a hyphen, from whichever font has one.
    samples = [starts, (starts + ends) // 2, np.maximum(starts, ends - 2)]
    probes = np.array(firsts)[np.stack(samples, axis=1).ravel()].tolist()
    matrices = characters.matrices(probes)
    along, across = (matrices[1::3, :2] @ turn).T
    sizes = np.abs((matrices[:, 2:4] @ turn)[:, 1] * characters.nominal_sizes(probes))
    fonts = characters.fonts(probes)
    for start, end, upright, size, opening, font, closing, *place in zip(
        probes[::3],
        [*probes[3::3], len(characters.text)],
        (along > 5 * np.abs(across)).tolist(),
        # Small capitals and symbols are smaller than the text around them.
        np.maximum(sizes[::3], sizes[1::3]).round(1).tolist(),
        fonts[::3],
        fonts[1::3],
        fonts[2::3],
        np.minimum.reduceat(left, starts).tolist(),
        np.maximum.reduceat(right, starts).tolist(),
        (y[starts] - top).tolist(),
        strict=True,
    ):
        text = characters.text[start:end]
        if size < 2:  # A Type 3 font keeps its scale to itself.
            size = max(2.0, round(2 * (place[1] - place[0]) / len(text)))
        if upright:
            is_one_font = len(text) <= 8 or opening == font == closing
            yield Line(text, place[0], place[1], place[2], size, font if is_one_font else "")


def _without_line_numbers(runs: list[Line]) -> list[Line]:
    """Manuscripts count their lines, by ones or fives, in a column beside all the text."""
    words = [run for run in runs if len(run.text) > 30]
    if not words:
        return runs
    left, right = min(run.left for run in words), max(run.right for run in words)
    numbers = {
        index: int(run.text)
        for index, run in enumerate(runs)
        if (run.right < left or run.left > right) and re.fullmatch(r"\s*\d{1,5}\s*", run.text)
    }
    steps = sum(b - a in (1, 5) for a, b in pairwise(sorted(numbers.values())))
    return [run for index, run in enumerate(runs) if index not in numbers] if steps > 1 else runs


def _join(runs: list[Line]) -> list[Line]:
    """Joins runs into lines, but never across the gutter between columns or cells."""
    aligned = Counter(round(run.left) for run in runs)
    lines: list[Line] = []
    for run in runs:
        line = lines[-1] if lines else None
        if line and _is_drop_capital(line, run):
            run.text, run.left = line.text.strip() + run.text, line.left
            lines[-1] = run
        elif line and _goes_on(line, run, aligned[round(run.left)] > 2):
            _extend(line, run)
        else:
            lines.append(run)
    for line in lines:
        line.text = _plain(line.text)
    return [line for line in lines if line.text]


def _plain(text: str) -> str:
    """`text` with its surrogates paired, and its hyphens and spaces as they are printed."""
    text = text.replace("\r\n", " ").replace("\t", " ")
    text = (text if text.isprintable() else text.translate(_NOT_SPACES)).strip()
    if text.endswith(("\x02", "\ufffe")):  # PDFium's marks for a hyphen that ends a line
        text = text[:-1] + "-"
    if text.isascii():
        return text
    text = text.replace("\ufffe", "\x02").replace("\xa0", " ")
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore").strip()


def _is_drop_capital(line: Line, run: Line) -> bool:
    return (
        line.size > 2 * run.size
        and len(line.text.strip()) == 1
        and line.text[0].isupper()
        and run.baseline < line.baseline - run.size / 2
        and abs(run.left - line.right) < run.size
    )


def _goes_on(line: Line, run: Line, starts_column: bool) -> bool:
    size = max(line.size, run.size)
    if abs(run.baseline - line.baseline) > 0.65 * size:
        return False
    gap = max(run.left - line.right, line.left - run.right) / size
    is_label = len(line.text) < 8 and len(run.text) > 8  # a bullet, or a heading's number
    return gap < (0.75 if starts_column and not is_label else 2.2)


def _extend(line: Line, run: Line) -> None:
    # PDFium breaks the line at every change of baseline, so only a real gap counts as a space.
    gap = (run.left - line.right) / max(line.size, run.size)
    space = WIDE_SPACE if gap > 0.9 else " " if gap > 0.15 or line.text.endswith(" ") else ""
    before, rise = line.text.rstrip(), line.baseline - run.baseline
    if rise > 0.18 * line.size and run.size < 0.9 * line.size:
        mark = run.text.rstrip()
        run.text = raised(mark) + run.text[len(mark) :]
    elif -rise > 0.18 * run.size and line.size < 0.9 * run.size and len(before) < 12:
        before = raised(before)
        line.baseline, line.size, line.font = run.baseline, run.size, run.font
    elif len(run.text) > len(before) and (len(before) < 8 or run.size > line.size):
        line.baseline, line.size, line.font = run.baseline, run.size, run.font
    elif run.font != line.font and len(run.text) > 8:
        line.font = ""
    line.text = before + space + run.text
    line.left, line.right = min(line.left, run.left), max(line.right, run.right)
