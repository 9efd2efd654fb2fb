"""Reads years, authors and venues out of a question.

A wrong filter hides evidence, so words count only where they describe publications:
"papers from 2008" is a filter, and "the 2008 financial crisis" is a topic.
"""

import re
from collections.abc import Iterator

from litbrief.text import Span, sentence_spans
from litbrief.v1.paper_pb2 import Filters

_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_YEAR = r"(?:19|20)\d\d\b"
# A year ends its phrase, unlike in "since 2008 crisis measures" or "after 2000 cycles".
_PHRASE_ENDS = (
    r"(?=\s*(?:[.,;:?!)]|$)|\s+(?:on|onwards?|about|in|at|by|and|or|that|which|for|to|regarding"
    r"|only|say|says|show|shows|suggest|find|found|report|tell|have|has|are|is|with|please"
    r"|(?:discuss|examin|address|describ|compar|us|cover|investigat|propos)(?:e|es|ed|ing)?)\b)"
)
_WORKS = (
    r"papers?|articles?|publications?|preprints?|stud(?:y|ies)|literature|research|works?"
    r"|sources|references|reviews"
)
_PUBLISHED = r"published|authored"
_CUE = re.compile(
    rf"\b(?:{_WORKS})\b|\b(?={_PUBLISHED})|^\W*(?:please )?(?:only|(?:limit|restrict)\w* to)\b",
    re.IGNORECASE,
)
# What is known since a year was published since that year, wherever the year stands.
_KNOWLEDGE = re.compile(
    rf"\b(?:{_WORKS}|published|advances|developments|progress|findings|evidence|known|learn(?:ed|t)"
    r"|discovered|proposed|reported|new|recent|latest)\b",
    re.IGNORECASE,
)
_EXCLUSION = re.compile(
    r"(?:\b(?:not|no|exclud\w+|except|ignor\w+|without|other than|beyond|besides|unlike|versus"
    r"|apart from|compared? (?:to|with)|differ\w* from|build\w* on|built on|since|after"
    r"|cit(?:e|es|ing))|n't)\s+(?:\w+\s+){0,2}$",
    re.IGNORECASE,
)
_LEAD = (
    r"(?i:[\s,(]{0,4}(?:and\s+)?(?:(?:that|which)\s+)?(?:(?:were|was|are|have been|has been)\s+)?"
    rf"(?P<published>(?:{_PUBLISHED}|written|appeared|appearing|presented|dated)\s+)?(?:only\s+)?)"
)
_SINCE = (
    rf"(?:(?:since|in or after)\s+(?P<since>{_YEAR})|(?:after|newer than)\s+(?P<after>{_YEAR})"
    rf"|(?:(?:from|in)\s+)?(?P<onward>{_YEAR})\s+(?:onwards?|(?:or|and) (?:later|newer|after)"
    r"|to (?:date|now|today|(?:the )?present))"
    r"|(?:in|from|over|within|during|of)\s+the\s+(?:last|past)\s+"
    rf"(?:(?P<count>\d\d?|{'|'.join(_NUMBERS)})\s+)?(?P<unit>year|decade)s?\b)"
)
_UNTIL = (
    rf"(?:(?:(?:between|from|in|during)\s+)?(?P<first>{_YEAR})\s*(?:[-–—]|to|and|or|through|until)"
    rf"\s*(?P<last>{_YEAR})|(?:before|prior to)\s+(?P<before>{_YEAR})"
    rf"|(?:until|up to|through|in or before)\s+(?P<until>{_YEAR})"
    rf"|(?:(?:from|in)\s+)?(?P<backward>{_YEAR})\s+(?:or|and) (?:earlier|older|before)"
    rf"|(?:in|from|during)\s+(?P<year>{_YEAR}))"
)
_CAPITALISED = r"(?:[^\W\d_a-z]\.|[^\W\d_a-z][\w'’&-]*)"
_PERSON = rf"(?:(?:van|von|de|der|den|da|di|la|le)\s+){{0,2}}{_CAPITALISED}"
_NAME = rf"{_PERSON}(?:\s+{_PERSON}){{0,3}}"
_VENUE = rf"(?:arXiv|bioRxiv|medRxiv|eLife|{_CAPITALISED}(?:\s+(?:(?:of|on|the)\s+){{0,2}}{_CAPITALISED}){{0,7}})"  # noqa: E501
_OR = r"(?:,\s+(?:and\s+|or\s+)?|\s+(?:and|or|&)\s+)"
_WORD_ENDS = r"(?![\w'’-])"

