"""Everyday jobs through each interface, on three libraries, and a whole command's first text.

The libraries are the examples, the PDFs, and the PDFs with SciFact's abstracts, which has about a
hundred times as many papers. Each figure is the median of five runs, in milliseconds. Reports are
extractive unless the paced model is named, which replays AstaBrief's real output.
"""

import asyncio
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import httpx2

from benchmarks.library_support import LITBRIEF, environment, progress, run
from litbrief.client import AsyncClient
from litbrief.v1.check_pb2 import CheckClaimsRequest
from litbrief.v1.library_pb2 import ListDocumentsRequest
from tests.support.deployment import ADMIN_KEY, LIBRARY, QUESTION, Server
from tests.support.paced_model import PacedModel, recite
from tests.support.programs import free_port

RUNS = 5
ON_PDFS = "How do herders in East Africa adapt to a changing climate?"
PAIR = {
    "claim": "Coffee prevents stroke.",
    "source": "Coffee was linked to a lower risk of stroke.",
}


async def measure(data: Path) -> dict:
    pdfs = [path for path in (data / "pdfs/pdf").iterdir() if "image-only" not in path.name]
    libraries = {
        "examples": ([LIBRARY], QUESTION),
        "pdfs": (pdfs, ON_PDFS),
        "pdfs_and_scifact": ([data / "scifact/corpus.jsonl.gz"], "How do T cells attack tumors?"),
    }
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, (paths, question) in libraries.items():
            progress(name)
            home = Path(folder, name.partition("_")[0])
            run([LITBRIEF, "add", *paths], environment(home))
            figures[name] = {"command": _commands(home, question)} | await _served(home, question)
            figures[name]["paced_model"] = _first_text(data, home, question)
    return figures


def _commands(home: Path, question: str) -> dict:
    def median(*arguments: object) -> int:
        runs = [run([LITBRIEF, *arguments], environment(home)) for _ in range(RUNS)]
        return round(1000 * statistics.median(each.seconds for each in runs))

    (pairs := home / "pairs.jsonl").write_text(json.dumps({"id": 1} | PAIR))
    report = json.loads(run([LITBRIEF, "ask", question, "--format=json"], environment(home)).output)
    assert report["sections"]
    return {
        "help": median("--help"),
        "ask": median("ask", question),
        "search": median("search", question),
        "list": median("docs", "list"),
        "export": median("reports", "show", report["name"], "-o", home / "report.docx"),
        "check": median("check", pairs),
    }


async def _served(home: Path, question: str) -> dict:
    port = free_port()
    with Server(None, home.parent, home=home, admin_key=ADMIN_KEY, http_port=port) as server:
        headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
        async with (
            AsyncClient(server.address, token=ADMIN_KEY) as client,
            httpx2.AsyncClient(base_url=f"http://127.0.0.1:{port}", headers=headers) as http,
        ):

            async def post(method: str, **body: object) -> httpx2.Response:
                return (await http.post(f"/v1/{method}", json=body)).raise_for_status()

            async def get(path: str) -> httpx2.Response:
                return (await http.get(path)).raise_for_status()

            async def ask_by_http() -> None:
                created = await post("ReportService/CreateReport", report={"question": question})
                await post("ReportService/WatchReport", name=created.json()["name"])

            report = (await client.ask(question)).name
            claims = [{"text": PAIR["claim"], "source": PAIR["source"]}]
            jobs = {
                "grpc": {
                    "ask": lambda: client.ask(question),
                    "search": lambda: client.search(question),
                    "list": lambda: client.library.ListDocuments(ListDocumentsRequest()),
                    "check": lambda: client.checks.CheckClaims(CheckClaimsRequest(claims=claims)),
                },
                "http": {
                    "ask": ask_by_http,
                    "search": lambda: post("LibraryService/Search", query=question),
                    "list": lambda: post("LibraryService/ListDocuments"),
                    "export": lambda: get(f"/{report}/export?format=docx"),
                    "check": lambda: post("CheckService/CheckClaims", claims=claims),
                },
                "web": {"report": lambda: get(f"/{report}"), "list": lambda: get("/library")},
            }
            return {
                interface: {name: await _median(job) for name, job in each.items()}
                for interface, each in jobs.items()
            }


async def _median(job: Callable[[], Awaitable[object]]) -> int:
    times = []
    for _ in range(RUNS):
        await asyncio.sleep(0.2)
        started = time.perf_counter()
        await job()
        times.append(time.perf_counter() - started)
    return round(1000 * statistics.median(times))


def _first_text(data: Path, home: Path, question: str) -> dict:
    """One run of the command, from its start, with the checker on."""
    text = (data / "astabrief-output/response.txt").read_text()
    with PacedModel(lambda prompt, _: recite(text, prompt)) as model:
        command = [LITBRIEF, "ask", question, "--format=events", "--model-url", model.url]
        started = time.perf_counter()
        asking = subprocess.Popen(command, env=environment(home), stdout=subprocess.PIPE)
        texts = [time.perf_counter() for line in asking.stdout if "text" in json.loads(line)]
        _, status, usage = os.wait4(asking.pid, 0)
        asking.returncode = os.waitstatus_to_exitcode(status)
        assert asking.returncode == 0
        return {
            "first_text": round(1000 * (texts[0] - started)),
            "whole": round(1000 * (time.perf_counter() - started)),
            "peak_mb": usage.ru_maxrss // 1024,
        }
