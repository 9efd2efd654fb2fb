"""Adding PDFs, beside PaperQA2: the same files, embedding model and passage size.

Each side is timed as a whole process with its models already on disk. PaperQA2 is also timed from
after its imports, and the headline compares our whole command with that shorter time. Ours is
the median of three runs, one before the peer's and two after. Scans are left out, as PaperQA2
cannot read them. It runs from the virtual environment that
LITBRIEF_BENCHMARK_PAPERQA names, or else from one that is made in the user's cache folder.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import platformdirs
import pypdfium2

from benchmarks.library_support import LITBRIEF, environment, progress, run

PEER = ["paper-qa[local]==2026.8.12", "torch==2.13.0"]
PEER_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
PASSAGE_CHARS = 1000


def measure(data: Path) -> dict:
    python = _peer_python()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "pdfs")).mkdir()
        pages = _copy_pdfs_with_text(data / "pdfs/pdf", folder)
        ours = environment(home := Path(scratch, "home"), passage_chars=PASSAGE_CHARS)
        theirs = os.environ | {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "PQA_HOME": scratch}
        run([LITBRIEF, "search", "warm up"], environment(Path(scratch, "other")))
        run(
            [sys.executable, "-c", "import litbrief.retriever.service as s; s.pull_models({})"],
            ours,
        )
        load = (
            f"import paperqa, sentence_transformers as s; s.SentenceTransformer({PEER_EMBEDDER!r})"
        )
        run([python, "-c", load], theirs)

        progress("litbrief")
        first, again = (run([LITBRIEF, "add", folder], ours) for _ in range(2))
        with closing(sqlite3.connect(home / "litbrief.db")) as store:
            counts = "SELECT count(*), sum(passage_count) FROM documents"
            papers, passages = store.execute(counts).fetchone()
        progress("PaperQA2")
        script = Path(__file__).with_name("paperqa_ingest.py")
        command = [python, "-P", script, folder, PEER_EMBEDDER, PASSAGE_CHARS]
        peer = run(command, theirs | {"HF_HUB_OFFLINE": "1"})
        afresh = [ours | {"LITBRIEF_HOME": f"{home}-{number}"} for number in range(2)]
        later = [run([LITBRIEF, "add", folder], env) for env in afresh]
    added = sorted([first, *later], key=lambda ran: ran.seconds)[1]
    inside = json.loads(peer.output.splitlines()[-1])
    assert inside["papers"] == papers
    return {
        "papers": papers,
        "pages": pages,
        "passages": passages,
        "seconds": round(added.seconds, 2),
        "cpu_seconds": round(added.cpu_seconds, 1),
        "again_seconds": round(again.seconds, 2),
        "paperqa_passages": inside["passages"],
        "paperqa_seconds": round(peer.seconds, 1),
        "paperqa_cpu_seconds": round(peer.cpu_seconds, 1),
        "paperqa_seconds_after_imports": round(inside["seconds"], 1),
        "speedup": round(inside["seconds"] / added.seconds, 2),
        "speedup_of_whole_process": round(peer.seconds / added.seconds, 2),
    }


def _copy_pdfs_with_text(source: Path, target: Path) -> int:
    pages = 0
    for path in source.glob("*.pdf"):
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            if any(page.get_textpage().count_chars() for page in pdf):
                pages += len(pdf)
                shutil.copy(path, target)
    return pages


def _peer_python() -> Path:
    if named := os.environ.get("LITBRIEF_BENCHMARK_PAPERQA"):
        return Path(named, "bin/python")
    venv = platformdirs.user_cache_path("litbrief-benchmarks") / "paperqa"
    if not (done := venv / "installed").exists():
        progress(f"installing PaperQA2 in {venv}")
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", *PEER], check=True)
        done.touch()
    return venv / "bin/python"
