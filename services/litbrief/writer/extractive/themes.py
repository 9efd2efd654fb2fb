"""Groups quotes under headings: the papers' own topical ones, or phrases that quotes share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from litbrief.writer.checking.words import stems
from litbrief.writer.extractive.quality import Role
from litbrief.writer.extractive.quotes import Quote, terms_of
from litbrief.writer.titles import capitalised

_MOST_THEMES = 6
_THEME_SIZE = 3
_LEAD_SIZE = 4
# Each further quote from one paper, or from under one of its headings, counts for this much less.
_AGAIN, _AGAIN_IN_THEMES = 0.85, 0.93
# To open the report, a quote has to score this share of the best one.
_DIRECT = 0.6
# A theme, or a quote outside the themes, has to score this share of the best one.
_WEAKEST = 0.4
_NUMBERING = re.compile(r"^(?:[\dIVX]+[.)]?|[A-Z][.)]|\(\w\))[\d.]*[\s|]+")
_STRUCTURAL = terms_of(
    "abstract introduction background materials methods methodology results discussion conclusions "
    "concluding remarks summary related work experiments experimental setup analysis analyses data "
    "general overview findings limitations strengths future statistical main principal key "
    "evaluation description value design area site final considerations implications comparison "
    "context contributions "
    "resumo resumen introdução resultados discussão conclusão"
)
_NO_NOUN = re.compile(r"(?:ed|ly|ing|ive|ous|al|ble|ic|ful|er|est)$")


class Theme(NamedTuple):
    heading: str
    quotes: list[Quote]


def arrange(quotes: Sequence[Quote], query: str) -> list[Theme]:
    """The most direct answers, then themes, then how the work was done and what is left open."""
    claims = [quote for quote in quotes if quote.role in (Role.FINDING, Role.BACKGROUND)]
    direct = [quote for quote in claims if quote.score >= _DIRECT * claims[0].score]
    lead = varied(direct, _LEAD_SIZE)
    rest = [quote for quote in claims if quote not in lead]
    themes = sorted(_themes(rest, terms_of(query)), key=lambda theme: theme.quotes[0].order)
    heard = {quote.document for theme in [Theme("", lead), *themes] for quote in theme.quotes}
    # Those of each paper come best first, so the last written here is its best.
    unheard = {quote.document: quote for quote in reversed(rest) if quote.document not in heard}
    further = sorted(
        (q for q in unheard.values() if q.source.pinned or q.score >= _WEAKEST * claims[0].score),
        key=lambda quote: (not quote.source.pinned, -quote.score),
    )
    methods = [quote for quote in quotes if quote.role is Role.METHOD]
    caveats = [quote for quote in quotes if quote.role is Role.CAVEAT]
    lead.sort(key=lambda quote: -quote.score)
    found = any(quote.role is Role.FINDING for quote in lead)
    arranged = [
        Theme("Main findings" if found else "Main points", lead),
        *themes,
        Theme("From other papers", further[: 2 * _THEME_SIZE]),
        Theme("How it was studied", varied(methods, _THEME_SIZE) if found or not lead else []),
        Theme("Limits and open questions", varied(caveats, _THEME_SIZE)),
    ]
    return [theme for theme in arranged if theme.quotes]


def varied(quotes: Sequence[Quote], count: int) -> list[Quote]:
    """The best few, from as many papers and parts of them as their scores allow."""
    left, chosen, used = list(quotes), list[Quote](), Counter[object]()

    def places(quote: Quote) -> tuple[object, object]:
        return quote.document, (quote.document, quote.passage.section)

    while left and len(chosen) < count:
        best = max(left, key=lambda q: q.score * _AGAIN ** sum(used[p] for p in places(q)))
        left.remove(best)
        chosen.append(best)
        used.update(places(best))
    return chosen


def _themes(quotes: Sequence[Quote], asked: frozenset[str]) -> Iterator[Theme]:
    left, named, first_value = list(quotes), list[frozenset[str]](), 0.0
    used = Counter[str]()
    for _ in range(_MOST_THEMES):
        options = []
        for heading, members, weight in _headings(left, asked):
            best, own = varied(members, _THEME_SIZE), terms_of(heading) - asked
            if len(best) > 1 and not any(own <= other or other <= own for other in named if other):
                value = sum(
                    quote.score * _AGAIN_IN_THEMES ** used[quote.document] for quote in best
                )
                options.append((weight * value, heading, best))
        value, heading, best = max(options, key=lambda option: option[0], default=(0, "", []))
        first_value = first_value or value
        if value <= _WEAKEST * first_value:
            return
        yield Theme(heading, sorted(best, key=lambda quote: quote.order))
        named.append(terms_of(heading) - asked or terms_of(heading))
        used.update(quote.document for quote in best)
        left = [quote for quote in left if quote not in best]


def _headings(
    quotes: Sequence[Quote], asked: frozenset[str]
) -> Iterator[tuple[str, list[Quote], float]]:
    """Each possible heading, the quotes that belong under it, and how well it reads."""
    under: dict[str, list[Quote]] = defaultdict(list)
    titled: dict[str, list[Quote]] = defaultdict(list)
    sharing: dict[tuple[str, ...], dict[Quote, str]] = defaultdict(dict)
    for quote in quotes:
        if heading := _topical(quote.passage.section):
            under[heading].append(quote)
        elif quote.source.metadata.title:
            titled[quote.source.metadata.title].append(quote)
        for phrase in _phrases(quote.text):
            sharing[tuple(stems(phrase))].setdefault(quote, phrase)
    for heading, members in under.items():
        terms = terms_of(heading)
        others = [quote for quote in quotes if quote not in members and terms <= quote.terms]
        distinctive = terms.isdisjoint(asked) and len(others) < len(quotes) / 6
        yield heading, members + others if distinctive else members, 1.2
    for title, members in titled.items():
        without_subtitle = re.split(r"(?<=.{25}): ", title)[0]
        yield without_subtitle, members, 0.8
    for key, spellings in sharing.items():
        recurs = len(spellings) > 2 or len({quote.document for quote in spellings}) > 1
        if recurs and not asked.issuperset(key):
            spelling = Counter(spellings.values()).most_common(1)[0][0]
            yield capitalised(spelling), list(spellings), 1.0


def _topical(section: str) -> str:
    heading = _NUMBERING.sub("", section).strip(" .:")
    # "Received 3 May 2021", or a heading that runs on into its first sentence.
    misread = re.search(r"\b(?:19|20)\d\d\b|\w{3}\. ", heading)
    if not 3 < len(heading) <= 70 or misread or terms_of(heading) <= _STRUCTURAL:
        return ""
    return heading.capitalize() if heading.isupper() and " " in heading else heading


def _phrases(text: str) -> Iterator[str]:
    """Pairs of content words that could name a topic."""
    for first, second in pairwise(re.findall(r"[^\W\d_][\w-]{2,}|\S+", text)):
        content = all(
            word[0].isalpha() and len(word) > 2 and stems(word) for word in (first, second)
        )
        if content and not _NO_NOUN.search(second) and not first.endswith(("ly", "s")):
            yield f"{first} {second}"
