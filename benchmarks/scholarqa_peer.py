"""Drives ai2-scholar-qa from its own environment: a case in on each line, a line out when done.

Its search, reranking and metadata answer at once, and its tables and moderation are off, all in
its favour. It calls outside hosts by default, so start it only through `scholarqa_replay`.
"""

import json
import os
import sys

os.environ |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "HOSTED_VLLM_API_KEY": "none"}
results, sys.stdout = sys.stdout, sys.stderr

from scholarqa import scholar_qa  # noqa: E402
from scholarqa.lite import ScholarQALite  # noqa: E402
from scholarqa.llms.litellm_helper import register_model  # noqa: E402
from scholarqa.rag.retrieval import PaperFinder  # noqa: E402
from scholarqa.rag.retriever_base import AbstractRetriever  # noqa: E402

MODEL = "hosted_vllm/paced"


class Request(scholar_qa.ToolRequest):
    thread_id: str | None = None  # 0.8.14 reads this field, and does not define it


class Given(AbstractRetriever):
    def __init__(self, papers):
        self.papers = papers

    def retrieve_passages(self, query, **_):
        unused = {"sentence_offsets": [], "ref_mentions": [], "pdf_hash": "", "stype": "vespa"}
        place = {"section_title": "Body", "char_start_offset": 0, "score": 1.0}
        return [
            {"corpus_id": paper["id"], "title": paper["title"], "text": paper["text"]}
            | place
            | unused
            for paper in self.papers
        ]

    def retrieve_additional_papers(self, query, **_):
        return []


def metadata(paper):
    return {
        "corpusId": paper["id"],
        "title": paper["title"],
        "authors": [{"name": f"A {name}", "authorId": "1"} for name in paper["authors"]],
        "year": paper["year"],
        "citationCount": paper["citations"],
        "abstract": "None.",
        "venue": "",
        "referenceCount": 0,
        "influentialCitationCount": 0,
        "isOpenAccess": True,
        "openAccessPdf": None,
    }


def answer(case):
    known = {paper["id"]: metadata(paper) for paper in case["papers"]}
    scholar_qa.get_paper_metadata = lambda ids, **_: {each: known[each] for each in ids}
    finder = PaperFinder(Given(case["papers"]))
    options = {"llm_model": MODEL, "fallback_llm": None, "validate": False}
    options["run_table_generation"] = False
    if case["mode"] == "fast":
        system = ScholarQALite(finder, lite_pipeline_args={"model": MODEL}, **options)
    else:
        system = scholar_qa.ScholarQA(finder, **options)
    return system.answer_query(case["question"])


scholar_qa.ToolRequest = Request
register_model({"model": MODEL, "max_tokens": 32_768})
print("ready", file=results, flush=True)
for line in sys.stdin:
    print(len(answer(json.loads(line))["sections"]), file=results, flush=True)
