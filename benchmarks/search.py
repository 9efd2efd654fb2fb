"""Search and loading at 100,000 passages, on each index.

Synthetic: each passage is SciFact's sentences drawn at random, ten passages to a paper, and every
vector is a hashed bag of words from a local stand-in endpoint. The queries are SciFact's own. The
real embedder's time for one query is measured apart, and is added in `p95_with_embedder_ms`.
The rest is real: `litbrief add`, then one search at a time through the gateway of `serve`.
`outside_the_model_p95_s` is a whole checked report's time, less its call to the paced model.
"""

import gzip
import json
import os
import random
import socket
import sqlite3
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path

import numpy as np

from benchmarks.library_support import LITBRIEF, environment, progress
from benchmarks.retrieval import queries
from litbrief.client import AsyncClient
from litbrief.retriever.embedder import Embedder
from litbrief.retriever.settings import RetrieverSettings
from litbrief.text import sentences
from tests.retriever.embedding_server import EmbeddingServer
from tests.support.databases import running_opensearch
from tests.support.paced_model import PacedModel, reword
from tests.support.programs import Process, free_port

PAPERS, PASSAGES_EACH = 10_000, 10
WARM_UP, REPORTS, REPORT_WORDS = 100, 20, 300


async def measure(data: Path) -> dict:
    asked = list(queries(data, "scifact").values())
    warm_up = list(queries(data, "scifact", tuning=True).values())[:WARM_UP]
    embedder = Embedder(RetrieverSettings())
    await embedder.queries(["Load the model."])
    embedding_ms = np.array([await _milliseconds(embedder.queries([text])) for text in asked])

    async def on_index(name: str, **settings: object) -> dict:
        env = environment(home := Path(scratch, name), **settings)
        env |= {"LITBRIEF_EMBEDDER": "bag-of-words", "LITBRIEF_EMBEDDER_URL": endpoint.url}
        progress(f"loading, {name}")
        figures = _load(corpus, home, env)
        progress(f"searching, {name}")
        # The stand-in's vectors are no guide to relevance, so every reply is to be full.
        env |= {"LITBRIEF_MODEL_URL": model.url, "LITBRIEF_MIN_RELEVANCE": "0"}
        async with _served(home, env) as client:
            times = np.array([await _milliseconds(client.search(q)) for q in warm_up + asked])
            outside = [await _outside_the_model(client, model, q) for q in asked[:REPORTS]]
        times = times[WARM_UP:]
        return figures | {
            "outside_the_model_p95_s": round(np.percentile(outside, 95), 2),
            "median_ms": round(np.median(times), 1),
            "p95_ms": round(np.percentile(times, 95), 1),
            "p95_with_embedder_ms": round(np.percentile(times + embedding_ms, 95), 1),
        }

    with (
        tempfile.TemporaryDirectory() as scratch,
        EmbeddingServer() as endpoint,
        PacedModel(lambda prompt, _: reword(prompt, REPORT_WORDS)) as model,
    ):
        _write_corpus(data, corpus := Path(scratch, "corpus.jsonl"))
        embedded = await on_index("embedded")
        embedded["index_mb"] = _megabytes(Path(scratch, "embedded/index"))
        with running_opensearch(heap="1g") as server:
            remote = await on_index("opensearch", opensearch_url=server.url)
            remote["index_mb"] = _opensearch_megabytes(server.url)
    return {"embedded": embedded, "opensearch": remote}


def _write_corpus(data: Path, path: Path) -> None:
    with gzip.open(data / "scifact/corpus.jsonl.gz", "rt") as lines:
        records = [json.loads(line) for line in lines]
    pool, chooser = [each for r in records for each in sentences(r["text"])], random.Random(0)
    with path.open("w") as file:
        for number in range(PAPERS):
            text = ""
            while len(text) < PASSAGES_EACH * 1000:
                text += chooser.choice(pool) + " "
            record = {"_id": str(number), "title": chooser.choice(records)["title"], "text": text}
            file.write(json.dumps(record) + "\n")


def _load(corpus: Path, home: Path, env: dict[str, str]) -> dict:
    loader = subprocess.Popen([LITBRIEF, "add", corpus], env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(loader.pid, 0)
    loader.returncode = os.waitstatus_to_exitcode(status)
    assert loader.returncode == 0
    with closing(sqlite3.connect(home / "litbrief.db")) as store:
        rows = store.execute("SELECT create_time, passage_count FROM documents ORDER BY id")
        times, counts = np.array(rows.fetchall()).T
        free = store.execute("SELECT * FROM pragma_freelist_count, pragma_page_size").fetchone()
    total = counts.cumsum()

    def microseconds_each(first: float, last: float) -> int:
        start, end = np.interp([first, last], total, times)
        return round((end - start) / (last - first) * 1e6)

    return {
        "passages": int(total[-1]),
        "us_per_passage_from_10k_to_30k": microseconds_each(10_000, 30_000),
        "us_per_passage_in_last_20k": microseconds_each(total[-1] - 20_000, total[-1]),
        "loader_peak_mb": round(usage.ru_maxrss / 1024),
        "store_mb": round(((home / "litbrief.db").stat().st_size - free[0] * free[1]) / 2**20),
    }


@asynccontextmanager
async def _served(home: Path, env: dict[str, str]) -> AsyncIterator[AsyncClient]:
    port = free_port()

    def listening() -> bool:
        socket.create_connection(("127.0.0.1", port)).close()
        return True

    command = [LITBRIEF, "serve", "--port", str(port)]
    with Process(command, ready=listening, log=home / "serve.log", env=env):
        token = (home / "token").read_text()
        async with AsyncClient(f"127.0.0.1:{port}", token=token) as client:
            yield client


async def _outside_the_model(client: AsyncClient, model: PacedModel, question: str) -> float:
    whole = await _milliseconds(client.ask(question)) / 1000
    call = model.calls.pop()
    return whole - (call["end"] - call["start"])


async def _milliseconds(work) -> float:
    started = time.perf_counter()
    await work
    return (time.perf_counter() - started) * 1000


def _megabytes(folder: Path) -> int:
    return round(sum(path.stat().st_size for path in folder.rglob("*")) / 2**20)


def _opensearch_megabytes(url: str) -> int:
    with urllib.request.urlopen(f"{url}/litbrief-*/_stats/store") as reply:
        return round(json.load(reply)["_all"]["primaries"]["store"]["size_in_bytes"] / 2**20)
