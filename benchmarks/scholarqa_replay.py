"""What the comparisons with Ai2's ScholarQA share: real reports, and one paced server for both.

The server replays a real report's text, so these are simulations of each pipeline's structure.
"""

import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import platformdirs

from benchmarks.library_support import progress
from litbrief.text import sentences
from litbrief.v1.paper_pb2 import Author, Metadata
from litbrief.writer.service import pull_models
from tests.support.paced_model import KEY, PacedModel

REPORTS = 10
TITLE = "Recent methods and open problems in this area"
_PEER = "ai2-scholar-qa==0.8.14"
_PEER_PYTHON = platformdirs.user_cache_path("litbrief-benchmarks") / "scholarqa/bin/python"
_QUOTE_CHARACTERS = 600


@dataclass
class Paper:
    id: str
    title: str
    authors: list[str]
    year: int
    citations: int
    text: str

    @classmethod
    def of(cls, key: str, text: str) -> "Paper":
        number, author, year, count = (part.strip() for part in key[1:-1].split("|"))
        authors = [author.removesuffix(" et al.")] + ["Roe", "Moe"] * author.endswith(" et al.")
        year_number = int(year) if year.isdigit() else 0
        return cls(number, f"Paper {number}", authors, year_number, int(count.split()[1]), text)

    @property
    def metadata(self) -> Metadata:
        authors = [Author(family=name) for name in self.authors]
        return Metadata(
            title=self.title, authors=authors, year=self.year, citation_count=self.citations
        )

    @property
    def quotes(self) -> list[str]:
        """What either system's model is taken to choose: the opening sentences."""
        chosen: list[str] = []
        for sentence in sentences(self.text):
            if chosen and sum(map(len, chosen)) + len(sentence) > _QUOTE_CHARACTERS:
                break
            chosen.append(sentence)
        return chosen


class Case:
    """A real report: its question, the snippets that it cites, and its sections."""

    def __init__(self, report: dict) -> None:
        self.question, self.sections = report["question"], report["response"]["sections"]
        cited = {
            citation["id"]: " ".join(" ".join(citation["snippets"]).split())
            for section in self.sections
            for citation in section["citations"]
            if KEY.fullmatch(citation["id"]) and citation["snippets"]
        }
        papers = {paper.id: paper for paper in map(Paper.of, cited, cited.values())}
        self.papers = list(papers.values())
        self._index = {number: index for index, number in enumerate(papers)}

    def index_of(self, key: str) -> int:
        """A key that the report made up is given to some paper, so that its claim is checked."""
        number = key[1:].partition(" ")[0]
        return self._index.get(number, int(number) % len(self.papers))

    def papers_in(self, section: dict) -> list[int]:
        return sorted({self.index_of(key) for key in KEY.findall(section["text"])}) or [0]

    def whole_text(self) -> str:
        return "\n".join(f"SECTION; {each['title']}\n{each['text']}" for each in self.sections)

    def queries(self) -> list[str]:
        return [f"{each['title']} {self.question}"[:80] for each in self.sections[:3]]

    def peer_reply(self, prompt: str, body: dict, written: Iterator[dict] | None) -> str:
        schema = json.dumps(body.get("response_format", ""))
        if "rewritten_query" in schema:
            unset = ["earliest_search_year", "latest_search_year", "venues", "field_of_study"]
            worded = ["rewritten_query", "rewritten_query_for_keyword_search"]
            reply = dict.fromkeys(unset, "") | dict.fromkeys(worded, self.question)
            return json.dumps(reply | {"authors": []})
        if "dimensions" in schema:
            dimensions = [
                {"name": each["title"], "format": "synthesis", "quotes": self.papers_in(each)}
                for each in self.sections
            ]
            # Its schema demands a reason for each section. Forty words each is an estimate.
            reasons = "word " * 40 * len(dimensions)
            return json.dumps({"cot": reasons, "report_title": TITLE, "dimensions": dimensions})
        if "quote" in schema:
            paper = max(self.papers, key=lambda paper: paper.text[:80] in prompt)
            return json.dumps({"quote": " ".join(paper.quotes)})
        if "Output ONLY the title" in prompt:
            return TITLE
        if written is None:
            return self.whole_text()
        section = next(written)
        return f"{section['title']}\n{section['text']}"


