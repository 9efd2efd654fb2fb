"""A title from the question, so that it costs no model call."""

import re

from litbrief.text import sentences

_LONGEST = 120
# What is left after one of these reads as a title.
_LEAD_IN = re.compile(
    r"""(?:please,?\ |(?:can|could|would)\ you\ )*
        (?: what\ (?:is|'s)\ (?:currently\ )?known\ (?:about|of)
          | what\ do\ we\ know\ about
          | what\ (?:does|do)\ (?:the\ |these\ |my\ )?\w+\ (?:say|show|tell\ us)\ (?:about|on)
          | what\ (?:is|are)(?=\ the\ (?:[\w-]+\ ){1,3}(?:of|for|to|in|on|between|that)\ )
          | (?:tell|teach)\ me\ about
          | (?:give\ me|write|provide)\ an?\ (?:\w+\ )?(?:overview|summary|review|report)\ (?:of|on)
          | summari[sz]e | describe | explain | discuss | review(?=\ the)
        )\ (?:the\ )?""",
    re.IGNORECASE | re.VERBOSE,
)
_SECOND_QUESTION = re.compile(r"\band (?:how|what|why|which|when|where|who|do|does|is|are|can)\b")


def title_for(question: str) -> str:
    parts = [" ".join(part.split()) for part in sentences(question)] or [""]
    title = next((part for part in parts if part.endswith("?") or _LEAD_IN.match(part)), parts[0])
    if (lead_in := _LEAD_IN.match(title)) and not _SECOND_QUESTION.search(title):
        title = title[lead_in.end() :].rstrip("?")
    title = title.rstrip(" .,;:")
    if len(title) > _LONGEST:
        title = title[:_LONGEST].rsplit(" ", 1)[0].rstrip(",;:") + "…"
    return capitalised(title)


def capitalised(words: str) -> str:
    """With a capital first letter, unless the first word has its own spelling, as "mRNA" does."""
    first = words.partition(" ")[0]
    plain = first.islower() and re.fullmatch(r"[a-zà-ÿ'’,:-]+", first)
    return words[0].upper() + words[1:] if plain else words
