"""Reads the authors from a line that is printed under a title."""

import re

from litbrief.reading.fields import PARTICLES, person
from litbrief.reading.passages import tidy
from litbrief.reading.superscripts import RAISED
from litbrief.v1.paper_pb2 import Author

SEPARATORS = re.compile(
    r"[,;|·•&*∗†‡§¶#✉、，⁰¹²³⁴-⁹\d\x00-\x1f\ue000-\uf8ff\ufffd()]"
    r"|\b(?:and|AND|und|et|[Bb]y)\b| {3,}"
)
_HONOURS = re.compile(
    r"\b(?:(?:Senior |Student |Life )?(?:Member|Fellow), IEEE|(?:Ph\.?D|M\.D|MD|MSc|MPH|BSc|MBBS"
    r"|DPhil|PharmD|RN|FRCP|Prof|Dr|Jr|ID)\b\.?)|\S+@\S+|(?:\S*orcid\S*/)?(?:\d{4}-){3}\d{3}[\dX]"
)
INSTITUTION = re.compile(
    r"\b(?:univers\w+|institut\w*|depart\w+|dept|school|college|faculty|laborator\w+|labs?|inc|ltd"
    r"|cent(?:er|re)|hospital|academy|research|sciences?|facility|corp\w*|google|microsoft"
    r"|program(?:me)?|division|unit|museum|foundation|ministry|clinic|engineering)\b",
    re.IGNORECASE,
)
_NOT_IN_NAMES = re.compile(
    rf"{INSTITUTION.pattern}|\b(?:of|for|the|on|with|at|journal|press|abstract|article|review"
    r"|report|received|accepted|published|editor|keywords|thesis|study|usa|uk|united|anonymous"
    r"|authors?|access|volume|online|introduction|january|february|july|september|november|december|october)\b",
    re.IGNORECASE,
)
_STREET_NUMBER = re.compile(r"\d{4}")
_RUN_TOGETHER = re.compile(r"^([A-Z][a-z]{3,})([A-Z][a-z]{2,})$")


def names_in(text: str, shortest: int = 2) -> list[str]:
    """The names in `text`, if that is nearly all that it holds."""
    text = _HONOURS.sub(",", RAISED.sub(",", text))
    if _STREET_NUMBER.search(text):
        return []
    pieces = [
        _RUN_TOGETHER.sub(r"\1 \2", tidy(each).strip(" .-")) for each in SEPARATORS.split(text)
    ]
    pieces = [piece for piece in pieces if sum(map(str.isalpha, piece)) > 1]
    names = [piece for piece in pieces if _is_name(piece, shortest)]
    if not names or names[0] != pieces[0]:
        return []
    if len(pieces) > 1 and INSTITUTION.search(pieces[1]):  # "ADA EXAMPLE, University of..."
        return names[:1]
    return names if len(names) > 0.6 * (len(pieces) - 1) else []


def _is_name(text: str, shortest: int) -> bool:
    words = text.split()
    return (
        shortest <= len(words) <= 6
        and len(text) < 50
        and (words[0][0].isupper() or (text.upper() == text.lower() and len(text) < 8))
        and all(
            not word[0].islower() or word in PARTICLES or re.match(r"\w+['’-][A-Z]", word)
            for word in words
        )
        and not re.search(r"[:/=?“”]", text)
        and not _NOT_IN_NAMES.search(text)
    )


def as_author(name: str) -> Author:
    """The author, with a name that is printed in capitals written as usual."""
    words = name.split()
    has_initials = not name.isupper()
    return person(
        " ".join(
            word.title() if word.isupper() and not (len(word) < 3 and has_initials) else word
            for word in words
        )
    )
