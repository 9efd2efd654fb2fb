"""The questions of a run, each with whatever the input already has for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict, ParseError
from pydantic import BaseModel, Field, ValidationError

from litbrief.errors import InvalidArgument
from litbrief.evaluation.files import read_records
from litbrief.evaluation.responses import Response, Text
from litbrief.text import clean
from litbrief.v1.report_pb2 import Report

CASES_FILE = "cases.jsonl"
_RELATED_WORK = "What earlier work is related to this paper?\n\n{title}\n\n{abstract}"

Scores = dict[str, float | None]


class Criterion(BaseModel):
    criterion: Text = ""
    weight: float = Field(1, ge=0, allow_inf_nan=False)
    examples: list[Text] | None = None


@dataclass
class Case:
    question: str
    rubric: list[Criterion] = field(default_factory=list)
    # Unset for a question that is yet to be asked, or whose report failed.
    response: Response | None = None
    # Set where litbrief wrote it, and so all that the writer was given is known.
    report: Report | None = None
    # Set from the start only in a finished run.
    scores: Scores | None = None
    judge: str = ""
    failure: str = ""

    @property
    def unanswered(self) -> bool:
        return self.response is None and self.scores is None

    def saved(self) -> dict[str, Any]:
        """As `read_cases` takes it back."""
        return {
            "question": self.question,
            "ingredients": [criterion.model_dump() for criterion in self.rubric],
            "response": self.response and self.response.model_dump(),
            "litbrief": {"scores": self.scores, "judge": self.judge, "failure": self.failure},
        }


class _Finished(BaseModel):
    scores: Scores | None = None
    judge: str = ""
    failure: str = ""


def read_cases(path: Path) -> Iterator[Case]:
    """From a file of questions or reports, or from the folder of a finished run."""
    path = path / CASES_FILE if path.is_dir() else path
    number = 0
    for number, record in enumerate(read_records(path), 1):
        try:
            yield _case({"question": record} if isinstance(record, str) else record)
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc'])) or 'the report'}: {first['msg']}"
            raise InvalidArgument(f"{path}, record {number}: {cause}") from None
        except (ParseError, ValueError) as error:
            raise InvalidArgument(f"{path}, record {number}: {error}") from None
    if not number:
        raise InvalidArgument(f"{path} holds no questions or reports")


def question_key(question: str) -> str:
    """The same for one question in two files."""
    return " ".join(question.casefold().split())


def _case(record: Any) -> Case:
    if not isinstance(record, dict):
        raise ValueError("expected an object with a question or a report")
    finished = _Finished.model_validate(record.get("litbrief", {}))
    case = Case(_question(record), _rubric(record), **dict(finished))
    if "sections" in record and "sources" in record:  # as `--format json` writes it
        case.report = ParseDict(record, Report(), ignore_unknown_fields=True)
        if any(section.blocks for section in case.report.sections) or not record["sections"]:
            case.response = Response.of(case.report)
            return case
        case.report = None
    response = record if record.get("sections") else record.get("response", record)
    if isinstance(response, str):
        case.response = Response.model_validate_json(response)
    elif response is None:
        case.scores, case.failure = {}, case.failure or "it has no response"
    elif response is not record or "sections" in record:
        case.response = Response.model_validate(response)
    elif not case.question:
        raise ValueError('expected "question" or "sections"')
    return case


def _question(record: dict[str, Any]) -> str:
    for name in ("question", "initial_prompt", "query", "input"):
        if isinstance(record.get(name), str):
            return clean(record[name]).strip()
    if "title" in record and "abstract" in record:  # a row of DeepScholarBench
        return clean(_RELATED_WORK.format_map(record))
    return ""


def _rubric(record: dict[str, Any]) -> list[Criterion]:
    """AstaBench's ingredients, or the properties of ScholarQABench before it."""
    match record:
        case {"ingredients": list(listed)}:
            pass
        case {"metric_config": {"config": {"other_properties": list(listed)}}}:
            pass
        case _:
            listed = []
    criteria = map(Criterion.model_validate, listed)
    return [each for each in criteria if each.criterion and each.weight]
