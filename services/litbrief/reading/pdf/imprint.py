"""Finds a paper's own DOI, year and venue among the publisher's marks."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, takewhile

from litbrief.reading.fields import DOI, YEAR, doi_in, metadata, year_in
from litbrief.reading.passages import tidy
from litbrief.reading.pdf.blocks import Block
from litbrief.reading.pdf.front import Front, letters
from litbrief.reading.pdf.words import Vocabulary
from litbrief.reading.sections import is_references
from litbrief.reading.superscripts import resolve
from litbrief.v1.paper_pb2 import Metadata

_YEAR = f"({YEAR.pattern})"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = rf"(?:\d{{1,2}}(?:st|nd|rd|th)? ?)?(?:{_MONTH} ?)?(?:\d{{1,2}}(?:st|nd|rd|th)?,? ?)?{_YEAR}"
_CITES_ITSELF = re.compile(
    r"\W*(?:citation|(?:how )?to cite|(?:please )?cite (?:this|as)|como citar|ACM Reference)",
    re.IGNORECASE,
)
# In order of trust: the volume's year is the one by which a paper is cited.
_YEAR_MARKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\({_YEAR}\),? \d+|\d \({_YEAR}\)|\b{_YEAR} ?[;,] ?\d+ ?[:,(]|\bvolume {_YEAR}"
        rf"|\b(?:vol(?:ume)?\b|v\. ?\d)[^©]{{0,40}}[ (]{_YEAR}|{_YEAR} ?\| ?vol"
        rf"|[\d)]: ?\d+[-–]\d+, {_YEAR}",
        rf"(?:published|publication|available|posted)(?: online| on| date)?:? ?{_DATE}",
        rf"(?:©|\(c\)|copyright|ⓒ|\bc(?= \d))\W{{0,4}}(?:the authors?(?:\(s\))?,? )?{_YEAR}",
    )
]
_LAST_YEAR_MARKS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:accepted|approved)(?: on| for publication)?:? ?{_DATE}",
        rf"\b(?:conference|proceedings|workshop|symposium|extended abstracts)\b.{{0,120}}?{_YEAR}",
        rf"^\W?(?:dated?: )?(?=.*{_MONTH}){_DATE}\W?$",
    )
]
_ARXIV_STAMP = re.compile(
    r"arXiv:(\d{4}\.\d{4,5}|[a-z.A-Z-]+/\d{7})v\d+ +(?:\[[\w.-]+\] +)?\d+ \w+ (\d{4})"
)
_PREPRINT = re.compile(
    r"\bpre-?print\b|submitted to|under review|manuscript submitted|not peer.reviewed|\bdraft\b",
    re.IGNORECASE,
)
_PREPRINT_DOIS = (
    "10.1101/",
    "10.64898/",
    "10.48550/",
    "10.21203/",
    "10.20944/",
    "10.2139/",
    "10.26434/",
    "10.312",
)
# What authors' templates print until the publisher fills the DOI in.
_PLACEHOLDER = re.compile(
    r"xx+x|nnn|\b0000+\b(?!-\d*[1-9])|123_4|1234567|1122445\.1122456|\.doi$|/\.*$|^10\.(?:0+|1000|1234)/",
    re.IGNORECASE,
)
_ANOTHER_WORK = re.compile(
    r"original article|refers to|see also|related|comment|correction to|erratum|data\b|dataset"
    r"|zenodo|dryad|figshare|funder|10\.13039/",
    re.IGNORECASE,
)
_NAME = r"(?:[A-Z][^\W\d_]*\.?)(?: (?:[A-Z][^\W\d_]*\.?|of|and|in|the|for|on|&|e|de)){0,9}"
_VENUE_MARKS = [
    re.compile(pattern)
    for pattern in (
        r"^(Proceedings of [^,]{5,150})",
        rf"(?:^|al\.? /? ?|This: )({_NAME})[,.]? (?:\| )?"
        rf"(?:\(?{YEAR.pattern}\)?[,;]? ?\d|\d+ \({YEAR.pattern}|\d+\(\d+\):)",
        rf"^({_NAME})(?:,| \|) (?:www\.|https://doi|DOI|Vol|VOL)",
        r"^((?:[A-Z]\w+ ){0,3}Journal of(?: [A-Z]\w+| and| of| the)+)$",
        r"^(Frontiers in(?: [A-Z]\w+| and)+)$",
    )
]
_MARK_CHARS = 700


def find_imprint(
    blocks: list[Block], front: Front, vocabulary: Vocabulary, first_page: str, subject: str
) -> Metadata:
    """`first_page` is all of that page's text; `subject` is where publishers put a citation."""
    marks = list(_marks(blocks, front))
    texts = [vocabulary.mend(block.text) for block in marks]
    stamp = _ARXIV_STAMP.search(first_page)
    is_preprint = any(_PREPRINT.search(text) for text in texts)
    lines = [tidy(resolve(line.text)) for block in marks for line in block.lines]
    return metadata(
        title=front.title,
        authors=front.authors,
        year=_year(texts, marks, stamp[2] if stamp else ""),
        doi=_doi(marks, front.title, subject, is_preprint, bool(stamp)),
        venue=_venue([subject, *lines], first_page, front.title),
        external_id=stamp[1] if stamp else "",
        url=f"https://arxiv.org/abs/{stamp[1]}" if stamp else "",
    )


