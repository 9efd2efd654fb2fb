"""Figures and their units, compared as a careful reader would: rounding and conversion are fine."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Final, NamedTuple

_SPELLED: Final = {
    **{
        word: value
        for value, word in enumerate(
            "zero one two three four five six seven eight nine ten eleven twelve thirteen "  # noqa: SIM905
            "fourteen fifteen sixteen seventeen eighteen nineteen".split()
        )
    },
    **{
        word: 10 * value
        for value, word in enumerate(
            ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 2
        )
    },
}
# Words that are a figure by themselves.
_IMPLIED: Final = {
    r"half|halv(?:e[ds]?|ing)": (50, "%"),
    r"(?:a|one)[ -]third": (33, "%"),
    r"two[ -]thirds": (67, "%"),
    r"(?:a|one)[ -]quarter": (25, "%"),
    r"three[ -]quarters": (75, "%"),
    r"twice|doubl(?:e[ds]?|ing)": (2, "times"),
    r"tripl(?:e[ds]?|ing)": (3, "times"),
}
_SCALES: Final = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SHORT_SCALES: Final = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}
_PREFIXES: Final = {"k": 1e3, "": 1, "c": 1e-2, "m": 1e-3, "μ": 1e-6, "u": 1e-6, "n": 1e-9}
_DAY: Final = 86_400
# Each spelling, with its base unit and how many of those it is.
_UNITS: Final[dict[str, tuple[str, float]]] = {
    **{p + base: (base, size) for p, size in _PREFIXES.items() for base in ("g", "m", "l", "mol")},
    **{p + "b": ("byte", 1e3**power) for power, p in enumerate("kmgt", 1)},
    **{p + "hz": ("hz", 1e3**power) for power, p in enumerate(["", "k", "m", "g"])},
    **dict.fromkeys(["%", "percent", "per cent", "percentage point"], ("%", 1)),
    **dict.fromkeys(["times", "fold", "x", "×"], ("times", 1)),
    **dict.fromkeys(["ms", "millisecond"], ("s", 1e-3)),
    **dict.fromkeys(["s", "sec", "second"], ("s", 1)),
    **dict.fromkeys(["min", "minute"], ("s", 60)),
    **dict.fromkeys(["h", "hr", "hour"], ("s", 3600)),
    **dict.fromkeys(["y", "yr", "year"], ("s", 365 * _DAY)),
    **dict.fromkeys(["mo", "month"], ("s", 365 / 12 * _DAY)),
    **dict.fromkeys(["wk", "week"], ("s", 7 * _DAY)),
    "day": ("s", _DAY),
    "decade": ("s", 3650 * _DAY),
    "mile": ("m", 1609),
    "gram": ("g", 1),
    "milligram": ("g", 1e-3),
    "microgram": ("g", 1e-6),
    "mcg": ("g", 1e-6),
    "kilogram": ("g", 1e3),
    "lb": ("g", 454),
    "meter": ("m", 1),
    "metre": ("m", 1),
    "mmhg": ("mmhg", 1),
    "mm hg": ("mmhg", 1),
    "°c": ("°c", 1),
    "°f": ("°f", 1),
}
_FIGURE: Final = re.compile(
    # Digits that hang on a name, as in GPT-4 and p53, are no figure.
    r"(?<![\w.])(?<![^\W\d][-‐‑])"
    r"(?:(?P<digits>\d{1,3}(?:[, ]\d{3}(?!\d)){1,4}(?:\.\d{1,9})?|\d{0,15}[.·]\d{1,9}|\d{1,15})"
    rf"|(?P<word>(?i:{'|'.join(_SPELLED)}))(?:-(?P<ones>{'|'.join(list(_SPELLED)[1:10])}))?(?=fold|\b))"
    rf"(?:[ -](?P<scale>{'|'.join(_SCALES)})|(?P<short>[kKMB])\b)?"
    rf"(?:[ -]?(?P<unit>(?i:{'|'.join(sorted(_UNITS, key=len, reverse=True))}))s?)?(?![^\W])"
)
_LOOSELY: Final = re.compile(
    r"(?:about|around|approximately|roughly|nearly|almost|over|under|than|up to|least|~|≈) ?\$?$",
    re.IGNORECASE,
)
_PLURAL: Final = re.compile(r" (?:[a-z]{1,20} )??([a-z]{3,20}s|people|children|women|men|mice)\b")
_LABEL: Final = re.compile(r"\b(?:fig(?:ure|\.)?|table|section|step|eq\.?) $", re.IGNORECASE)


class Figure(NamedTuple):
    wording: str
    value: float
    unit: str = ""
    # The size of the unit, in base units.
    size: float = 1
    # How far a value may be from this one and still round to it.
    slack: float = 0.5
    # Whether it is only a date, a label or a small count, which a writer may know from elsewhere.
    incidental: bool = False
    # What it counts, as far as the next word tells.
    counted: str = ""


def figures(text: str) -> list[Figure]:
    text = unicodedata.normalize("NFKC", text)
    implied = [
        Figure(found[0], value, unit, incidental=True)
        for pattern, (value, unit) in _IMPLIED.items()
        if (found := re.search(rf"\b(?:{pattern})\b", text, re.IGNORECASE))
    ]
    return [*map(_figure, _FIGURE.finditer(text)), *implied]


def lacking(claim: str, source: Iterable[str], nearest: str) -> list[tuple[Figure, Figure | None]]:
    """The claim's figures that the source lacks, each with its rival in the `nearest` sentence."""
    if not (claimed := figures(claim)):
        return []
    given = [figure for sentence in source for figure in figures(sentence)]
    rivals = [g for g in figures(nearest) if not any(_agree(c, g) for c in claimed)]
    lacked = [(c, _rival(c, rivals)) for c in claimed if not any(_agree(c, g) for g in given)]
    return [(figure, rival) for figure, rival in lacked if rival or not figure.incidental]


