"""Whether a sentence can be read away from its paper, and what part it plays there."""

import re
from enum import Enum


class Role(Enum):
    FINDING = "finding"
    BACKGROUND = "background"
    METHOD = "method"
    CAVEAT = "caveat"


def _any(alternatives: str) -> re.Pattern[str]:
    """Whole words in any case. The pattern may be laid out with white space around its bars."""
    tight = re.sub(r"\s*\|\s*", "|", alternatives.strip())
    return re.compile(rf"\b(?:{tight})\b", re.IGNORECASE)


_THE_PAPER = "study|paper|work|article|review|research|survey"
_LEANS_ON_THE_LAST = _any(
    r"""it(?! (?:is|was|has been|remains) (?:\w+ ){1,3}(?:that|to|whether)\b)
    | that | their | its | he | she | his | her | both | each | neither | either | none | another
    | others? | but | and | or | yet | so | hence | moreover | furthermore | further | besides
    | consequently | accordingly | nevertheless | nonetheless | instead | similarly | likewise
    | conversely | meanwhile | then | next | finally | lastly | again | still | indeed | otherwise
    | obviously | note | alternatively | rather | specifically | namely | subsequently
    | afterwards | which | similar
    | (?:first|second|third|fourth)(?:ly|(?=,)) | (?:later|there)(?=,) | here(?!,? we) | even so
    | for (?:example|instance|that) | by (?:contrast|comparison) | on the (?:other|contrary|one)
    | in (?:addition|contrast|particular|fact|turn|comparison|that|doing|other words)
    | as (?:a result|a consequence|such|expected) | at the same time | an? (?:similar|second|third)
    | the (?:same|other|rest|remaining|first|second|third|last|two|three|framework|model|method)
    | the (?:case|development|situation|change|process|approach|idea|issue|problem|trend|pattern
        |effect|difference|shift|programme|program|project)s? (?:is|are|was|were|has|have|\w+es)"""
)
# Early in a sentence, these can only point at an earlier one.
_POINTS_BACK = _any(
    rf"""(?:this|these|those)(?! (?:{_THE_PAPER}|who|with)) | such(?! as)
    | they | them | however | therefore | thus | also | additionally | furthermore | too
    | then | similar | as the same"""
)
_POINTS_AT_THE_PAGE = _any(
    r"""(?:fig(?:ure|ura)?s?|tables?|tabela|eqs?|equations?|sections?|schemes?)\.? ?\(?[A-Z]?\d\w*
    | appendix | supplementary | supporting information | additional file | aforementioned
    | (?:see|shown|described|mentioned|discussed|noted|listed|defined) (?:above|below|earlier)
    | the (?:above|latter|former|following) | for this purpose
    | as follows | (?:this|the next) section | please
    | we (?:will )?(?:discuss|return|turn|begin by) | is (?:organi[sz]ed|structured) as"""
)
_DEBRIS = re.compile(
    r"https?:|www\.|\bdoi\b|[@©§\ufffd|{}\\]|\.{3}|\w- (?!and|or|to)[a-z]|[a-z]{25}|\bet al\.$"
    r"|\b\d{4};\s?\d+|\bpp\. \d|(?:\b[b-zB-HJ-Z] ){3}|\b[a-z]{3,}\.[A-Z][a-z]|[A-Z]{6} [A-Z]{6}"
    r"|(?i:copyright|creative commons|all rights reserved|corresponding author|key ?words\b"
    r"|competing interest|we thank|grateful|funded by|was supported by|ethics committee"
    r"|informed consent|(?:received|accepted):? \d)"
)
_BACK_MATTER = _any(
    r"""appendix | references | bibliography | literature cited | acknowledge?ments? | funding
    | authors?\W+contributions? | data availability | conflicts? of interest"""
)
_ENDS = re.compile(r"[.!。][\"”’)]?(?: ?\[[\d,–\- ]+\]|[⁰¹²³⁴-⁹⁻,]+)?$")
_CITES = re.compile(r"\s\[\d{1,3}[,–\]-]|(?:[A-Za-z.,] | \()(?:19|20)\d\d[a-z]?[);]")
# A paper's own "[3, 7]" would pass for citations of the report's.
_NUMBERED = re.compile(r" \[\d{1,3}(?:[,–\- ]{1,2}\d{1,3})*\]")
_CLOSING_NUMBERS = re.compile(rf"(?:{_NUMBERED.pattern},?){{1,20}}\.$")
_LEADS_TO_DATA = re.compile(r"(?:[\d%]|\b(?:CI|IQR|range|interval|in|of|by|to|is|was|see))$")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
# As in a structured abstract, "Results The risk fell", or "Baseline Methods We compare".
_RUN_IN_HEADING = re.compile(
    r"(?:Abstract|Background|Objectives?|Aims?|Purpose|Methods?|Results?|Findings|Conclusions?)"
    r"[:.]? (?=[A-Z])|(?:[A-Z][\w-]+ ){1,4}(?=(?:The|We|Our|In|Since|To|This) [a-z])"
)