def _marks(blocks: list[Block], front: Front) -> Iterator[Block]:
    """The blocks in which a paper speaks of itself, and never those in which it cites others."""
    before_references = set(takewhile(lambda block: not is_references(block.text), blocks))
    title = letters(front.title)
    for before, block in pairwise([blocks[0], *blocks]):
        if block in front.blocks:
            continue
        if block.furniture:
            if block.page <= front.page + 2:
                yield block
        elif block.page <= front.page and (block in before_references or "©" in block.text):
            if not _is_running_text(block):
                yield block
        elif (
            title
            and (block.page == front.page + 1 or block.page >= blocks[-1].page - 1)
            and _CITES_ITSELF.match(block.text)
            and title in letters(block.text)
        ):
            yield block
            if re.fullmatch(r"doi: ?\S+", before.text):
                yield before


def _is_running_text(block: Block) -> bool:
    if _CITES_ITSELF.match(block.text) or re.search("©|[Cc]opyright|[Ll]icen[cs]e", block.text):
        return False
    words = block.text.split()
    return len(block.text) > _MARK_CHARS or (
        len(words) > 12
        and sum(word.isalpha() and word.islower() for word in words) > len(words) / 2
    )


def _doi(marks: list[Block], title: str, subject: str, is_preprint: bool, on_arxiv: bool) -> str:
    """The DOI that the marks agree on. Where they leave a doubt, none.

    A publisher's DOI on a manuscript is most often left over from the template.
    """
    votes: Counter[str] = Counter()
    for block in marks:
        cites_itself = bool(title) and letters(title) in letters(block.text)
        is_manuscript = is_preprint or (on_arxiv and not cites_itself)
        for doi, before in _printed_dois(block):
            if _PLACEHOLDER.search(doi) or (is_manuscript and not doi.startswith(_PREPRINT_DOIS)):
                continue
            is_reference = re.match(r"\W?\d{1,2}\W? ?[A-Z]", before) and not block.furniture
            if cites_itself or not (is_reference or _ANOTHER_WORK.search(before[-40:] + doi)):
                votes[doi] += 1 + cites_itself + 2 * (doi == doi_in(subject))
    ranked = votes.most_common(2)
    return ranked[0][0] if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]) else ""


def _printed_dois(block: Block) -> Iterator[tuple[str, str]]:
    """Each DOI, made whole if it wraps, with what stands before it on its line."""
    lines = [re.sub("[\u200b\u00ad]", "", line.text).replace("–", "-") for line in block.lines]
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        rest = following.partition(" ")[0]
        wraps = re.search(r"\b10\.\S*$", line) and (
            line[-1] in "/-_" or (line[-1] == "." and re.match(r"[a-z\d]\S*\d", rest))
        )
        whole = line + rest if wraps else line
        for found in DOI.finditer(whole):
            # A DOI that goes on after the break would otherwise be taken for a shorter one.
            if found.end() < len(whole) or wraps or not re.fullmatch(r"[\d.-]+", following):
                yield doi_in(found[0]), whole[: found.start()]


def _year(texts: list[str], marks: list[Block], stamped: str) -> int | None:
    texts = [re.sub(r"https?://\S+|10\.\d{4,9}/\S+", "", text) for text in texts]
    cited = [
        text
        for text, block in zip(texts, marks, strict=True)
        if (block.furniture or _CITES_ITSELF.match(text)) and "ownloaded" not in text
    ]
    for candidates in (
        *(_years(pattern, texts) for pattern in _YEAR_MARKS),
        [stamped],
        [found for text in cited for found in re.findall(rf"[ (]{_YEAR}(?:[).,]| ?$)", text)[:1]],
        *(_years(pattern, texts) for pattern in _LAST_YEAR_MARKS),
    ):
        if years := Counter(filter(None, map(year_in, candidates))):
            return years.most_common(1)[0][0]
    return None


def _years(pattern: re.Pattern[str], texts: list[str]) -> list[str]:
    return [next(filter(None, found.groups())) for text in texts if (found := pattern.search(text))]


def _venue(lines: list[str], first_page: str, title: str) -> str:
    printed = letters(first_page)
    for pattern in _VENUE_MARKS:
        for line in lines:
            found = pattern.search(line)
            name = letters(found[1]) if found else ""
            is_date = re.fullmatch(
                f"{_MONTH}|spring|summer|fall|autumn|winter|volume|vol|copyright|received|accepted",
                name,
            )
            if (
                found
                and len(name) > 3
                and name in printed
                and name != letters(title)
                and not is_date
            ):
                return found[1] if found[1].count(".") > 1 else found[1].rstrip(".")
    return ""
