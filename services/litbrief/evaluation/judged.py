"""ScholarQA-CS2's four metrics, and pairwise wins. A score is None where the judge gave none."""

import re
from statistics import fmean
from typing import Any, NamedTuple

from litbrief.evaluation import prompts
from litbrief.evaluation.cases import Criterion, Scores
from litbrief.evaluation.judge import Judge
from litbrief.evaluation.responses import Cited, Response, Section
from litbrief.reports.astabench import letters_of
from litbrief.text import sentences
from litbrief.writer.thinking.asking import Json, number, phrase, record, several

JUDGED = ("rubric_score", "answer_precision", "citation_precision", "citation_recall")

_MOST_CLAIMS = 200


class Claim(NamedTuple):
    recall: float
    # Unset for a claim with no citation.
    precision: float | None


async def judged_scores(
    judge: Judge, question: str, response: Response, rubric: list[Criterion]
) -> Scores:
    scores: Scores
    if not response.parts:  # no answer earns nothing, whatever a judge would say
        scores = dict.fromkeys(JUDGED, 0.0) | ({} if rubric else {"rubric_score": None})
    else:
        text = response.judged_text
        scores = {
            "rubric_score": await _rubric_score(judge, question, text, rubric) if rubric else None,
            "answer_precision": await _precision(judge, question, text) if question else None,
            **await _citation_scores(judge, response),
        }
    known = [score for score in scores.values() if score is not None]
    return scores | {"judged_mean": fmean(known) if len(known) == len(JUDGED) else None}


async def first_wins(
    judge: Judge, question: str, first: Response, second: Response
) -> float | None:
    """1 or 0 if the judge picks the same report in both orders, and otherwise 0.5."""
    schema = record(reason=phrase(600), better={"type": "string", "enum": ["A", "B", "tie"]})

    async def a_wins(a: Response, b: Response) -> float | None:
        text = prompts.prompt(
            prompts.PAIRWISE, question=question, report_a=_headed(a), report_b=_headed(b)
        )
        return await judge.ask("pairwise", text, schema, read)

    def read(reply: Json) -> float:
        return {"a": 1.0, "b": 0.0, "tie": 0.5}[str(reply["better"]).strip().lower()]

    forward, backward = await a_wins(first, second), await a_wins(second, first)
    if forward is None or backward is None:
        return None
    return forward if forward == 1 - backward else 0.5


def _headed(response: Response) -> str:
    return "\n\n".join(f"{part.title}\n{part.judged_text}".strip() for part in response.parts)


async def _rubric_score(
    judge: Judge, question: str, text: str, rubric: list[Criterion]
) -> float | None:
    def read(reply: Json) -> float:
        grades = _whole_numbers(reply["grades"], range(3))
        earned = sum(grade / 2 * each.weight for grade, each in zip(grades, rubric, strict=True))
        return earned / sum(each.weight for each in rubric)

    criteria = "\n".join(
        f"{place}. {each.criterion}" + "".join(f"\n   Example: {e}" for e in each.examples or ())
        for place, each in enumerate(rubric, 1)
    )
    schema = record(grades=several({"type": "integer", "enum": [0, 1, 2]}, *[len(rubric)] * 2))
    asked = prompts.prompt(prompts.RUBRIC, question=question, report=text, criteria=criteria)
    return await judge.ask("rubric", asked, schema, read)


async def _precision(judge: Judge, question: str, text: str) -> float | None:
    paragraphs = re.split(r"\n\s*\n", text)
    count = len(paragraphs)

    def read(reply: Json) -> float:
        return 1 - len(set(_whole_numbers(reply["irrelevant"], range(1, count + 1)))) / count

    numbered = "\n\n".join(f"Paragraph {n}: {words}" for n, words in enumerate(paragraphs, 1))
    asked = prompts.prompt(prompts.RELEVANCE, question=question, report=numbered)
    return await judge.ask(
        "relevance", asked, record(irrelevant=several(number(count), count)), read
    )


async def _citation_scores(judge: Judge, response: Response) -> Scores:
    claims: list[Claim] = []
    for part in response.parts:
        if (found := await _claims(judge, part)) is None:
            return {"citation_precision": None, "citation_recall": None}
        claims += found
    precisions = [claim.precision for claim in claims if claim.precision is not None]
    return {
        "citation_precision": fmean(precisions or [0]),
        "citation_recall": fmean([claim.recall for claim in claims] or [0]),
    }


async def _claims(judge: Judge, part: Section) -> list[Claim] | None:
    if not part.citations:
        return [Claim(0, None) for _ in sentences(part.judged_text)]
    credit = {_bare(c.id): 1 if has_excerpts(c, part.text) else 0.5 for c in part.citations}

    def read(reply: Json) -> list[Claim]:
        return [read_claim(claim) for claim in _list(reply["claims"])]

    def read_claim(claim: Json) -> Claim:
        earned = [credit[name] for name in set(map(_bare, _list(claim["supporting"])))]
        cited = len(earned) + len(set(map(_bare, _list(claim["not_supporting"]))))
        if not isinstance(claim["fully_supported"], bool):
            raise TypeError
        recall = max(earned, default=0) if claim["fully_supported"] else 0
        return Claim(recall, sum(earned) / cited if cited else None)

    references = "\n\n".join(
        f"{cited.id}: {' ... '.join(cited.snippets)}"
        if credit[_bare(cited.id)] == 1
        else f"{cited.id}: only the title is known: {cited.title}"
        for cited in part.citations
    )
    ids = several({"type": "string", "enum": [c.id for c in part.citations]}, len(part.citations))
    claim = record(
        opening=phrase(60), supporting=ids, not_supporting=ids, fully_supported={"type": "boolean"}
    )
    asked = prompts.prompt(prompts.CITATIONS, text=part.judged_text, references=references)
    return await judge.ask("citations", asked, record(claims=several(claim, _MOST_CLAIMS)), read)


def has_excerpts(cited: Cited, text: str) -> bool:
    """If any snippet only repeats the title or the text, AstaBench goes by the title alone."""
    written, title = letters_of(text), letters_of(cited.title)
    snippets = [letters_of(snippet) for snippet in cited.snippets]
    return bool(snippets) and not any(each in written or each == title for each in snippets)


def _bare(marker: object) -> str:
    return re.sub(r"[\[\]()]", "", str(marker)).strip()


def _list(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value


def _whole_numbers(values: object, allowed: range) -> list[int]:
    if not all(type(value) is int and value in allowed for value in _list(values)):
        raise ValueError
    return _list(values)
