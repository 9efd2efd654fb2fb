"""Where a claim says more than its source. Each rule gives the two wordings, or nothing."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Final

from litbrief.v1.check_pb2 import Drift
from litbrief.writer.checking import wording
from litbrief.writer.checking.alignment import Alignment
from litbrief.writer.checking.figures import lacking
from litbrief.writer.checking.words import content, stem, stems

Wordings = tuple[str, str] | None

_CLAUSE: Final = re.compile(r"(?:(?!\b(?:but|which|while|whereas|although|and that)\b)[^;:])+")
_ASIDE: Final = re.compile(r"\([^()]*\)")
_SENTENCE_BREAK: Final = re.compile(r"[.;] ")
_NOT_FINITE: Final = re.compile(r"ing\b|\b(?:of|on)$|^role|^effective")
_COPULA: Final = (
    r"\b{} (?:\w+ly )?(associated|linked|correlated|effective|\w+er|more|less|superior|safe)\b"
)
_IS: Final = re.compile(_COPULA.format("(?:is|are)"))
_WAS: Final = re.compile(_COPULA.format("(?:was|were)"))


def drift(aligned: Alignment) -> list[Drift]:
    """A wording drifts only if every sentence that could be its counterpart is weaker."""
    claim, nearest = aligned.claim, aligned.matches[0].text
    found = [
        Drift(
            kind=Drift.KIND_NUMBER,
            claim_wording=figure.wording,
            source_wording=rival.wording if rival else "",
        )
        for figure, rival in lacking(claim, aligned.source, nearest)
    ]
    counterparts = _counterparts(aligned)
    for kind, rule in _RULES.items():
        wordings = [rule(claim, sentence) for sentence in counterparts]
        if wordings and wordings[0] and all(wordings):
            found.append(
                Drift(kind=kind, claim_wording=wordings[0][0], source_wording=wordings[0][1])
            )
    return found


def _counterparts(aligned: Alignment) -> list[str]:
    """The sentences that a claim restates. One that draws on many sentences has none."""
    best = aligned.matches[0]
    # The more sentences there are to choose from, the likelier that the best is near by chance.
    chance = min(0.5, 0.2 * math.log(len(aligned.source)))
    covered = content(aligned.claim).share_in(aligned.vocabulary)
    if best.similarity < 0.2 + chance or best.coverage < max(chance, 0.7 * covered):
        return []
    others = (m for m in aligned.matches[1:] if not wording.AIM.search(m.text))
    return [best.text, *(m.text for m in others if m.coverage >= 0.85 * best.coverage)]


def _causal(claim: str, source: str) -> Wordings:
    asserted = _asserted_cause(claim)
    if not asserted or (
        wording.EXPERIMENT.search(source) and not wording.ASSOCIATION.search(source)
    ):
        return None
    if not _finite(asserted) and wording.ASSOCIATION.search(claim):
        return None  # the cause is only named, and the association is the finding
    given = wording.causes(source)
    if asserted[0].lower() in {cause[0].lower() for cause in given}:
        return None
    if observed := wording.association(source):
        # A cause that is only named ("the effect of"), aimed at or wondered about is no finding.
        stated = [
            c for c in given if _finite(c) and not _hedged(c) and c.start() < observed.start()
        ]
        return None if stated else (_phrase(asserted), _phrase(observed))
    # Or the source only describes, and names no cause at all.
    described = not given and (_finite(asserted) or wording.OBSERVED.search(source))
    return (_phrase(asserted), source) if described else None


def _asserted_cause(text: str) -> re.Match[str] | None:
    """The firmest cause, unless an association is what its clause first speaks of."""
    unasserted = wording.ASSOCIATION, wording.NOT_ASSERTING
    causes = [c for c in wording.causes(text) if not any(u.search(_lead_up(c)) for u in unasserted)]
    return min(causes, key=lambda cause: (_hedged(cause), not _finite(cause)), default=None)


def _certainty(claim: str, source: str) -> Wordings:
    proof, cause = wording.PROOF.search(claim), _asserted_cause(claim)
    flat = cause if cause and not _hedged(cause) else None
    if not (flat and _finite(flat)):
        main = _ASIDE.sub("", claim)
        if wording.HEDGE.search(main) or (wording.SOFT_HEDGE.search(main) and not proof):
            return None
    # To report a possible cause as an association is to say less.
    if wording.association(claim) and not cause and _asserted_cause(source):
        return None
    wanted, hedges = content(claim), [wording.HEDGE]
    if proof or (flat and not wording.SHOWN.search(source)):
        hedges.append(wording.SOFT_HEDGE if proof else wording.HEDGED_CAUSE)
    given = _asserted_cause(source)
    only_doubted = given and _hedged(given)
    for hedge, clause in _within_clauses(hedges, source):
        elsewhere = content(source.replace(clause, " ")).keys
        aside = wanted.share_in(content(clause).keys) < wanted.share_in(elsewhere)
        if aside and not (flat and only_doubted):
            continue
        # The hedge counts if the claim takes up the words that it governs, or puts a cause there.
        firm = proof or _echo(claim, clause.partition(hedge[0])[2]) or flat
        if firm and (proof or not _hedged(firm)):
            return _phrase(firm), _phrase(hedge)
    return None


def _lead_up(word: re.Match[str]) -> str:
    """What comes before `word` in its sentence."""
    return _SENTENCE_BREAK.split(word.string[: word.start()])[-1]


def _hedged(word: re.Match[str]) -> bool:
    lead_up = _ASIDE.sub("", _lead_up(word)) + word[0]
    return bool(wording.HEDGE.search(lead_up) or wording.SOFT_HEDGE.search(lead_up))


def _finite(cause: re.Match[str]) -> bool:
    """Whether it is its clause's verb, as far as its form tells."""
    return not (_NOT_FINITE.search(cause[0]) or cause.string.endswith("to ", 0, cause.start()))


