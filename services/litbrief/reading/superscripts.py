"""Tells citation marks from exponents, charges and isotopes."""

import re

# Noncharacters, which no real text holds, enclose raised text until it is resolved.
UP, DOWN = "\ufdd0", "\ufdd1"
RAISED = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")

_SMALL = str.maketrans("0123456789+-−–‐=().n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻⁼⁽⁾˙ⁿ")
_CITATION = re.compile(r"[\[(]?\d[\d\s,;–−‐-]*[\])]?|[,*∗†‡§¶–−‐\s-]*")
_SIGNED = re.compile(r"[+−–‐-]\s?[\d.]+|\d?[+−–‐-]")
_BASE = re.compile(
    r"(?:(?<![\d.,])(?!(?:19|20)\d\d$)[\d.,]*\d(?<=\d)(?<![^\W\d_]\d)"
    r"|(?<![^\W\d_])(?:[kcdmnμµ]?m|ft|mi|sp|chi|[^\W\d_]))$"
)
_ELEMENT = re.compile(r"[A-Z][a-z]?(?![a-z])")


def raised(text: str) -> str:
    return f"{UP}{text}{DOWN}"


def resolve(text: str) -> str:
    """`text` without its raised citation marks, and with other raised numbers in superscript."""
    if UP not in text:
        return text
    text = RAISED.sub(_spell, text.replace(DOWN + UP, ""))
    text = re.sub(f" ?{DOWN}(?=[.,;:)])", "", text)
    return re.sub(f"{DOWN}(?=\\w)", " ", text).replace(DOWN, "").replace(UP, "")


def _spell(found: re.Match[str]) -> str:
    mark, text = found[1].strip(), found.string
    before = text[max(0, found.start() - 12) : found.start()]
    isotope = not before[-1:].isalpha() and before[-1:] not in (".", ",")
    if _SIGNED.fullmatch(mark) or (
        mark.isdecimal()
        and (_BASE.search(before) or (isotope and _ELEMENT.match(text, found.end())))
    ):
        return mark.replace(" ", "").translate(_SMALL)
    if _CITATION.fullmatch(mark):
        return DOWN
    return f"^{mark}" if before[-1:].isdigit() and mark not in ("st", "nd", "rd", "th") else mark
