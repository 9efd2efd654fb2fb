"""Fit the checker's word weights and calibration, and print cross-validated figures.

    python -m scripts.fit_checker DATA [--cache FOLDER]

It reads the train splits of SciFact and Citation-Integrity, and ExpertQA, and nothing else.
"""

import argparse
import json
import shelve
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GroupKFold

from benchmarks import claims
from litbrief.text import sentences
from litbrief.v1.paper_pb2 import Passage
from litbrief.writer.checking import CheckerSettings
from litbrief.writer.checking.alignment import align
from litbrief.writer.checking.claims import Paper
from litbrief.writer.checking.drift import drift
from litbrief.writer.checking.judge import ceiling
from litbrief.writer.checking.models import Models
from litbrief.writer.checking.signals import CALIBRATION, signals
from litbrief.writer.checking.words import COMMON, stems

# ExpertQA is small, and its sources are web pages.
SET_WEIGHTS = {"scifact": 1, "citations": 1, "expertqa": 0.3}
COMMON_STEMS = 2500
# The share of supported claims, on the worst set, that each alarm may catch.
FALSE_UNSUPPORTED = 0.06
FALSE_CONTRADICTED = 0.015


def common_stems(rows: list[claims.Labelled]) -> list[str]:
    texts = {sentence for row in rows for sentence in sentences(row.source)}
    counts = Counter(stem for text in texts for stem in set(stems(text)))
    return sorted(counts, key=lambda stem: (-counts[stem], stem))[:COMMON_STEMS]


def remembered(function: Callable[..., Any], shelf: shelve.Shelf[Any]) -> Callable[..., Any]:
    def call(*texts: str) -> Any:
        if (key := json.dumps(texts)) not in shelf:
            shelf[key] = function(*texts)
        return shelf[key]

    return call


def measure(rows: list[claims.Labelled], cache: Path) -> tuple[list[dict[str, float]], list[float]]:
    """Each row's signals, and the ceiling on its support."""
    models = Models(CheckerSettings())
    with shelve.open(cache / "scores") as shelf:
        embed, infer = remembered(models.embed, shelf), remembered(models.infer, shelf)
        aligned = [align(r.claim, [Paper.of("", [Passage(text=r.source)])], embed) for r in rows]
        return [signals(a, infer) for a in aligned], [ceiling(drift(a)) for a in aligned]


class Table:
    """The signals of every row."""

    def __init__(self, rows: list[claims.Labelled], measured: list[dict[str, float]]) -> None:
        self.names = list(measured[0])
        self.values = np.array([list(row.values()) for row in measured], float)
        self.labels = np.array([row.label for row in rows])
        self.groups = np.array([row.group for row in rows])
        self.sets = np.array([row.group.partition("/")[0] for row in rows])

    def fit(self, label: str, usable: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
        """A model of `label`, and each row's chance by a model that never saw its group."""
        truth = self.labels == label
        mean, spread = self.values.mean(axis=0), self.values.std(axis=0)
        scaled = (self.values - mean) / spread
        # Within a set both classes weigh the same, which makes 0.5 the balanced operating point.
        classes = list(zip(self.sets, truth, strict=True))
        sizes = Counter(kind for kind, used in zip(classes, usable, strict=True) if used)
        weights = usable * [500 * SET_WEIGHTS[kind[0]] / max(1, sizes[kind]) for kind in classes]

        def fitted(rows: Any) -> LogisticRegression:
            return LogisticRegression(C=0.1).fit(scaled[rows], truth[rows], weights[rows])

        chances = np.zeros(len(truth))
        for train, held in GroupKFold(5, shuffle=True, random_state=0).split(
            scaled, None, self.groups
        ):
            chances[held] = fitted(train).predict_proba(scaled[held])[:, 1]
        model = fitted(slice(None))
        slopes = model.coef_[0] / spread
        return {
            "bias": round(float(model.intercept_[0] - slopes @ mean), 3),
            "weights": dict(zip(self.names, slopes.round(3).tolist(), strict=True)),
        }, chances

    def quantiles(self, chances: np.ndarray, share: float) -> list[float]:
        """Each set's quantile among the claims that people judged supported."""
        supported = self.labels == "SUPPORT"
        return [np.quantile(chances[supported & (self.sets == s)], share) for s in SET_WEIGHTS]


def main(data: Path, cache: Path) -> None:
    rows = [
        *claims.scifact(data, "train"),
        *claims.citation_integrity(data, "train"),
        *claims.expertqa(data),
    ]
    COMMON.write_text("\n".join(common_stems(rows)) + "\n", "utf-8")
    measured, ceilings = measure(rows, cache)
    table = Table(rows, measured)
    support, chances = table.fit("SUPPORT", np.ones(len(rows), bool))
    chances = np.minimum(chances, ceilings)
    # Only SciFact tells a contradiction from a want of evidence.
    contradiction, against = table.fit("CONTRADICT", table.sets == "scifact")
    fitted = {
        "support": support,
        "contradiction": contradiction,
        "unsupported_below": round(min(table.quantiles(chances, FALSE_UNSUPPORTED)), 2),
        "contradicted_above": round(
            max(table.quantiles(against * (chances < 0.5), 1 - FALSE_CONTRADICTED)), 2
        ),
    }
    CALIBRATION.write_text(json.dumps(fitted, indent=2) + "\n")
    for name in SET_WEIGHTS:
        held = table.sets == name
        accuracy = balanced_accuracy_score(table.labels[held] == "SUPPORT", chances[held] >= 0.5)
        print(f"{name}: {held.sum()} pairs, cross-validated balanced accuracy {accuracy:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument(
        "--cache", type=Path, help="a folder that keeps one model's scores between runs"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.data, arguments.cache or Path(scratch))
