"""The first step: the questions worth training on, each set aside for SFT or for DPO."""

import hashlib
import re
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from litbrief.client import AsyncClient
from litbrief.errors import InvalidArgument
from litbrief.evaluation.files import read_records
from litbrief.text import fold
from litbrief.training.screening import cause_to_drop
from litbrief.v1.export_pb2 import ExportedReport, ExportReportsRequest
from litbrief.v1.export_pb2_grpc import ExportServiceStub
from litbrief.v1.report_pb2 import Report

CAUSES = ("tester", "bot", "duplicate", "too_short", "not_english", "not_scientific", "personal")


@dataclass(frozen=True)
class Askers:
    # Patterns of user ids, as in a shell.
    testers: Sequence[str]
    # Whoever asks more than this in one day is taken for a program, on that day.
    most_in_a_day: int


def exported(client: AsyncClient, *, questions_only: bool = False) -> AsyncIterable[ExportedReport]:
    """What may be trained on at this moment. Every step starts from it, and never from a file."""
    request = ExportReportsRequest(questions_only=questions_only)
    return ExportServiceStub(client.channel.for_stubs).ExportReports(request)


def fingerprint(question: str) -> int:
    """The same whatever the case, accents, spacing and punctuation."""
    words = " ".join(re.findall(r"\w+", fold(question)))
    return int.from_bytes(hashlib.sha256(words.encode()).digest()[:8])


def split_of(question: str, dpo_share: float) -> str:
    """A question stays on its side from one export to the next."""
    return "dpo" if fingerprint(question) < dpo_share * 2**64 else "sft"


async def screened(
    export: AsyncIterable[ExportedReport], askers: Askers, dropped: Counter[str]
) -> AsyncGenerator[str]:
    seen: set[int] = set()
    async for day in _by_day(export):
        asked = Counter(report.owner for report in day)
        for report in day:
            cause: str | None
            if any(fnmatchcase(report.owner, pattern) for pattern in askers.testers):
                cause = "tester"
            elif asked[report.owner] > askers.most_in_a_day:
                cause = "bot"
            elif (key := fingerprint(report.question)) in seen:
                cause = "duplicate"
            elif not (cause := cause_to_drop(report.question)):
                seen.add(key)
                yield report.question
                continue
            dropped[cause] += 1


async def _by_day(export: AsyncIterable[ExportedReport]) -> AsyncIterator[list[Report]]:
    day: list[Report] = []
    async for each in export:
        if day and _date(each.report) != _date(day[0]):
            yield day
            day = []
        day.append(each.report)
    yield day


def _date(report: Report) -> object:
    return report.create_time.ToDatetime().date()


def read_queries(path: Path, *splits: str) -> set[int]:
    """Only fingerprints are taken: the file can choose among questions, but cannot supply one."""
    chosen = set()
    for number, record in enumerate(read_records(path), 1):
        match record:
            case {"question": str(question), "split": "sft" | "dpo" as split}:
                if split in splits:
                    chosen.add(fingerprint(question))
            case _:
                raise InvalidArgument(
                    f'{path}, record {number}: expected a "question", and a "split" of "sft" '
                    'or "dpo", as `litbrief data queries` writes them'
                )
    return chosen
