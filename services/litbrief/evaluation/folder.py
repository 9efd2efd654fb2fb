"""The files of a finished run."""

import csv
import json
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np

from litbrief.evaluation.cases import CASES_FILE, Case
from litbrief.evaluation.files import csv_cell, json_line, write_text, writing
from litbrief.evaluation.offline import COUNTS
from litbrief.evaluation.summary import Summary, describe, notes, score

_BINS = 20


def write_run(folder: Path, cases: Sequence[Case], summary: Summary) -> None:
    saved = [case.saved() for case in cases]
    write_text(folder / CASES_FILE, "".join(map(json_line, saved)))
    answers = [{name: case[name] for name in ("question", "response")} for case in saved]
    write_text(folder / "astabench.json", json.dumps([a for a in answers if a["response"]]))
    write_text(folder / "summary.json", json.dumps(summary, indent=2) + "\n")
    write_text(folder / "summary.html", _page(cases, summary))
    names = [*summary["intervals"], *COUNTS]
    with writing(folder / "cases.csv") as file:
        file.write("\ufeff")  # or Excel would not read it as UTF-8
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(["question", "failure", *names])
        for case in cases:
            cells = [case.question, case.failure, *(score(case, name) for name in names)]
            table.writerow(map(csv_cell, cells))


def _page(cases: Sequence[Case], summary: Summary) -> str:
    plots = {}
    for name, found in summary["intervals"].items():
        if found["n"]:
            values = [value for case in cases if (value := score(case, name)) is not None]
            low, high = min(0, *values), max(1, *values)
            counts = np.histogram(values, _BINS, (low, high))[0].tolist()
            plots[name] = {"counts": counts, "low": low, "high": high}
    differences = summary.get("comparison", {}).get("differences", {})
    ends = [abs(d[end] or 0) for d in differences.values() for end in ("mean", "low", "high")]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = environment.from_string(
        files(__package__).joinpath("summary.html").read_text("utf-8")
    )
    return template.render(
        summary=summary,
        notes=notes(summary),
        plots=plots,
        differences={name: found for name, found in differences.items() if found["n"]},
        reach=max([0.01, *ends]),
        cases=cases,
        describe=describe,
        score=score,
    )
