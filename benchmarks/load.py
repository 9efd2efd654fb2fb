"""1,000 reports through one gateway, 200 streams at once, with every service in its own process.

The model is the paced stand-in. Its first 200 reports alter their sources, so the checker's model
has to judge every sentence; the rest quote theirs, which keeps the run short.
"""

import asyncio
import re
import statistics
import tempfile
import time
from pathlib import Path

from litbrief.client import AsyncClient
from litbrief.v1.job_pb2 import STATE_SUCCEEDED
from litbrief.v1.report_pb2 import Report
from tests.support.databases import running_opensearch, running_postgres
from tests.support.deployment import LIBRARY, QUESTION, campus_at, separate_services
from tests.support.paced_model import PacedModel, restate

STREAMS, REPORTS = 200, 1000
LONG_WORDS, SHORT_WORDS = 400, 60


class Model(PacedModel):
    """Holds the first wave until all of it has arrived, so that it really streams at once."""

    def __init__(self) -> None:
        super().__init__(self._write)
        self.ends, self.peak, self.arrived, self.gate = {}, 0, 0, asyncio.Event()

    async def complete(self, exchange):
        self.arrived += 1
        if self.arrived == STREAMS:
            self.gate.set()
        await self.gate.wait()
        await super().complete(exchange)
        self.ends[_number(exchange.prompt)] = time.monotonic()
        self.calls.clear()
        self.requests.clear()

    async def _paced(self, tokens, prompt_tokens, exchange):
        async for due in super()._paced(tokens, 0, exchange):  # a queue for prefill would thin it
            self.peak = max(self.peak, self.active)
            yield due

    def _write(self, prompt: str, _: dict) -> str:
        if _number(prompt) >= STREAMS:
            return restate(prompt, SHORT_WORDS)
        # Unlike any other report's, or the checker would remember its answers.
        return restate(prompt, LONG_WORDS).replace(" [", f" in trial {_number(prompt)} [")


async def measure(data: Path) -> dict:
    limits = {"running_reports": STREAMS, "user_active_reports": STREAMS, "log_level": "warning"}
    with (
        tempfile.TemporaryDirectory() as folder,
        running_postgres() as postgres,
        running_opensearch() as opensearch,
        Model() as model,
        separate_services(
            Path(folder), postgres, opensearch, model_url=model.url, **limits
        ) as servers,
    ):
        (gateway,) = servers["gateway"]
        async with campus_at(gateway.address) as campus:
            client = await campus.admin()
            await client.add(LIBRARY)
            megabytes, timings, slots = {}, {}, asyncio.Semaphore(STREAMS)

            async def ask(number: int) -> None:
                async with slots:
                    timings[number] = await _ask(client, number)
                megabytes[len(timings)] = _megabytes(gateway.popen.pid, "VmRSS")

            for wave in (range(STREAMS), range(STREAMS, REPORTS)):
                await asyncio.gather(*map(ask, wave))
        peak = _megabytes(gateway.popen.pid, "VmHWM")

    first = [(model.ends[number], *timings[number][:2]) for number in range(STREAMS)]
    return {
        "reports": len(timings),
        "errors": sum(not succeeded for _, _, succeeded in timings.values()),
        "streams_at_once": model.peak,
        "text_lag_p95_s": _p95([text - written for written, text, _ in first]),
        "verdict_lag_p95_s": _p95([end - written for written, _, end in first]),
        "gateway_peak_mb": peak,
        "gateway_mb_after": {done: megabytes[done] for done in (100, 200, 400, 700, 1000)},
    }


async def _ask(client: AsyncClient, number: int) -> tuple[float, float, bool]:
    """When its last text and its end arrived, and whether it succeeded at the first attempt."""
    started = await client.start(Report(question=f"{QUESTION} (Request {number}.)"))
    last_text, attempt = 0.0, 0
    async for event in client.watch(started.name):
        last_text = time.monotonic() if event.text else last_text
        attempt = event.attempt or attempt
    return last_text, time.monotonic(), event.end.state == STATE_SUCCEEDED and attempt == 1


def _number(prompt: str) -> int:
    return int(re.search(r"\(Request (\d+)\.\)", prompt)[1])


def _megabytes(pid: int, field: str) -> int:
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) // 1024


def _p95(values: list[float]) -> float:
    return round(statistics.quantiles(values, n=20)[-1], 2)
