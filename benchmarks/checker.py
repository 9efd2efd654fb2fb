"""The checker against people's labels, on real reports, and against the clock."""

import asyncio
import gzip
import json
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from pathlib import Path
from statistics import fmean, median

from benchmarks import claims
from litbrief.reports.fold import fold
from litbrief.v1 import check_pb2
from litbrief.v1.check_pb2 import CheckClaimsRequest, Claim, Drift, Judgement, Verdict
from litbrief.v1.event_pb2 import Event, Sources
from litbrief.v1.paper_pb2 import Passage, Source
from litbrief.v1.report_pb2 import Report
from litbrief.writer.checking import Checker, CheckerSettings
from litbrief.writer.checking.checker import MAX_CLAIMS
from litbrief.writer.parsing.keys import Keys
from litbrief.writer.parsing.parser import Parser
from tests.support.paced_model import TOKEN

ALARMS = (check_pb2.VERDICT_UNSUPPORTED, check_pb2.VERDICT_CONTRADICTED)
OVERSTATED = (Drift.KIND_CAUSAL, Drift.KIND_CERTAINTY)
PACED_REPORTS, TOKENS, TOKENS_PER_SECOND = 3, 3000, 125

Written = tuple[list[Source], str]


async def measure(data: Path) -> dict:
    checker = Checker(CheckerSettings())
    started = time.perf_counter()
    checker.pull()
    load_seconds = time.perf_counter() - started
    reports = read_reports(data / "scholarqa-cs2/reports/test_qwen3_8b_sft.json.gz")
    typical = sorted(reports, key=lambda report: abs(len(TOKEN.findall(report[1])) - TOKENS))
    figures = {
        "load_seconds": round(load_seconds, 2),
        "paced": [await paced(checker, report) for report in typical[:PACED_REPORTS]],
        "scifact": await support(checker, claims.scifact(data, "dev")),
        "citation_integrity": await support(checker, claims.citation_integrity(data, "dev")),
        "exaggeration": await exaggeration(checker, data / "exaggeration/insciout_test.jsonl"),
        "reports": await shares(checker, reports),
    }
    checker.close()
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())  # noqa: ASYNC240
    return figures | {"peak_megabytes": int(peak[1]) // 1024}


async def judged(checker: Checker, pairs: Iterable[tuple[str, str]]) -> list[Judgement]:
    asked = [Claim(text=claim, source=source) for claim, source in pairs]
    found = []
    for start in range(0, len(asked), MAX_CLAIMS):
        request = CheckClaimsRequest(claims=asked[start : start + MAX_CLAIMS])
        found += (await checker.CheckClaims(request, None)).judgements
    return found


def rates(truth: Sequence[bool], called: Sequence[bool]) -> tuple[float, float]:
    """The share that is called, of the true and of the false."""
    pairs = list(zip(truth, called, strict=True))
    return fmean(c for t, c in pairs if t), fmean(c for t, c in pairs if not t)


async def support(checker: Checker, rows: list[claims.Labelled]) -> dict:
    found = await judged(checker, ((row.claim, row.source) for row in rows))
    truth = [row.supported for row in rows]
    hit, false = rates(truth, [j.support >= 0.5 for j in found])
    wolf, caught = rates(truth, [j.verdict in ALARMS for j in found])
    passed, slipped = rates(truth, [j.verdict == check_pb2.VERDICT_SUPPORTED for j in found])
    return {
        "pairs": len(rows),
        "balanced_accuracy": round((hit + 1 - false) / 2, 3),
        "supported_but_alarmed": round(wolf, 3),
        "others_alarmed": round(caught, 3),
        "supported_and_passed": round(passed, 3),
        "others_passed": round(slipped, 3),
    }


async def exaggeration(checker: Checker, path: Path) -> dict:
    rows = list(claims.json_lines(path))
    pairs = ((row["press_release_conclusion"], row["abstract_conclusion"]) for row in rows)
    flagged = [any(d.kind in OVERSTATED for d in j.drift) for j in await judged(checker, pairs)]
    caught, false = rates([row["exaggeration_label"] == "exaggerates" for row in rows], flagged)
    return {
        "pairs": len(rows),
        "balanced_accuracy": round((caught + 1 - false) / 2, 3),
        "caught": round(caught, 3),
        "false_alarms": round(false, 3),
    }


def read_reports(path: Path) -> list[Written]:
    """Each report as its model wrote it, with the snippets that it cites as its sources."""
    reports = []
    for entry in json.loads(gzip.decompress(path.read_bytes())):
        sections = entry["response"]["sections"]
        snippets: dict[str, dict[str, None]] = {}
        for cited in (cited for section in sections for cited in section["citations"]):
            snippets.setdefault(cited["id"], {}).update(dict.fromkeys(cited["snippets"]))
        sources = [
            Source(
                document=key, passages=[Passage(text=t, position=n) for n, t in enumerate(texts)]
            )
            for key, texts in snippets.items()
        ]
        text = "\n".join(f"SECTION; {section['title']}\n{section['text']}" for section in sections)
        # Added to each summary after the model had written it.
        text = re.sub(r" \(\d+ sources?\)", "", text)
        for theirs, ours in Keys(sources).of.items():
            text = text.replace(theirs, ours)
        reports.append((sources, text))
    return reports


async def writing(report: Written, due: list[float], pace: float = 0) -> AsyncIterator[Event]:
    """The report's events, a token every `pace` seconds. `due` gets each text's time."""
    sources, text = report
    parser, started, tokens = Parser(Keys(sources)), time.perf_counter(), TOKEN.findall(text)
    yield Event(sources=Sources(sources=sources))
    for number, token in enumerate(tokens, 1):
        await asyncio.sleep(started + number * pace - time.perf_counter())
        for event in parser.feed(token) + (parser.close() if number == len(tokens) else []):
            if event.HasField("text"):
                due.append(started + number * pace)
            yield event


async def paced(checker: Checker, report: Written) -> dict:
    due, tokens = [], len(TOKEN.findall(report[1]))
    ends = time.perf_counter() + tokens / TOKENS_PER_SECOND
    arrived = [
        time.perf_counter()
        async for event in checker.annotate(writing(report, due, 1 / TOKENS_PER_SECOND))
        if event.HasField("text")
    ]
    delays = [1000 * (came - wanted) for came, wanted in zip(arrived, due, strict=True)]
    return {
        "tokens": tokens,
        "last_verdict_seconds": round(time.perf_counter() - ends, 2),
        "text_delay_median_ms": round(median(delays), 1),
        "text_delay_max_ms": round(max(delays), 1),
    }


async def shares(checker: Checker, reports: list[Written]) -> dict:
    found, started = [], time.process_time()
    for written in reports:
        report = fold(Report(), [event async for event in checker.annotate(writing(written, []))])
        blocks = (block for section in report.sections for block in section.blocks)
        found += [sentence.judgement for block in blocks for sentence in block.sentences]
    verdicts = Counter(Verdict.Name(j.verdict) for j in found)
    drifts = Counter(Drift.Kind.Name(kind) for j in found for kind in {d.kind for d in j.drift})
    return {
        "reports": len(reports),
        "sentences": len(found),
        "cpu_seconds_each": round((time.process_time() - started) / len(reports), 1),
        "shares": {
            name.partition("_")[2].lower(): round(count / len(found), 3)
            for name, count in verdicts.most_common() + drifts.most_common()
        },
    }