_CAVEAT = _any(
    r"""limitations? of (?:this|our|the present) | (?:study|work) has \w* ?limitations?
    | (?:future|further|more) (?:research|studies|work|investigations?) (?:is|are|should|could|will)
    | (?:in|by|for) future (?:research|studies|work)
    | remains? (?:unclear|unknown|uncertain|to be|an open|poorly) | little is known
    | (?:poorly|not yet|not well|not fully) understood | with caution"""
)
_FINDING = _any(
    r"""we (?:\w+ )?(?:found|find|show|showed|observed|demonstrated?|conclude|identified)
    | (?:results?|findings?|data|analys[ie]s|study) (?:\w+ )?(?:show|suggest|indicat|reveal)\w*
    | our (?:results|findings) | in summary | \d+ ?% of the (?:respondents|participants)
    | significantly | outperform\w* | in conclusion | (?:in|de)creased (?:by|with)
    | (?:was|were) (?:\w+ )?(?:associated|higher|lower|greater|more|less)"""
)
_METHOD = _any(
    r"""we (?:\w+ )?(?:use|collect|measur|appl|perform|conduct|comput|calculat|train|sampl|analy
        |examin|investigat|assess|test|evaluat|compar|aim|estimat|plac|survey|monitor|interview
        |select|hypothesi|began|pretrain|genotyp|sequenc|ran\b)\w*
    | (?:was|were) (?:\w+ly )?(?:used|collected|measured|performed|conducted|calculated|carried
        |analy[sz]ed|recruited|sampled|assessed|interviewed|fitted|investigated|evaluated|examined
        |tested|determined|selected|asked|ascertained|divided|deployed|incubated|purchased|stirred
        |prepared|dissolved|added|adjusted|obtained)
    | (?:aims?|aimed|objectives?|purpose|goal) (?:of this|of the|of our|was) | aimed to"""
)
_ABOUT_THE_PAPER = _any(
    r"""we contribute | th(?:e|is) paper is | in debates | understood here | we will
    | (?:has|have) (?:\w+ ){0,3}implications"""
)
_METHOD_PART = _any("methods? | methodology | experimental | study (?:area|site) | data collection")
_FINDING_PART = _any("results? | findings | conclusions? | concluding | discussion")
_SUMMING_UP_PART = _any("abstract | summary | conclusions? | concluding | findings")
_OTHERS_WORK_PART = _any("introduction | background | related | previous | other studies")
_ROLE_WEIGHTS = {Role.FINDING: 1.25, Role.BACKGROUND: 1.0, Role.CAVEAT: 0.9, Role.METHOD: 0.7}


def without_heading(sentence: str) -> str:
    heading = _RUN_IN_HEADING.match(sentence)
    return sentence[heading.end() :] if heading else sentence


def without_references(sentence: str) -> str:
    """Without the reference numbers that close it, unless they may be an interval."""
    closing = _CLOSING_NUMBERS.search(sentence)
    if not closing or _LEADS_TO_DATA.search(words := sentence[: closing.start()]):
        return sentence
    return f"{words}."


def stands_alone(sentence: str, section: str) -> bool:
    """Whether it is whole, clean prose that needs nothing from the text around it."""
    return is_prose(sentence) and not (
        _BACK_MATTER.search(section)
        or _LEANS_ON_THE_LAST.match(sentence)
        or _POINTS_BACK.search(" ".join(sentence.split()[:7]))
        or _POINTS_AT_THE_PAGE.search(sentence)
        or _NUMBERED.search(sentence)
        or _ABOUT_THE_PAPER.search(sentence)
    )


def is_prose(sentence: str) -> bool:
    words = sentence.split()
    if _UNSPACED.search(sentence):
        return 15 <= len(sentence) <= 250 and bool(_ENDS.search(sentence))
    return bool(
        6 <= len(words) <= 60
        and sentence[0].isalnum()
        and not re.fullmatch("[a-z]+,?", words[0])
        and _ENDS.search(sentence)
        and sentence.count("(") == sentence.count(")")
        and sentence.count("[") == sentence.count("]")
        and sum(map(str.isalpha, sentence)) > 0.62 * len(sentence)
        and sum(word[0].isupper() for word in words) < 0.5 * len(words)  # a title, or names
        and not _DEBRIS.search(sentence)
    )


def role_of(sentence: str, section: str) -> Role:
    if _CAVEAT.search(sentence):
        return Role.CAVEAT
    own = not _is_borrowed(sentence)
    if own and _FINDING.search(sentence):
        return Role.FINDING
    if _METHOD.search(sentence) or _METHOD_PART.search(section):
        return Role.METHOD
    return Role.FINDING if own and _FINDING_PART.search(section) else Role.BACKGROUND


def worth(sentence: str, section: str, role: Role) -> float:
    """Around 1: how much a reader gains from it, whatever the question."""
    words = min(60, len(sentence.split()))
    value = _ROLE_WEIGHTS[role] * min(1, 0.55 + words / 30) * min(1, 1.35 - words / 100)
    if _SUMMING_UP_PART.search(section):
        value *= 1.25
    elif _OTHERS_WORK_PART.search(section):
        value *= 0.85
    return value * 0.75 if _is_borrowed(sentence) else value


def _is_borrowed(sentence: str) -> bool:
    """Whether it reports the work of others."""
    return bool(_CITES.search(sentence)) and not re.search(r"\b[Oo]ur\b", sentence)
