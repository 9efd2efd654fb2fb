"""A run in numbers, and one run beside another."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from litbrief.evaluation.cases import Case, question_key
from litbrief.evaluation.judge import Judge
from litbrief.evaluation.judged import JUDGED
from litbrief.evaluation.offline import COUNTS, STATISTICS

OFFLINE_MEANS = (*STATISTICS, "supported_share")
JUDGED_MEANS = (*JUDGED, "judged_mean")

_RESAMPLES = 2000

Summary = dict[str, Any]


def estimate(values: Iterable[float | None]) -> Summary:
    """The mean of the values that are known, with its 95% bootstrap interval."""
    known = np.array([value for value in values if value is not None], float)
    found: Summary = {"mean": None, "low": None, "high": None, "n": len(known)}
    if len(known):
        found["mean"] = float(known.mean())
    if len(known) > 1:
        random = np.random.default_rng(0)
        means = [random.choice(known, len(known)).mean() for _ in range(_RESAMPLES)]
        found["low"], found["high"] = np.quantile(means, [0.025, 0.975]).tolist()
    return found


def score(case: Case, name: str) -> float | None:
    return (case.scores or {}).get(name)


def summarise(cases: Sequence[Case]) -> Summary:
    """Shares are means over the reports that can tell, and counts are sums."""
    judges = {case.judge for case in cases if case.judge}
    names = OFFLINE_MEANS + (JUDGED_MEANS if judges else ())
    intervals = {name: estimate(score(case, name) for case in cases) for name in names}
    summary: Summary = {"reports": sum(case.response is not None for case in cases)}
    summary |= {name: found["mean"] for name, found in intervals.items()}
    for name in COUNTS:
        counts = [count for case in cases if (count := score(case, name)) is not None]
        summary[name] = int(sum(counts)) if counts else None
    failures = Counter(case.failure for case in cases if case.failure)
    summary |= {"failed": failures.total(), "failures": dict(failures), "intervals": intervals}
    return summary | ({"judge": ", ".join(sorted(judges))} if judges else {})


def judge_faults(judge: Judge) -> Summary:
    return {
        "malformed_replies": judge.malformed.total(),
        "malformed_by_kind": dict(judge.malformed),
        "too_long_for_judge": judge.too_long.total(),
    }


def paired(ours: Sequence[Case], theirs: Sequence[Case]) -> list[tuple[Case, Case]]:
    """The questions that both runs answered."""
    waiting: dict[str, deque[Case]] = defaultdict(deque)
    for case in theirs:
        if case.response is not None and case.question:
            waiting[question_key(case.question)].append(case)
    return [
        (case, rivals.popleft())
        for case in ours
        if case.response is not None and (rivals := waiting[question_key(case.question)])
    ]


def compare(pairs: Sequence[tuple[Case, Case]], wins: Sequence[float | None] | None) -> Summary:
    """Ours less theirs, question by question. Scores of different judges are not compared."""
    alike = [(ours, theirs) for ours, theirs in pairs if ours.judge and ours.judge == theirs.judge]
    differences = {name: _difference(pairs, name) for name in OFFLINE_MEANS}
    if alike:
        differences |= {name: _difference(alike, name) for name in JUDGED_MEANS}
    comparison: Summary = {"pairs": len(pairs), "differences": differences}
    if wins is not None:
        outcomes = {"wins": 1, "ties": 0.5, "losses": 0, "unjudged": None}
        comparison |= {name: wins.count(outcome) for name, outcome in outcomes.items()}
        comparison["win_rate"] = estimate(wins)
    return comparison


def _difference(pairs: Sequence[tuple[Case, Case]], name: str) -> Summary:
    both = ((score(ours, name), score(theirs, name)) for ours, theirs in pairs)
    return estimate(a - b for a, b in both if a is not None and b is not None)


def describe(found: Summary, sign: str = "") -> str:
    """As in "0.712 (0.680 to 0.744)"."""
    if found["mean"] is None:
        return "–"
    mean, low, high = (f"{found[part] or 0:{sign}.3f}" for part in ("mean", "low", "high"))
    return mean if found["low"] is None else f"{mean} ({low} to {high})"


def notes(summary: Summary) -> list[str]:
    """What a table of means does not show."""
    lines = [f"Reports: {summary['reports']:,}. Failed, and not scored: {summary['failed']:,}."]
    lines += [f"{count:,} failed: {cause}" for cause, count in summary["failures"].items()]
    if summary["claim_count"] is not None:
        lines.append(
            "Claims: {claim_count:,}. Supported: {supported_count:,}. "
            "Beyond their source: {drift_count:,}.".format_map(summary)
        )
    if "malformed_replies" in summary:
        lines.append(
            "Malformed replies from the judge: {malformed_replies:,}. Too long for it: "
            "{too_long_for_judge:,}. Neither is ever scored.".format_map(summary)
        )
    if "wins" in (comparison := summary.get("comparison", {})):
        outcomes = "{wins} won, {ties} tied, {losses} lost, {unjudged} unjudged"
        lines.append(
            f"Win rate: {describe(comparison['win_rate'])}; {outcomes.format_map(comparison)}."
        )
    return lines