def _rival(claimed: Figure, given: Iterable[Figure]) -> Figure | None:
    """The figure that stands where the claim's does: the same value, unit or thing counted."""
    alike = [
        g
        for g in given
        if g.value == claimed.value
        or (claimed.unit and g.unit == claimed.unit)
        or (claimed.counted and g.counted == claimed.counted)
    ]
    return min(alike, key=lambda g: abs(g.value - claimed.value), default=None)


def _figure(found: re.Match[str]) -> Figure:
    before = found.string[max(0, found.start() - 16) : found.start()]
    scale = _SCALES.get(found["scale"]) or _SHORT_SCALES.get(found["short"], 1)
    unit, size = _UNITS.get((found["unit"] or "").casefold(), ("", 1))
    digits = re.sub("[, ]", "", found["digits"] or "").replace("·", ".")
    if digits:
        value = float(digits) * scale
    else:
        value = (_SPELLED.get(found["word"].casefold(), 0) + _SPELLED.get(found["ones"], 0)) * scale
    slack = 0.5 * 10 ** -len(digits.partition(".")[2]) * scale
    if _LOOSELY.search(before):
        slack = max(slack, 0.15 * value)
    if re.fullmatch(r"(?:19|20)?\d0s", found[0]):
        return Figure(found[0], value, incidental=True)
    is_year = bool(re.fullmatch(r"(?:19|20)\d\d", found[0]))
    is_count = not unit and value < 11 and "." not in digits
    incidental = is_year or is_count or bool(_LABEL.search(before))
    plural = _PLURAL.match(found.string, found.end())
    counted = "year" if is_year else plural[1] if plural and not unit else ""
    return Figure(found[0], value, unit, size, slack, incidental, counted)


def _agree(claimed: Figure, given: Figure) -> bool:
    if claimed.unit and given.unit:
        if claimed.unit != given.unit:
            return False
        converted = given.value * given.size / claimed.size
        return _rounds(converted, claimed) and (
            claimed.size == given.size or math.isclose(converted, claimed.value, rel_tol=0.1)
        )
    readings = [given.value]
    if claimed.unit == "%" and given.slack < 0.5:
        # A proportion of 0.25, or a ratio of 0.75 or 1.25.
        readings += [100 * given.value, 100 * abs(1 - given.value)]
    elif given.unit == "%" and claimed.slack < 0.5:
        readings.append(given.value / 100)
    return any(_rounds(reading, claimed) for reading in readings)


def _rounds(value: float, claimed: Figure) -> bool:
    return abs(value - claimed.value) <= claimed.slack * 1.001
