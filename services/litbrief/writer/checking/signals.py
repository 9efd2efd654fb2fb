"""What can be measured of a claim and its source, and how people's labels weigh the measures."""

import json
import math
from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any, Final

from litbrief.writer.checking.alignment import Alignment
from litbrief.writer.checking.wording import DOWN, NEGATION, UP
from litbrief.writer.checking.words import content

# scripts/fit_checker.py writes it.
CALIBRATION: Final = Path(__file__).with_name("calibration.json")

# The NLI model's probability for each label, given a premise and a claim.
Infer = Callable[[str, str], Mapping[str, float]]


def signals(aligned: Alignment, infer: Infer) -> dict[str, float]:
    claim, best, premise = aligned.claim, aligned.matches[0], aligned.premise
    alone, together = infer(best.text, claim), infer(premise, claim)
    wanted = content(claim)
    phrases = set(pairwise(wanted.stems))
    found = {pair for match in aligned.matches for pair in pairwise(content(match.text).stems)}
    going = _directions(claim)
    return {
        "entailment": _log_odds(max(alone["entailment"], together["entailment"])),
        "entailment_together": _log_odds(together["entailment"]),
        "contradiction": _log_odds(together["contradiction"]),
        "contradiction_chance": fmean([alone["contradiction"], together["contradiction"]]),
        "coverage": wanted.share_in(aligned.vocabulary),
        "coverage_nearby": fmean(match.coverage for match in aligned.matches[:3]),
        "phrases_shared": len(phrases & found) / max(1, len(phrases)),
        "similarity": fmean(sorted(match.similarity for match in aligned.matches)[-2:]),
        "negation_differs": bool(NEGATION.search(claim)) != bool(NEGATION.search(best.text)),
        "direction_missing": bool(going - _directions(premise)),
        "direction_shared": len(going) == 1 and going == _directions(best.text),
    }


def chance(of: str, measured: Mapping[str, float]) -> float:
    """The fitted probability of "support" or of "contradiction"."""
    fitted = calibration()[of]
    score = fitted["bias"] + sum(w * measured[name] for name, w in fitted["weights"].items())
    return 1 / (1 + math.exp(-score))


@cache
def calibration() -> Any:
    return json.loads(CALIBRATION.read_text())


def _directions(text: str) -> set[str]:
    return {name for name, wording in [("up", UP), ("down", DOWN)] if wording.search(text)}


def _log_odds(probability: float) -> float:
    """Bounded, so that a surer model than the one calibrated cannot drown the other signals."""
    bounded = min(max(probability, 1e-4), 1 - 1e-3)
    return math.log(bounded / (1 - bounded))
