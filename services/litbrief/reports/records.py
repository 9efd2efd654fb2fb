"""A report's cited papers as BibTeX and RIS. An unknown field is left out."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from litbrief.reports.references import cited_sources, title_of
from litbrief.text import clean, fold
from litbrief.v1.paper_pb2 import Author, Source
from litbrief.v1.report_pb2 import Report

_SMALL_WORDS = frozenset({"a", "an", "the", "on", "of", "in", "to", "for"})
# Braces become commands because BibTeX counts them even after a backslash.
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_"}
    | {
        "\\": r"\textbackslash{}",
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
        "@": "{@}",
    }
)
_LIGATURE = re.compile(r"([-'])(?=\1)")
_IN_A_LINK = str.maketrans({"{": "%7B", "}": "%7D", "\\": "%5C"})


def citation_keys(sources: Iterable[Source]) -> dict[str, str]:
    """As in "li2021mites-3fa2c1". A paper has the same key whatever is cited beside it."""
    keys = {source.document: _key(source) for source in sources}
    uses = Counter(keys.values())  # more than one only for copies of a paper
    return {name: key if uses[key] == 1 else f"{key}-{_digest(name)}" for name, key in keys.items()}


def to_bibtex(report: Report) -> str:
    return "\n".join(_bibtex(source, key) for source, key in _keyed(report))


def to_ris(report: Report) -> str:
    return "\r\n".join(_ris(source, key) for source, key in _keyed(report))


def _keyed(report: Report) -> Iterator[tuple[Source, str]]:
    sources = cited_sources(report)
    return zip(sources, citation_keys(sources).values(), strict=True)


def _key(source: Source) -> str:
    paper, title = source.metadata, fold(title_of(source))
    family = "".join(re.findall("[a-z]", fold(paper.authors[0].family))) if paper.authors else ""
    word = next((w for w in re.findall("[a-z0-9]+", title) if w not in _SMALL_WORDS), "")
    stem = f"{family[:20]}{paper.year or ''}{word[:20]}" or "paper"
    return f"{stem}-{_digest(paper.doi.lower() or title)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def _line(text: str) -> str:
    return " ".join(clean(text).split())


def _latex(text: str) -> str:
    return _LIGATURE.sub(r"\1{}", _line(text).translate(_LATEX))


def _bibtex_name(author: Author) -> str:
    family, given = _latex(author.family), _latex(author.given)
    if not given or re.search(r"[\s,]", family) or family.lower() == "and":
        family = f"{{{family}}}"
    if re.search(r",|\band\b", given, re.IGNORECASE):
        given = f"{{{given}}}"
    return f"{family}, {given}" if given else family


def _bibtex(source: Source, key: str) -> str:
    paper = source.metadata
    fields = {
        "author": " and ".join(map(_bibtex_name, paper.authors)),
        # The second pair of braces keeps "IL-6" from being set in lower case.
        "title": paper.title and f"{{{_latex(paper.title)}}}",
        "journal": _latex(paper.venue),
        "year": paper.year,
        "volume": _latex(paper.volume),
        "number": _latex(paper.issue),
        "pages": _latex(paper.pages).replace("-", "--"),
        "doi": _line(paper.doi).translate(_IN_A_LINK),
        "url": _line(paper.url).translate(_IN_A_LINK),
        "keywords": ", ".join(map(_latex, paper.subjects)),
        "note": "" if paper.title else _latex(source.filename),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if paper.venue else 'misc'}{{{key},\n{lines}}}\n"


def _ris_name(author: Author) -> str:
    """An organisation ends in a comma, and doubles its own."""
    if author.given:
        return f"{author.family}, {author.given}"
    return f"{author.family.replace(',', ',,')},"


def _ris(source: Source, key: str) -> str:
    paper = source.metadata
    first_page, _, last_page = paper.pages.partition("-")
    tags = [
        ("TY", "JOUR" if paper.venue else "GEN"),
        ("ID", key),
        *(("AU", _ris_name(author)) for author in paper.authors),
        ("TI", paper.title),
        ("T2", paper.venue),
        ("PY", str(paper.year or "")),
        ("VL", paper.volume),
        ("IS", paper.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("DO", paper.doi),
        ("UR", paper.url),
        *(("KW", subject) for subject in paper.subjects),
        ("N1", "" if paper.title else source.filename),
    ]
    return "".join(f"{tag}  - {_line(value)}\r\n" for tag, value in tags if value) + "ER  - \r\n"