def _action(claim: str, source: str) -> Wordings:
    advice = wording.ADVICE.search(claim)
    if not advice or wording.URGING.search(source):
        return None
    described = _asserted_cause(source) or wording.association(source)
    return _phrase(advice), _phrase(described) if described else source


def _generic(claim: str, source: str) -> Wordings:
    general = wording.EVERYONE.search(claim)
    species = wording.NOT_HUMAN.search(source)
    if species and not wording.HUMAN.search(source):
        if wording.NOT_HUMAN.search(claim) or wording.PRECLINICAL.search(claim):
            return None
        wider = general or wording.HUMAN.search(claim) or _asserted_cause(claim)
        return _phrase(wider) if wider else claim, _phrase(species, before=1, after=0)
    sample = wording.SAMPLE.search(source)
    if not sample or wording.EVERYONE.search(source):
        return None
    who = (
        content(sample[0]).keys
        - content("patients participants subjects people individuals those").keys
    )
    kept = {key for key in who if key in content(claim).keys}
    if general and kept != who:
        return _phrase(general), sample[0]
    timeless = None if wording.FRAMED.search(claim) else _present(claim)
    if who and not kept and timeless and not wording.SAMPLE.search(claim):
        return _phrase(wording.GROUP.search(claim) or timeless), sample[0]
    return None


def _tense(claim: str, source: str) -> Wordings:
    if (
        wording.FRAMED.search(claim)
        or wording.HEDGE.search(claim)
        or wording.SOFT_HEDGE.search(claim)
    ):
        return None
    past = {
        stem(verb[0].lower()): verb for verb in wording.results(source) if verb[0].endswith("ed")
    }
    past |= {was[1]: was for was in _WAS.finditer(source)}
    now = _present(claim)
    if now and (then := past.get(now[1] if now.re is _IS else stem(now[0].lower()))):
        return _phrase(now), _phrase(then)
    return None


def _present(claim: str) -> re.Match[str] | None:
    """The claim's verb of effect, if it is in the present tense."""
    verbs = (v for v in wording.results(claim) if _finite(v) and not v[0].endswith("ed"))
    return next(verbs, None) or _IS.search(claim)


def _within_clauses(
    patterns: list[re.Pattern[str]], text: str
) -> Iterator[tuple[re.Match[str], str]]:
    for clause in _CLAUSE.finditer(text):
        for pattern in patterns:
            if found := pattern.search(text, *clause.span()):
                yield found, clause[0]


def _echo(claim: str, source: str) -> re.Match[str] | None:
    """Where the claim takes up one of the first content words of `source`."""
    places = {stem(word[0].lower()): word for word in re.finditer(r"\w+", claim)}
    return next((places[s] for s in stems(" ".join(source.split()[:3])) if s in places), None)


def _phrase(found: re.Match[str], before: int = 0, after: int = 3) -> str:
    """The match with a few words round it, as they stand in the text."""
    text = found.string
    lead = re.search(
        rf"(?:\b[\w-]+ ){{0,{before}}}$", text[max(0, found.start() - 40) : found.start()]
    )
    tail = re.match(rf"(?: [\w%-]+(?:[.,]\d+%?)?){{0,{after}}}", text[found.end() :])
    return f"{lead[0] if lead else ''}{found[0]}{tail[0] if tail else ''}"


_RULES: Final[dict[Drift.Kind.ValueType, Callable[[str, str], Wordings]]] = {
    Drift.KIND_CAUSAL: _causal,
    Drift.KIND_CERTAINTY: _certainty,
    Drift.KIND_GENERIC: _generic,
    Drift.KIND_ACTION: _action,
    Drift.KIND_TENSE: _tense,
}