class Run(NamedTuple):
    first_text_s: float
    total_s: float
    calls: int
    tokens_in: int
    tokens_out: int

    @classmethod
    def of(cls, model: PacedModel, started: float, first_text: float) -> "Run":
        calls, model.calls = model.calls, []
        tokens = [sum(call[kind] for call in calls) for kind in ("in", "out")]
        return cls(first_text - started, time.time() - started, len(calls), *tokens)


def cases(data: Path) -> list[Case]:
    path = data / "scholarqa-cs2/reports/test_qwen3_8b_sft.json.gz"
    return [Case(report) for report in json.loads(gzip.decompress(path.read_bytes()))[:REPORTS]]


def medians(runs: Sequence[Run]) -> dict:
    columns = zip(Run._fields, zip(*runs, strict=True), strict=True)
    return {name: round(statistics.median(values), 2) for name, values in columns}


def ratio(theirs: Sequence[Run], ours: Sequence[Run], field: str) -> float:
    """The median over the reports."""
    pairs = zip(theirs, ours, strict=True)
    return round(statistics.median(getattr(a, field) / getattr(b, field) for a, b in pairs), 2)


def in_isolation(module: str, data: Path) -> dict:
    """Fetches what both systems need, then runs `module` with no network but its own loopback."""
    pull_models({})
    if not (done := _PEER_PYTHON.with_name("installed")).exists():
        progress(f"installing {_PEER}")
        venv = ["uv", "venv", "-q", "--clear", "-p", sys.executable, _PEER_PYTHON.parents[1]]
        subprocess.run(venv, check=True)
        subprocess.run(["uv", "pip", "install", "-q", "-p", _PEER_PYTHON, _PEER], check=True)
        done.touch()
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c"]
    isolated += ['ip link set lo up && exec "$@"', "sh", sys.executable, "-m", module, str(data)]
    ours = re.compile("LITBRIEF_|.*_PROXY", re.IGNORECASE)
    defaults = {name: value for name, value in os.environ.items() if not ours.match(name)}
    root = Path(__file__).parents[1]
    return json.loads(subprocess.check_output(isolated, env=defaults, cwd=root).splitlines()[-1])


class Peer:
    def __init__(self, process: subprocess.Popen, model: PacedModel) -> None:
        self._process, self._model = process, model

    def run(self, case: Case, mode: str) -> Run:
        model, written = self._model, iter(case.sections) if mode == "thinking" else None
        model.respond = lambda prompt, body: case.peer_reply(prompt, body, written)
        request = {"mode": mode, "question": case.question, "papers": [*map(asdict, case.papers)]}
        started = time.time()
        print(json.dumps(request), file=self._process.stdin, flush=True)
        assert self._process.stdout.readline().strip() == str(len(case.sections)), "the peer failed"
        # It shows a section once the section is whole, and a one-pass report only at the end.
        first_text = model.calls[-len(case.sections)]["end"] if written else time.time()
        return Run.of(model, started, first_text)


@contextmanager
def running_peer(model: PacedModel) -> Iterator[Peer]:
    command = [_PEER_PYTHON, "-P", Path(__file__).with_name("scholarqa_peer.py")]
    env = os.environ | {"HOSTED_VLLM_API_BASE": f"{model.url}/v1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "log").open("w+") as log,
        subprocess.Popen(command, env=env, cwd=folder, stderr=log, **pipes) as process,
    ):
        try:
            assert process.stdout.readline() == "ready\n", "the peer did not start"
            yield Peer(process, model)
        except AssertionError:
            progress(Path(log.name).read_text()[-3000:])
            raise
        finally:
            process.kill()