_YEARS_CLAUSE = re.compile(rf"{_LEAD}(?i:(?:{_SINCE}|{_UNTIL}){_PHRASE_ENDS})\)?")
_SINCE_ANYWHERE = re.compile(rf"\s?\b{_SINCE}{_PHRASE_ENDS}", re.IGNORECASE)
_AUTHORS_CLAUSE = re.compile(
    rf"{_LEAD}by\s+(?P<names>{_NAME}(?:{_OR}{_NAME}){{0,9}}){_WORD_ENDS}"
    r"(?:\s+et\s+al\.?|\s+and\s+(?:colleagues|co-?workers))?"
)
_VENUES_CLAUSE = re.compile(
    rf"{_LEAD}(?:in|at|from)\s+(?:the\s+)?(?P<journal>(?:journal|conference|venue)s?\s+)?"
    rf"(?P<names>{_VENUE}(?:{_OR}(?:the\s+)?{_VENUE}){{0,9}}){_WORD_ENDS}"
    rf"(?:\s+(?P<year>{_YEAR}))?"
)
# Without "published", "studies in China" and "papers in NLP" look just like "papers in Nature".
_KNOWN_VENUE = re.compile(
    r"\b(?:Journal|Proceedings|Conference|Transactions|Letters|Annals|Lancet|JAMA|BMJ|NEJM|PNAS"
    r"|PLOS|PLoS|eLife|(?:ar|bioR|medR)[Xx]iv|NeurIPS|ICML|ICLR|AAAI|IJCAI|CVPR|ICCV|ECCV|EMNLP"
    r"|NAACL|SIGIR|SIGMOD|VLDB)\b|^(?:Nature|Science|ACL)$"
)
_NOT_A_NAME = re.compile(
    r"(?:English|German|French|Spanish|Portuguese|Italian|Russian|Chinese|Japanese|Korean|Arabic"
    r"|American|European|African|Asian|Indian|Indigenous|Black|China|India|Europe|Africa|Asia"
    r"|Japan|Germany|Brazil|US|USA|UK|United \w+|AI|LLMs?|ChatGPT|PhD|January|February|March"
    r"|April|May|June|July|August|September|October|November|December)$"
)


def read_filters(question: str, this_year: int) -> tuple[Filters, str]:
    """The filters that `question` sets, and the question without the words that set them."""
    readings = [
        (Span(start + span.start, start + span.end), reading)
        for start, end in sentence_spans(question)
        for span, reading in _read_sentence(question[start:end], this_year)
    ]
    # "Papers before 2010 against papers after 2015" wants both periods.
    if sum(_has_years(reading) for _, reading in readings) > 1:
        readings = [(span, reading) for span, reading in readings if not _has_years(reading)]

    filters, kept, position = Filters(), [], 0
    for span, reading in sorted(readings, key=lambda pair: pair[0]):
        filters.MergeFrom(reading)
        kept.append(question[position : span.start])
        position = span.end
    return filters, "".join([*kept, question[position:]])


def _read_sentence(sentence: str, this_year: int) -> Iterator[tuple[Span, Filters]]:
    """Each run of clauses that follows a word for publications, as in "papers by Li since 2020"."""
    position, mentions_years = 0, False
    for cue in _CUE.finditer(sentence):
        if cue.start() < position:
            continue
        position, reading = cue.end(), Filters()
        while end := _read_clause(sentence, position, reading, this_year):
            position = end
        mentions_years |= _has_years(reading)
        excluded = _EXCLUSION.search(sentence, max(0, cue.start() - 40), cue.start())
        if position > cue.end() and not excluded:
            yield Span(cue.end(), position), reading

    since = None if mentions_years else _SINCE_ANYWHERE.search(sentence)
    alone = since and not re.search(_YEAR, sentence[: since.start()] + sentence[since.end() :])
    if since and alone and _KNOWLEDGE.search(sentence):
        reading = Filters()
        _read_years(since, reading, this_year)
        if 1950 <= reading.year_from <= this_year:
            yield Span(*since.span()), reading


def _read_clause(sentence: str, position: int, into: Filters, this_year: int) -> int | None:
    """Where the clause at `position` ends, if there is one."""
    if clause := _YEARS_CLAUSE.match(sentence, position):
        _read_years(clause, into, this_year)
    elif (clause := _AUTHORS_CLAUSE.match(sentence, position)) and (names := _names(clause)):
        into.authors.extend(names)
    elif (clause := _VENUES_CLAUSE.match(sentence, position)) and (names := _names(clause)):
        said_so = clause["journal"] or (clause["published"] or "").lower().startswith("published")
        if not (said_so or all(map(_KNOWN_VENUE.search, names))):
            return None
        into.venues.extend(names)
        _read_years(clause, into, this_year)
    else:
        return None
    return clause.end()


def _read_years(clause: re.Match[str], into: Filters, this_year: int) -> None:
    said = {name: words for name, words in clause.groupdict().items() if words}
    for name, shift in (("since", 0), ("onward", 0), ("first", 0), ("year", 0), ("after", 1)):
        if name in said:
            into.year_from = int(said[name]) + shift
    for name, shift in (("until", 0), ("backward", 0), ("last", 0), ("year", 0), ("before", -1)):
        if name in said:
            into.year_to = int(said[name]) + shift
    if "unit" in said:
        words = said.get("count", "one").lower()
        count = int(words) if words.isdigit() else _NUMBERS.index(words) + 1
        into.year_from = this_year - count * (10 if said["unit"].lower() == "decade" else 1)


def _names(clause: re.Match[str]) -> list[str]:
    names = [re.sub(r"^[Tt]he\s+", "", name) for name in re.split(_OR, clause["names"])]
    return [] if any(map(_NOT_A_NAME.match, names)) else names


def _has_years(filters: Filters) -> bool:
    return filters.HasField("year_from") or filters.HasField("year_to")
