"""Reads a follow-up: a further question, or an instruction about the report before it."""

import re

from litbrief.errors import InvalidArgument
from litbrief.reports.references import cited_sources
from litbrief.text import fold
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import MODE_FAST, MODE_THINKING, Report, Revision

_POLITE = re.compile(r"^(?:(?:please|now|also|(?:can|could|would) you),? )+", re.IGNORECASE)
_PAPER = r"(?:paper|article|study|source|reference|citation|document)s?\b"
_ADD = r"(?:add|include|append|insert|write|bring in|cite|use)\b"
_DROP = (
    r"(?:drop|remove|delete|exclude|omit|cut|leave out|take out|(?:do not|don't) (?:cite|use))\b"
)
# The first that matches wins.
_KINDS = [
    (kind, re.compile(pattern, re.IGNORECASE))
    for kind, pattern in (
        (
            Revision.KIND_REDO,
            r"(?:redo|rerun|regenerate|start over|try again)\b(?!.*\bsection\b)"
            r"|(?:rewrite|write|do|run|use|switch)\b.{0,30}\b(?:thinking|fast)(?: mode)?\W*$",
        ),
        (Revision.KIND_SHORTEN, r"(?:shorten|condense|trim|tighten)\b|make .* (?:shorter|concise)"),
        (Revision.KIND_ADD_SECTION, rf"{_ADD} (?:\w+ ){{0,3}}section\b(?: (?:on|about|of)\b)?"),
        (Revision.KIND_DROP_SECTION, rf"{_DROP}(?= (?:\S+ ){{0,8}}sections?\b)(?!.* from )"),
        (Revision.KIND_DROP_PAPER, rf"{_DROP}(?=.*(?:{_PAPER}|\[\d+\]|et al|\d{{4}}|\.pdf))"),
        (
            Revision.KIND_ADD_PAPER,
            rf"{_ADD} (?:(?:the|this|a) )?(?:{_PAPER}(?: (?:on|about|titled|called)\b)?"
            rf"|(?=.*(?:documents/|et al|\b(?:19|20)\d\d\b|\.pdf| paper\W*$)))",
        ),
        (Revision.KIND_REWRITE, r"(?:rewrite|reword|rephrase|revise|expand|simplify|redo|make)\b"),
        (Revision.KIND_DROP_PAPER, _DROP),
    )
]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_NUMBERED = r"\b(?:{}) #?(\d{{1,3}}(?:(?:, | and |, and )\d{{1,3}})*)\b"
_WHOLE_REPORT = re.compile(r"^\w+\W*$|\b(?:it|this|report|everything|all)\b", re.IGNORECASE)
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an the this of on in to for and by about from with et al section sections paper papers "
        "article study source reference report please drop remove delete exclude omit cut shorten "
        "rewrite make shorter leave take out",
    )
)


def read_instruction(text: str, parent: Report) -> tuple[Revision, str]:
    """What to do to `parent`, and the words that say what to search for."""
    text = _POLITE.sub("", " ".join(text.split()))
    matches = ((kind, found) for kind, pattern in _KINDS if (found := pattern.match(text)))
    kind, found = next(matches, (Revision.KIND_ASK, None))
    revision, rest = Revision(kind=kind), text[found.end() :].strip(" .:?") if found else text
    match kind:
        case Revision.KIND_REDO:
            for word, mode in (("fast", MODE_FAST), ("thinking", MODE_THINKING)):
                if word in _words(text):
                    revision.mode = mode
        case Revision.KIND_SHORTEN | Revision.KIND_REWRITE | Revision.KIND_DROP_SECTION:
            revision.sections.extend(_sections(text, parent, kind != Revision.KIND_DROP_SECTION))
        case Revision.KIND_DROP_PAPER:
            revision.documents.extend(_papers(rest, parent))
        case Revision.KIND_ADD_PAPER:
            revision.documents.extend(re.findall(r"documents/\w+", text))
    if kind in (Revision.KIND_ADD_SECTION, Revision.KIND_ADD_PAPER) and not rest:
        raise InvalidArgument("say what to add", field="question")
    return revision, rest


def _sections(text: str, parent: Report, whole_report_allowed: bool) -> list[int]:
    """Readers count the sections that have a heading, from 1."""
    headed = [index for index, section in enumerate(parent.sections) if section.title]
    said = _words(text)
    numbers = _numbers(text, "sections?")
    if "section" in fold(text):
        numbers += [place for place, word in enumerate(_ORDINALS, 1) if word in said]
        numbers += [len(headed)] if said & {"last", "final"} else []
    if numbers and all(1 <= number <= len(headed) for number in numbers):
        return sorted({headed[number - 1] for number in numbers})
    if not numbers:
        titles = [_words(section.title) for section in parent.sections]
        if len(best := _best_matches(said, titles)) == 1:
            return best
        if whole_report_allowed and "section" not in fold(text) and _WHOLE_REPORT.search(text):
            return list(range(len(parent.sections)))
    listing = "; ".join(f"{n} {parent.sections[i].title}" for n, i in enumerate(headed, 1))
    raise InvalidArgument(f"say which section, by number or heading: {listing}", field="question")


def _papers(text: str, parent: Report) -> list[str]:
    cited = cited_sources(parent)
    by_name = [source.document for source in parent.sources if source.document in text]
    numbers = [int(number) for number in re.findall(r"\[(\d{1,3})\]", text)]
    numbers += _numbers(text, _PAPER)
    if (by_name or numbers) and all(1 <= number <= len(cited) for number in numbers):
        return by_name + [cited[number - 1].document for number in numbers]
    # Dropping the wrong paper is worse than asking, so every word said has to fit it.
    said = _words(text)
    fitting = [source for source in parent.sources if said and said <= _describing_words(source)]
    if len(fitting) == 1 and not numbers:
        return [fitting[0].document]
    raise InvalidArgument(
        f'say which paper by its number in the references, 1 to {len(cited)}, as in "drop [1]"',
        field="question",
    )


def _describing_words(source: Source) -> set[str]:
    paper = source.metadata
    names = " ".join(f"{author.given} {author.family}" for author in paper.authors)
    return _words(f"{paper.title} {names} {paper.year} {paper.doi} {source.filename}")


def _numbers(text: str, noun: str) -> list[int]:
    lists = re.findall(_NUMBERED.format(noun), text, re.IGNORECASE)
    return [int(number) for number in re.findall(r"\d+", " ".join(lists))]


def _best_matches(said: set[str], candidates: list[set[str]]) -> list[int]:
    scores = [(len(said & words), -len(words - said)) for words in candidates]
    return [index for index, score in enumerate(scores) if score[0] and score == max(scores)]


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", fold(text).replace("'s ", " "))) - _FILLER
