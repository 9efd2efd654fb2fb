"""How long a stored 5,000-word report's page and exports take, and a 10,000-paper library's pages.

Each is timed over HTTP, from request to last byte. The library is SciFact's abstracts, with
numbered copies to make up the count. The paced model server restates the retrieved passages,
and the real checker judges them.
"""

import gzip
import json
import re
import statistics
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import httpx2

from benchmarks.library_support import progress
from litbrief.reports.references import blocks_of, cited_sources
from tests.support.deployment import ADMIN_KEY, campus_in_process
from tests.support.paced_model import PacedModel, restate

PAPERS, WORDS, REPEATS = 10_000, 5_000, 9
QUESTION = "How do immune cells affect tumor growth?"


def write_library(data: Path, file: Path) -> None:
    lines = gzip.decompress((data / "scifact/corpus.jsonl.gz").read_bytes()).splitlines()
    with file.open("w") as library:
        for number, paper in enumerate(islice(cycle(map(json.loads, lines)), PAPERS)):
            item = {
                "id": number,
                "title": f"{paper['title']} ({number})",
                "abstract": f"{paper['text']} This is record {number}.",
                "author": [{"family": f"Example{number}{n}", "given": "A."} for n in range(4)],
                "issued": {"date-parts": [[2000 + number % 25]]},
                "container-title": "Journal of Examples",
            }
            library.write(f"{json.dumps(item)}\n")


async def timed(http: httpx2.AsyncClient, path: str) -> tuple[float, str]:
    started = time.perf_counter()
    reply = (await http.get(path)).raise_for_status()
    return round((time.perf_counter() - started) * 1000), reply.text


async def time_pages(url: str, report: str) -> dict[str, object]:
    exports = [f"format={kind}" for kind in ("md", "html", "docx", "bibtex", "ris", "json")]
    exports += [f"format={kind}&style=apa" for kind in ("md", "html", "docx")]
    paths = {"page": f"/{report}"} | {query: f"/{report}/export?{query}" for query in exports}
    figures: dict[str, object] = {}
    headers = {"Authorization": f"Bearer {ADMIN_KEY}"}
    async with httpx2.AsyncClient(base_url=url, headers=headers, timeout=60) as http:
        for name, path in paths.items():
            cpu = time.process_time()
            first, *rest = [(await timed(http, path))[0] for _ in range(REPEATS + 1)]
            figures[name] = {
                "first_ms": first,
                "median_ms": statistics.median(rest),
                "cpu_ms": round((time.process_time() - cpu) * 1000 / (REPEATS + 1)),
            }
        times, following, cpu = [], ["/library"], time.process_time()
        while following:
            ms, page = await timed(http, following[0])
            times.append(ms)
            following = re.findall(r'rel="next" href="([^"]+)"', page)
    figures["library"] = {
        "pages": len(times),
        "median_ms": statistics.median(times),
        "slowest_ms": max(times),
        "cpu_ms": round((time.process_time() - cpu) * 1000 / len(times)),
    }
    return figures


async def measure(data: Path) -> dict[str, object]:
    with (
        tempfile.TemporaryDirectory() as folder,
        PacedModel(lambda prompt, _: restate(prompt, WORDS), speed=50) as model,
    ):
        write_library(data, library := Path(folder, "library.jsonl"))
        settings = {"home": Path(folder, "home"), "model_url": model.url}
        async with campus_in_process(**settings, max_output_tokens=16_000) as campus:
            client = await campus.admin()
            progress("Adding the library")
            [added] = await client.add(library)
            progress("Writing the report")
            report = await client.ask(QUESTION)
            sizes = {
                "papers": added.upload.added_count if added.upload else 0,
                "words": sum(len(block.text.split()) for block in blocks_of(report)),
                "judged_sentences": sum(len(block.sentences) for block in blocks_of(report)),
                "references": len(cited_sources(report)),
            }
            return sizes | await time_pages(campus.addresses["web"], report.name)
