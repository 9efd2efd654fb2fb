"""Pairs of reports on which two judges agree, and how far those judges agree with users."""

from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from litbrief.errors import Error
from litbrief.evaluation.judge import Judge
from litbrief.evaluation.judged import first_wins
from litbrief.evaluation.parallel import in_parallel
from litbrief.evaluation.responses import Response
from litbrief.evaluation.summary import Summary, estimate
from litbrief.training.fast_format import FastFormat, Turns, completion, flaw
from litbrief.training.queries import fingerprint
from litbrief.v1.export_pb2 import ExportedReport
from litbrief.v1.paper_pb2 import Source
from litbrief.v1.report_pb2 import Report
from litbrief.writer.model.session import Model
from litbrief.writer.passages import passage_count
from litbrief.writer.thinking.asking import tries

ABOUT = (
    "Each example is Fast's prompt for a question and its passages, and two models' reports from "
    "it, in TRL's conversational preference format. Two model judges, each in both orders, "
    "preferred the chosen one."
)

Verdicts = list[float | None]


@dataclass
class Pairs:
    fast: FastFormat
    generators: Sequence[Model]
    judges: Sequence[Judge]
    # The queries that are still to be written on.
    wanted: set[int]
    # All that passed screening. Users' preferences on any other question are left alone.
    screened: set[int]
    dropped: Counter[str] = field(default_factory=Counter)
    # How often the first generator's report was chosen, and how often the second's.
    wins: list[int] = field(default_factory=lambda: [0, 0])
    # For each preference of a user, whether each judge shared it.
    _beside_users: list[Verdicts] = field(default_factory=list)

    async def of(
        self, export: AsyncIterable[ExportedReport], concurrency: int
    ) -> AsyncGenerator[dict[str, Turns]]:
        async with aclosing(in_parallel(self._take, export, concurrency)) as examples:
            async for example in examples:
                if example:
                    yield example

    def agreement(self) -> Summary:
        """Of the users' preferences on which a judge took a side, the share with the same side."""
        sides = self._beside_users
        of_judges = {
            name: estimate(each[place] for each in sides if each[place] != 0.5)
            for place, name in enumerate(("judge", "second_judge"))
        }
        together = estimate(_unanimous(each) for each in sides)
        return {"user_preferences": len(sides), **of_judges, "both_judges": together}

    async def _take(self, each: ExportedReport) -> dict[str, Turns] | None:
        report, key = each.report, fingerprint(each.report.question)
        self.fast.confirm(report.writer)
        if to_write := key in self.wanted and bool(report.sources):
            self.wanted.remove(key)
        for rival in each.preferred_to:
            if key in self.screened and fingerprint(rival.question) == key:
                self._beside_users.append(await self._verdicts(report, rival))
        if not to_write:
            return None
        if isinstance(outcome := await self._pair(report.question, report.sources), str):
            self.dropped[outcome] += 1
            return None
        return outcome

    async def _pair(self, question: str, sources: Sequence[Source]) -> dict[str, Turns] | str:
        """The example, or the cause for having none."""
        if not (pair := await self._written(question, sources)):
            return "not_written"
        if completion(pair[0]) == completion(pair[1]):
            return "identical"
        verdicts = await self._verdicts(*pair)
        if (first_won := _unanimous(verdicts)) is None:
            return "unjudged" if None in verdicts else "no_agreement"
        winner = 0 if first_won else 1
        chosen, rejected = pair[winner], pair[1 - winner]
        if cause := flaw(chosen):
            return cause
        self.wins[winner] += 1
        return {
            "prompt": self.fast.prompt(chosen),
            "chosen": completion(chosen),
            "rejected": completion(rejected),
        }

    async def _written(self, question: str, sources: Sequence[Source]) -> list[Report]:
        """Both from one prompt: where one model has room for fewer passages, both get those."""
        while True:
            try:
                pair: list[Report] = [
                    await tries(model)(self.fast.write, model, question, sources)
                    for model in self.generators
                ]
            except Error as error:
                if error.reason in ("MODEL_EMPTY_REPLY", "CONTEXT_TOO_SMALL"):
                    return []
                raise
            if pair[0].sources == pair[1].sources:
                return pair
            sources = min((report.sources for report in pair), key=passage_count)

    async def _verdicts(self, first: Report, second: Report) -> Verdicts:
        responses = Response.of(first), Response.of(second)
        return [await first_wins(judge, first.question, *responses) for judge in self.judges]


def _unanimous(verdicts: Verdicts) -> float | None:
    return verdicts[0] if set(verdicts) in ({0}, {1}) else None
