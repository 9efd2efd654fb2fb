"""Reports to render: one with every kind of block and finding, and a model that overreaches."""

from litbrief.v1.report_pb2 import Report
from tests.support.paced_model import offered_keys, restate

MARKUP = '<img src=x onerror=alert(1)></template></title><script>alert(1)</script> & "more"'
IMAGE = "![chart](http://tracker.invalid/pixel.png)"
PASSAGE = "We followed 40 hives. Mites were linked to winter losses. Cold was not measured."


def overreaching(prompt, words=150):
    """Restates the papers, and then says what none of them does."""
    key = offered_keys(prompt)[0]
    return restate(prompt, words) + (
        "\nSECTION; Outlook\nTLDR; This section looks ahead.\n\n"
        f"Resistance was eliminated in 97% of hospitals by drinking green tea {key}. "
        f"Lunar phases control how plasmids move between cells {IMAGE} {MARKUP} {key}.\n"
    )


def varied(extra=""):
    """`extra` is added to every text that a paper, a user or a model supplies."""
    mites, cold = "documents/mites", "documents/cold"
    evidence = {"document": mites, "page": 3, "start": 22, "end": 57, "text": PASSAGE[22:57]}
    drift = {"kind": "KIND_CAUSAL", "claim_wording": f"cause{extra}", "source_wording": "linked to"}
    fine = {"verdict": "VERDICT_SUPPORTED", "evidence": [evidence]}
    overstated = {"verdict": "VERDICT_UNCERTAIN", "evidence": [evidence], "drift": [drift]}
    first, second = "Cold kills bees.", f"Mites cause losses{extra}."
    end = len(first) + 1 + len(second)
    paragraph = {
        "kind": "KIND_PARAGRAPH",
        "text": f"{first} {second}",
        "emphases": [{"start": 0, "end": 4, "strong": True}],
        "citations": [
            {"kind": "KIND_SOURCE", "offset": len(first) - 1, "document": cold},
            {"kind": "KIND_SOURCE", "offset": end - 1, "document": mites},
        ],
        "sentences": [
            {"end": len(first), "documents": [cold], "judgement": {"verdict": "VERDICT_SUPPORTED"}},
            {"start": len(first) + 1, "end": end, "documents": [mites], "judgement": overstated},
        ],
    }
    rows = [
        {"document": mites, "cells": [{"text": f"40 hives{extra}", "judgement": fine}, {}]},
        {
            "document": cold,
            "cells": [{}, {"text": "Frost", "judgement": {"verdict": "VERDICT_UNSUPPORTED"}}],
        },
    ]
    blocks = [
        {"kind": "KIND_SUMMARY", "text": f"Two causes stand out.{extra}"},
        paragraph,
        {"kind": "KIND_HEADING", "text": f"In practice{extra}"},
        {"kind": "KIND_ITEM", "text": f"Count the mites{extra}", "ordinal": 1},
        {"kind": "KIND_ITEM", "text": "In autumn", "depth": 1},
        {"kind": "KIND_QUOTE", "text": f"It froze.{extra}"},
        {"kind": "KIND_TABLE", "table": {"columns": [f"Sample{extra}", "Cause"], "rows": rows}},
    ]
    paper = {"year": 2021, "authors": [{"family": f"Doe{extra}", "given": "Jo"}]}
    journal = {"venue": f"Journal of Examples{extra}", "volume": "7", "doi": "10.1000/182"}
    return Report(
        name="reports/hives",
        question=f"Why do hives fail?{extra}",
        title=f"Winter losses{extra}",
        state="STATE_SUCCEEDED",
        plan={"query": f"Why do hives fail?{extra}", "filters": {"authors": [f"Doe{extra}"]}},
        steps=[{"name": "search", "detail": f"2 passages{extra}", "duration": {"seconds": 1}}],
        writer={"kind": "KIND_FAST", "model": f"small-model{extra}"},
        notices=[{"message": f"Not read: scan{extra}.pdf"}],
        sections=[{"title": f"Causes{extra}", "blocks": blocks}],
        sources=[
            {
                "document": mites,
                "filename": f"mites{extra}.pdf",
                "metadata": {"title": f"Mites{extra}", **paper, **journal},
                "passages": [{"text": PASSAGE + extra, "page": 3, "section": f"Results{extra}"}],
            },
            {
                "document": cold,
                "filename": "cold.txt",
                "metadata": {"title": "Cold", "url": "javascript:alert(1)", **paper},
                "passages": [{"text": "It froze."}],
            },
        ],
    )
