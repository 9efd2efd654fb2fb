"""Words as both indexes see them. Analysing here keeps the two alike, and needs no plugin."""

import re

import tantivy

from litbrief.text import fold

# Kana, Han, Thai and Lao are written without spaces, so they are matched by pairs of characters.
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
_FUNCTION_WORDS = """
    a about above after again against all also am an and any anyone are as at be because been
    before being below between both but by can could did do does doing done during each either
    else few for from further had has have having he her here hers him his how however i if in
    into is it its itself just many may me might more most much must my no nor not of off on once
    only onto or other our ours out over own s same shall she should so some such t than that the
    their theirs them then there these they this those through thus to too under until up upon us
    very was we were what when where whether which while who whom whose why will with within would
    you your
"""
_analyzer = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    .filter(tantivy.Filter.remove_long(60))
    .filter(tantivy.Filter.custom_stopword(_FUNCTION_WORDS.split()))
    .filter(tantivy.Filter.stemmer("english"))
    .build()
)


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, without case or accents."""
    if text.isascii():
        return _analyzer.analyze(text.lower())
    return _analyzer.analyze(_UNSPACED.sub(_in_pairs, fold(text)))


def _in_pairs(found: re.Match[str]) -> str:
    run = found[0]
    return " ".join(["", *(run[at : at + 2] for at in range(max(len(run) - 1, 1))), ""])
