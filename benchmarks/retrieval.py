"""Ranking and "no evidence", through `litbrief add` and `litbrief search`, on each index.

Scored on SciFact's test queries and Cranfield's even-numbered ones; the others were for tuning.
Plain BM25 is Tantivy's over whole abstracts, stemmed and with stop words removed.
"""

import csv
import gzip
import json
import math
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

import tantivy

from benchmarks.library_support import LITBRIEF, environment, progress, run
from litbrief.retriever.index.terms import terms
from tests.support.databases import running_opensearch

CORPORA = ("scifact", "cranfield")


def measure(data: Path) -> dict:
    with tempfile.TemporaryDirectory() as name:
        scratch, figures = Path(name), {}
        for corpus in CORPORA:
            progress(f"adding {corpus}")
            path = scratch / f"{corpus}.jsonl"
            path.write_text("".join(json.dumps(r) + "\n" for r in _records(data, corpus)))
            run([LITBRIEF, "add", path], environment(scratch / corpus))
            figures[f"{corpus}_bm25_ndcg10"] = _plain_bm25(data, corpus)
        figures |= _score(data, scratch, "embedded")
        with running_opensearch(heap="1g") as server:
            for corpus in CORPORA:
                shutil.rmtree(scratch / corpus / "index")
                run([LITBRIEF, "reindex"], environment(scratch / corpus, opensearch_url=server.url))
            figures |= _score(data, scratch, "opensearch", opensearch_url=server.url)
    gain = figures["cranfield_embedded_ndcg10"] / figures["cranfield_bm25_ndcg10"] - 1
    return {name: round(value, 4) for name, value in {**figures, "cranfield_gain": gain}.items()}


def judgements(data: Path, corpus: str, *, tuning: bool = False) -> dict[str, set[str]]:
    split = "train" if tuning and corpus == "scifact" else "test"
    relevant = defaultdict(set)
    with (data / corpus / f"qrels/{split}.tsv").open() as file:
        for query, document, score in list(csv.reader(file, delimiter="\t"))[1:]:
            if int(score) > 0 and (corpus == "scifact" or int(query) % 2 == tuning):
                relevant[query].add(document)
    return relevant


def queries(data: Path, corpus: str, *, tuning: bool = False) -> dict[str, str]:
    judged = judgements(data, corpus, tuning=tuning)
    records = map(json.loads, (data / corpus / "queries.jsonl").read_text().splitlines())
    return {record["_id"]: record["text"] for record in records if record["_id"] in judged}


def ndcg10(rankings: dict[str, list[str]], relevant: dict[str, set[str]]) -> float:
    def gain(hits: list[bool]) -> float:
        return sum(hit / math.log2(rank + 2) for rank, hit in enumerate(hits[:10]))

    return mean(
        gain([document in wanted for document in rankings.get(query, [])])
        / gain([True] * len(wanted))
        for query, wanted in relevant.items()
    )


def _score(data: Path, scratch: Path, index: str, **settings: object) -> dict[str, float]:
    def search(asked: str, corpus: str, *options: str) -> list[str]:
        path = scratch / "queries.jsonl"
        lines = [json.dumps({"_id": i, "text": text}) for i, text in queries(data, asked).items()]
        path.write_text("\n".join(lines))
        command = [LITBRIEF, "search", "--queries", path, *options]
        return run(command, environment(scratch / corpus, **settings)).output.splitlines()

    figures = {}
    for corpus, other in (CORPORA, CORPORA[::-1]):
        progress(f"searching {corpus}, {index}")
        rankings = defaultdict(list)
        for line in search(corpus, corpus, "--format", "trec"):
            rankings[line.split()[0]].append(line.split()[2])
        figures[f"{corpus}_{index}_ndcg10"] = ndcg10(rankings, judgements(data, corpus))
        for whose, searched in (("own", corpus), ("other", other)):
            replies = map(json.loads, search(corpus, searched, "--format", "json"))
            refused = mean(not reply.get("sources") for reply in replies)
            figures[f"{corpus}_{index}_no_evidence_in_{whose}_corpus"] = refused
    return figures


def _records(data: Path, corpus: str) -> list[dict[str, str]]:
    """Without Cranfield's two empty ones, which `add` would rightly report."""
    with gzip.open(data / corpus / "corpus.jsonl.gz", "rt") as lines:
        return [record for record in map(json.loads, lines) if record["title"] or record["text"]]


def _plain_bm25(data: Path, corpus: str) -> float:
    builder = tantivy.SchemaBuilder().add_text_field("id", stored=True)
    schema = builder.add_text_field("text", tokenizer_name="whitespace").build()
    index = tantivy.Index(schema)
    with index.writer() as writer:
        for record in _records(data, corpus):
            words = " ".join(terms(f"{record['title']} {record['text']}"))
            writer.add_document(tantivy.Document(id=record["_id"], text=words))
    index.reload()
    searcher, rankings = index.searcher(), {}
    for name, text in queries(data, corpus).items():
        each = [tantivy.Query.term_query(schema, "text", term) for term in terms(text)]
        query = tantivy.Query.boolean_query([(tantivy.Occur.Should, term) for term in each])
        rankings[name] = [searcher.doc(at)["id"][0] for _, at in searcher.search(query, 10).hits]
    return ndcg10(rankings, judgements(data, corpus))
