"""How often the metadata read from PDFs is right, how clean their passages are, and how fast."""

import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

from litbrief.errors import InvalidArgument
from litbrief.reading import Paper, read
from litbrief.reading.pdf.front import letters
from litbrief.text import fold
from litbrief.v1.paper_pb2 import Metadata

RUN_WORDS = 4


def measure(data: Path) -> dict:
    """Scores the PDFs that have a text layer, and apart from them the one that needs OCR."""
    folder = data / "pdfs"
    rows = [json.loads(line) for line in (folder / "truth.jsonl").read_text().splitlines()]
    [scan] = [row for row in rows if "image-only" in row["file"]]
    rows.remove(scan)

    only_paper(folder / rows[0]["file"])  # Imports are not parsing.
    started = time.process_time()
    papers = [only_paper(folder / row["file"]) for row in rows]
    seconds = time.process_time() - started

    right, asked, overlap = Counter(), Counter(), Counter()
    for row, paper in zip(rows, papers, strict=True):
        for name, is_right in verdicts(paper.metadata, row).items():
            asked[name] += 1
            right[name] += is_right
            if not is_right:
                print(f"{row['file']}: {name}", file=sys.stderr)
        if row["xml"]:
            ours, theirs = word_runs(paper), word_runs(only_paper(folder / row["xml"]))
            overlap.update(both=len(ours & theirs), pdf=len(ours), xml=len(theirs))
    return {
        "pdfs": len(rows),
        **{name: f"{right[name]}/{asked[name]}" for name in asked},
        "wrong_dois": sum(
            paper.metadata.doi.lower() not in ("", (row["doi"] or "").lower())
            for row, paper in zip(rows, papers, strict=True)
        ),
        "text_precision_against_xml": round(overlap["both"] / overlap["pdf"], 3),
        "text_recall_against_xml": round(overlap["both"] / overlap["xml"], 3),
        "cpu_ms_per_page": round(1000 * seconds / sum(row["pages"] for row in rows), 1),
        "scan": measure_scan(folder, scan),
    }


def measure_scan(folder: Path, row: dict) -> dict | str:
    started = time.process_time()
    try:
        paper = only_paper(folder / row["file"])
    except InvalidArgument as error:
        return error.reason
    seconds = time.process_time() - started
    ours, theirs = word_runs(paper), word_runs(only_paper(folder / row["xml"]))
    return {
        **verdicts(paper.metadata, row),
        "text_precision_against_xml": round(len(ours & theirs) / len(ours), 3),
        "text_recall_against_xml": round(len(ours & theirs) / len(theirs), 3),
        "cpu_s_per_page": round(seconds / row["pages"], 1),
    }


def verdicts(found: Metadata, row: dict) -> dict[str, bool]:
    """Letters and digits must match exactly; case, accents and punctuation need not."""
    names = [letters(author.given + author.family) for author in found.authors]
    true_names = [letters(name) for name in row["authors"]]
    result = {
        "titles": letters(found.title) == letters(row["title"]),
        "first_authors": names[:1] == true_names[:1],
        "whole_author_lists": names == true_names,
        "years": found.year in row["years"],
        "electronic_years": found.year == row["year"],
        "venues_found": bool(found.venue),
    }
    if row["doi_in_first_two_pages"]:
        result["printed_dois"] = found.doi.lower() == row["doi"].lower()
    return result


def only_paper(path: Path) -> Paper:
    [paper] = read(path, path.name)
    assert isinstance(paper, Paper)
    return paper


def word_runs(paper: Paper) -> set[tuple[str, ...]]:
    """Each run of a few words, which a wrong order, a broken word or a stray line would spoil."""
    words = re.findall(r"[^\W\d_]+", fold(" ".join(each.text for each in paper.passages)))
    return set(zip(*(words[start:] for start in range(RUN_WORDS)), strict=False))
