"""Which questions are fit to train on: by rules, and then by a judge if there is one."""

import re
from collections import Counter

from litbrief.evaluation import prompts
from litbrief.evaluation.judge import Judge
from litbrief.text import fold
from litbrief.writer.thinking.asking import Json, record

_LEAST_WORDS = 4
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = """
    the of and to is are was were what which how why when where who can could does do for with
    that this these from on by about between has have been there their any or at it using in
    """
# Of German, Dutch, French, Spanish, Portuguese, Italian, Swedish, Polish, Turkish and Indonesian,
# without accents, and without those that English or its abbreviations share.
_FOREIGN = """
    der die das und ist sind wie welche welcher warum von auf zu zur fur mit im ein eine sich bei
    het een van zijn wat welke hoe voor op
    le les des du est sont quel quels quelle quelles pourquoi dans sur pour une aux qui sont
    el los las del que cual cuales como por para una sobre entre
    os dos da na nas qual quais sao uma
    il gli della delle degli dei che quali sono sulla nel nella
    och hur vilka vad att
    jak jakie czy sie jest
    bir nedir nasil nelerdir icin
    yang apa bagaimana dan terhadap
    """
_LANGUAGE = dict.fromkeys(_FOREIGN.split(), "foreign") | dict.fromkeys(_ENGLISH.split(), "english")
_PERSONAL = re.compile(
    r"""  \w@[\w-]{1,63}\.[a-z]{2}
        | (?<![\w./-]) (?: \+\d{1,3} (?:[ .-]?\(?\d\)?){8,12} | \(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}
                         | \d{3}-\d\d-\d{4} ) (?![\w/-])
        | \b (?: my|our ) \ (?: [\w-]{1,15} \ ){0,2}?
          (?: mother|father|mum|mom|dad|son|daughter|child|baby|wife|husband|partner|sister|brother
            | grand(?:mother|father|ma|pa)|(?:boy|girl)?friend|doctor|therapist|patient|diagnosis
            | symptoms|medication|pregnancy|depression|anxiety|boss|supervisor|advis[eo]r|salary
            | password ) \b
        | \b my \ (?: name|address|birthday|(?:phone|student|passport)\ (?:number|id) ) \b
        | \b i (?: '(?:m|ve) | \ (?:am|was|have) ) \ (?: been\ |just\ |recently\ )?
          (?: diagnosed|prescribed|pregnant|suffering|depressed|\d\d\ years?\ old ) \b
        | \b (?: date\ of\ birth|dob|mrn|ssn|patient\ (?:id|name) ) \ ?[:\#]
    """,
    re.VERBOSE,
)
_NOT_SCIENCE = re.compile(
    r"""  \b (?: write|draft|compose|tell|make ) \ (?: me\ )? (?: an?|my ) \ (?: \w{1,15}\ ){0,2}?
          (?: poem|song|joke|story|e-?mail|letter|tweet|resume|cv|toast|itinerary ) (?: $|\W\W|[.?!]
            | \ (?: about|for|to|on|that ) \b )
        | ^ (?: please\ )? (?: translate|proofread|rephrase|paraphrase ) \b
        | \b (?: who|how|what ) \ are \ you \b | \b what\ can\ you\ do \b | \b what's\ your\ name
        | \b weather \ (?: like|today|tomorrow ) \b | \b (?: near\ me|lorem\ ipsum|horoscope ) \b
        | \b (?: best|good ) \ (?: \w{1,15}\ )? (?: restaurant|hotel|pizza|movie )s?
          \ (?: in|to|near ) \b
        | \b who\ won\ the \b | \b how\ (?: do\ i|to )\ (?: cook|bake ) \b
        | \b this\ is\ (?: just\ |only\ )? a\ test \W*$
    """,
    re.VERBOSE,
)

_KINDS = ("research", "personal", "not_english", "not_scientific")
_TASK = """\
Sort the question. It is "personal" if it tells of an identifiable person, or of the asker's own \
health or life; "not_english" if it is in another language; "not_scientific" if scholarly papers \
would not be the way to answer it; and otherwise "research".

Reply with JSON alone, with one of those four words under "kind"."""


def cause_to_drop(question: str) -> str | None:
    text = " ".join(fold(question).split())
    words = _WORD.findall(text)
    if _PERSONAL.search(text):
        return "personal"
    if not _is_english(words):
        return "not_english"
    if len(words) < _LEAST_WORDS:
        return "too_short"
    return "not_scientific" if _NOT_SCIENCE.search(text) else None


async def judged_cause(judge: Judge, question: str) -> str | None:
    """A question that the judge could not sort is dropped too."""

    def read(reply: Json) -> str:
        return _KINDS[_KINDS.index(reply["kind"])]

    schema = record(kind={"type": "string", "enum": list(_KINDS)})
    kind = await judge.ask("screening", prompts.prompt(_TASK, question=question), schema, read)
    return None if kind == "research" else kind or "unjudged"


def _is_english(words: list[str]) -> bool:
    letters = "".join(words)
    if sum(not letter.isascii() for letter in letters) > len(letters) / 3:
        return False
    votes = Counter(_LANGUAGE.get(word) for word in words)
    return votes["foreign"] <= votes["english"]
