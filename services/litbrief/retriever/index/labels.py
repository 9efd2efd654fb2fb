"""Labels are the exact-match keys on a passage. Every filter but the year is a test of them."""

import re
from collections.abc import Iterable

from litbrief.text import fold
from litbrief.v1.paper_pb2 import Metadata

_WORD = re.compile(r"[^\W_]+")
_PARTICLES = re.compile(r"^(?:(?:van|von|der|den|de|del|della|di|da|dos|du|la|le|ter|ten) )+")
_ET_AL = re.compile(r"\bet al\b\.?", re.IGNORECASE)
_TRAILING_INITIALS = re.compile(r"(?: (?:[A-Z]\.?-?){1,3}){1,3}$")
_LONGEST = 100
_MOST_NAME_WORDS = 6
_MOST_VENUE_WORDS = 20


def collection(collection_id: int) -> str:
    return f"c:{collection_id}"


def upload(upload_id: int) -> str:
    return f"u:{upload_id}"


def document(document_id: int) -> str:
    return f"d:{document_id}"


def of_metadata(metadata: Metadata) -> set[str]:
    families = {" ".join(_words(author.family)) for author in metadata.authors}
    families |= {_PARTICLES.sub("", family) for family in families}
    return {_author([family]) for family in families if family} | set(venue(metadata.venue))


def authors(name: str) -> set[str]:
    """Any of these marks a paper by "Family", "Given Family", "Family, G." or "Family GH"."""
    name = " ".join(_ET_AL.sub("", name).split())
    family, comma, _ = name.partition(",")
    found = {_author(_words(_TRAILING_INITIALS.sub("", family)))}
    words = [_words(part) for part in family.split()]
    starts = [0] if comma else range(len(words))[-_MOST_NAME_WORDS:]
    return found | {_author(word for part in words[start:] for word in part) for start in starts}


def venue(name: str) -> list[str]:
    """All of these mark a paper in a venue with these words in its name."""
    words = [word for word in _words(name) if word not in ("the", "of", "and")] or _words(name)
    return [f"v:{word[:_LONGEST]}" for word in words[:_MOST_VENUE_WORDS]]


def _author(words: Iterable[str]) -> str:
    # Without spaces, "O'Hara" is "OHara" and "Le Cun" is "LeCun".
    return "a:" + "".join(words).replace(" ", "")[:_LONGEST]


def _words(text: str) -> list[str]:
    return _WORD.findall(fold(text))
