"""Claims that people have judged against a source, for fitting and measuring the checker."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

_MARKERS = re.compile(r"<\|\w*cit\|>")


class Labelled(NamedTuple):
    claim: str
    source: str
    label: str
    # Rows about one paper or question share a group, which cross-validation keeps together.
    group: str

    @property
    def supported(self) -> bool:
        return self.label == "SUPPORT"


def json_lines(path: Path) -> Iterator[Any]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def scifact(data: Path, split: str) -> list[Labelled]:
    return [
        Labelled(claim, source, label, f"scifact/{paper}")
        for claim, source, label, paper in _pairs(data / "scifact-claims", split)
    ]


def citation_integrity(data: Path, split: str) -> list[Labelled]:
    return [
        Labelled(_MARKERS.sub("", claim), source, label, f"citations/{passage // 1000}")
        for claim, source, label, passage in _pairs(data / "citation-integrity/three-way", split)
    ]


def expertqa(data: Path) -> list[Labelled]:
    """The claims that come with a passage. Support in part counts as none."""
    labels = {"Complete": "SUPPORT", "Partial": "PARTIAL", "Incomplete": "PARTIAL"}
    rows = []
    for number, question in enumerate(json_lines(data / "expertqa/rand_val.jsonl.gz")):
        for answer in question["answers"].values():
            for claim in answer["claims"]:
                source = "\n\n".join(cited.partition("\n\n")[2] for cited in claim["evidence"])
                if len(source) > 300 and (label := labels.get(claim["support"])):
                    rows.append(
                        Labelled(claim["claim_string"], source, label, f"expertqa/{number}")
                    )
    return rows


def _pairs(folder: Path, split: str) -> Iterator[tuple[str, str, str, int]]:
    """Each claim with the whole text of each document that it cites."""
    texts = {d["doc_id"]: " ".join(d["abstract"]) for d in json_lines(folder / "corpus.jsonl.gz")}
    for claim in json_lines(folder / f"claims_{split}.jsonl"):
        for cited in claim["cited_doc_ids"]:
            found = claim["evidence"].get(str(cited))
            yield claim["claim"], texts[cited], found[0]["label"] if found else "NONE", cited
