"""Splits a long question into the things that it asks, each of which is searched for."""

import re

from litbrief.text import sentences

MAX_PARTS = 8

_ASKING_WORD = r"(?:what|which|how|why|when|where|who|whether)\b"
_REQUEST = re.compile(
    rf"^(?:please |also,? )?(?:{_ASKING_WORD}|(?:compare|contrast|describe|discuss|explain|find"
    r"|identify|list|review|summari[sz]e|tell)\b)|\?$|\bI (?:want|need|would like)\b",
    re.IGNORECASE,
)
_LIST_MARK = re.compile(
    r"(?<!\S)\((?:\d|[a-h]|[ivx]{1,3})\)\s|^ {0,8}(?:[-*•]|\d[.)])\s", re.MULTILINE
)
_JOINED = re.compile(rf"(?:[,;] (?:and )?| and )(?={_ASKING_WORD})(?!which|who|where|when)")


def split_question(question: str) -> list[str]:
    """Nothing for a question that is one sentence and asks one thing."""
    lead, *items = _LIST_MARK.split(question)
    prose = [sentence for line in lead.split("\n\n") for sentence in sentences(line)]
    asked = [
        clause
        for sentence in prose
        if _REQUEST.search(sentence)
        for clause in _JOINED.split(sentence)
    ]
    parts = [" ".join(part.split()).strip(",;:") for part in (*asked, *items)]
    parts = [part for part in dict.fromkeys(parts) if len(part.split()) >= 2]
    return parts[:MAX_PARTS] if len(parts) > 1 or len(prose) > 1 else []
