"""The steps that return JSON. Sentences are chosen by number, so a quote is always verbatim."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from litbrief.v1.check_pb2 import Evidence, Judgement
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Cell, Row
from litbrief.writer.checking.claims import Paper
from litbrief.writer.model.session import Model
from litbrief.writer.thinking import prompts
from litbrief.writer.thinking.asking import (
    BadReply,
    Json,
    ask,
    number,
    numbers_in,
    phrase,
    record,
    several,
    words_in,
)

_MOST_QUERIES = 4
_MOST_QUOTES = 8
_MOST_SECTIONS = 8
_MOST_COLUMNS = 5
# The outline needs the gist of each paper. The sections get all of its quotes.
_QUOTES_FOR_OUTLINE = 3


class Part(NamedTuple):
    heading: str
    # Indexes into the papers that the outline was given.
    papers: list[int]
    columns: Sequence[str] = ()


class Outline(NamedTuple):
    title: str
    parts: list[Part]


async def split_question(model: Model, question: str) -> list[str]:
    """Empty if the model cannot do it, since the question itself is always searched."""

    def read(reply: Json) -> list[str]:
        queries = reply["queries"]
        worded = map(words_in, [queries] if isinstance(queries, str) else queries)
        return list(dict.fromkeys(query[:300] for query in worded if query))[:_MOST_QUERIES]

    schema = record(queries=several(phrase(150), _MOST_QUERIES, least=1))
    try:
        return await ask(model, "split", schema, 1, lambda _: prompts.split(question), read)
    except BadReply:
        return []


def sentences_of(source: Source) -> list[Evidence]:
    """Those of the best passage first, so that the weakest are left out of a small context."""
    passages = sorted(source.passages, key=lambda passage: -passage.score)
    return Paper.of(source.document, passages).sentences


async def select_quotes(model: Model, question: str, source: Source) -> list[str]:
    texts = [sentence.text for sentence in sentences_of(source)]
    if not texts:
        return []
    chosen = await ask(
        model,
        "selection",
        record(sentences=several(number(len(texts)), _MOST_QUOTES)),
        len(texts),
        lambda count: prompts.select(question, source, texts[:count]),
        lambda reply: numbers_in(reply["sentences"], len(texts))[:_MOST_QUOTES],
    )
    return [texts[index] for index in sorted(chosen)]


async def plan(model: Model, question: str, papers: Mapping[str, Sequence[str]]) -> Outline:
    """`papers` has the quotes under each label, from "[P1] ..." on."""

    def read(reply: Json) -> Outline:
        parts: dict[str, Part] = {}
        for section in reply["sections"][:_MOST_SECTIONS]:
            heading = words_in(section["heading"])
            cited = numbers_in(section["papers"], len(papers))
            columns = dict.fromkeys(filter(None, map(words_in, section.get("columns") or ())))
            if heading and cited:
                part = Part(heading, cited, list(columns)[:_MOST_COLUMNS])
                parts.setdefault(heading.casefold(), part)
        if not parts:
            raise ValueError
        return Outline(words_in(reply.get("title") or ""), list(parts.values()))

    section = record(heading=phrase(90), papers=several(number(len(papers)), len(papers), least=1))
    section["properties"]["columns"] = several(phrase(40), _MOST_COLUMNS)
    most = min(_MOST_SECTIONS, sum(map(len, papers.values())))  # each needs a quote
    schema = record(title=phrase(120), sections=several(section, most, least=1))
    gists = {label: quotes[:_QUOTES_FOR_OUTLINE] for label, quotes in papers.items()}
    return await ask(
        model,
        "outline",
        schema,
        len(gists),
        lambda count: prompts.outline(question, dict(islice(gists.items(), count))),
        read,
    )


async def fill_row(model: Model, question: str, columns: Sequence[str], source: Source) -> Row:
    sentences = sentences_of(source)
    texts = [sentence.text for sentence in sentences]

    def cell(given: Json) -> Cell:
        evidence = [sentences[index] for index in numbers_in(given["sentences"], len(sentences))]
        answer = words_in(str(given.get("answer") or ""))
        if not (evidence and answer):
            return Cell()
        return Cell(text=answer, judgement=Judgement(evidence=evidence))

    def read(reply: Json) -> Row:
        cells = [cell(given) for _, given in zip(columns, reply["cells"], strict=True)]
        return Row(document=source.document, cells=cells)

    one = record(sentences=several(number(len(texts)), 3), answer=phrase(120))
    return await ask(
        model,
        "row",
        record(cells=several(one, len(columns), least=len(columns))),
        len(texts),
        lambda count: prompts.row(question, columns, source, texts[:count]),
        read,
    )
