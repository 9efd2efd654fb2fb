"""Groups quotes under headings: the papers' own topical ones, or phrases that quotes share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from litbrief.writer.checking.words import stems
from litbrief.writer.extractive.quality import Role
from litbrief.writer.extractive.quotes import Quote
from litbrief.writer.titles import capitalised

_MOST_THEMES = 5
_THEME_SIZE = 4
_LEAD_SIZE = 4
# Each further quote from one paper counts for this much of the last.
_SAME_PAPER = 0.85
_NUMBERING = re.compile(r"^(?:[\dIVX]+[.)]?|[A-Z][.)]|\(\w\))[\d.]*[\s|]+")
_STRUCTURAL = frozenset(
    stems(
        "abstract introduction background materials methods methodology results discussion "
        "conclusions concluding remarks summary related work experiments experimental setup "
        "analysis analyses data general overview findings limitations future statistical main "
        "evaluation description value design area site final considerations implications "
        "resumo resumen introdução resultados discussão conclusão"
    )
)
_NO_NOUN = re.compile(r"(?:ed|ly|ing|ive|ous|al|ble|ic|ful|er|est)$")


class Theme(NamedTuple):
    heading: str
    quotes: list[Quote]


def arrange(quotes: Sequence[Quote], query: str) -> list[Theme]:
    """The most direct answers, then themes, then how the work was done and what is left open."""
    claims = [quote for quote in quotes if quote.role in (Role.FINDING, Role.BACKGROUND)]
    lead = varied(claims, _LEAD_SIZE)
    rest = [quote for quote in claims if quote not in lead]
    themes = list(_themes(rest, frozenset(stems(query))))
    placed = lead + [quote for theme in themes for quote in theme.quotes]
    heard = {quote.document for quote in placed}
    further = [quote for quote in rest if quote.document not in heard] if themes else rest
    found = any(quote.role is Role.FINDING for quote in lead)
    arranged = [
        Theme("Main findings" if found else "Main points", lead),
        *themes,
        Theme("Further evidence", varied(further, _THEME_SIZE)),
        Theme("How it was studied", varied([q for q in quotes if q.role is Role.METHOD], 3)),
        Theme("Limits and open questions", varied([q for q in quotes if q.role is Role.CAVEAT], 3)),
    ]
    return [theme for theme in arranged if theme.quotes]


def varied(quotes: Sequence[Quote], count: int) -> list[Quote]:
    """The best few, from as many papers as their scores allow."""
    left, chosen, used = list(quotes), list[Quote](), Counter[str]()
    while left and len(chosen) < count:
        best = max(left, key=lambda quote: quote.score * _SAME_PAPER ** used[quote.document])
        left.remove(best)
        chosen.append(best)
        used[best.document] += 1
    return chosen


def _themes(quotes: Sequence[Quote], asked: frozenset[str]) -> Iterator[Theme]:
    left, named = list(quotes), set[str]()
    for _ in range(_MOST_THEMES):
        options = [
            (weight * sum(quote.score for quote in best), heading, best)
            for heading, members, weight in _headings(left, asked)
            if len(best := varied(members, _THEME_SIZE)) > 1
            and named.isdisjoint(set(stems(heading)) - asked)
        ]
        if not options:
            return
        _, heading, best = max(options, key=lambda option: option[0])
        yield Theme(heading, sorted(best, key=lambda quote: quote.order))
        named.update(stems(heading))
        left = [quote for quote in left if quote not in best]


def _headings(
    quotes: Sequence[Quote], asked: frozenset[str]
) -> Iterator[tuple[str, list[Quote], float]]:
    """Each possible heading, the quotes that belong under it, and how well it reads."""
    under: dict[str, list[Quote]] = defaultdict(list)
    sharing: dict[tuple[str, ...], dict[Quote, str]] = defaultdict(dict)
    for quote in quotes:
        if heading := _topical(quote.passage.section):
            under[heading].append(quote)
        for phrase in _phrases(quote.text):
            sharing[tuple(stems(phrase))].setdefault(quote, phrase)
    for heading, members in under.items():
        terms = set(stems(heading))
        others = [q for q in quotes if q not in members and terms <= q.terms and terms - asked]
        yield heading, members + others, 1.3
    for key, spellings in sharing.items():
        if len(spellings) > 1 and not asked.issuperset(key):
            spelling = Counter(spellings.values()).most_common(1)[0][0]
            yield capitalised(spelling), list(spellings), 1.0


def _topical(section: str) -> str:
    heading = _NUMBERING.sub("", section.rpartition(" > ")[2]).strip(" .:")
    if not 3 < len(heading) <= 70 or _STRUCTURAL.issuperset(stems(heading)):
        return ""
    return heading.capitalize() if heading.isupper() else heading


def _phrases(text: str) -> Iterator[str]:
    """Pairs of content words that could name a topic."""
    for first, second in pairwise(re.findall(r"[^\W\d_][\w-]{2,}|\S+", text)):
        content = all(
            word[0].isalpha() and len(word) > 2 and stems(word) for word in (first, second)
        )
        if content and not _NO_NOUN.search(second) and not first.endswith(("ly", "s")):
            yield f"{first} {second}"
