"""Whether a sentence can be read away from its paper, and what part it plays there."""

import re
from enum import Enum


class Role(Enum):
    FINDING = "finding"
    BACKGROUND = "background"
    METHOD = "method"
    CAVEAT = "caveat"


def _any(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE | re.VERBOSE)


_LEANS_ON_THE_LAST = re.compile(
    r"""(?: (?:this|these)\b (?!\ (?:study|paper|work|article|review|research|survey)\b)
          | it\b (?!\ (?:is|was|has\ been|remains)\ (?:\w+\ ){1,3}(?:that|to|whether)\b)
          | (?: that|those|such|they|their|its|he|she|his|her|both|each|neither|either|none|another
              | others?|however|but|and|or|yet|so|thus|hence|therefore|moreover|furthermore|further
              | additionally|also|besides|consequently|accordingly|nevertheless|nonetheless|instead
              | similarly|likewise|conversely|meanwhile|then|next|finally|lastly|again|still|indeed
              | otherwise|alternatively|rather|specifically|namely|subsequently|afterwards|which
              | where\ [a-z]\b|(?:first|second|third|fourth)(?:ly|,)|later,|there,
              | for\ (?:example|instance)|in\ (?:addition|contrast|particular|fact|turn|comparison)
              | in\ other\ words|by\ (?:contrast|comparison)|on\ the\ (?:other|contrary|one)
              | as\ (?:a\ result|a\ consequence|such|expected)|at\ the\ same\ time
              | the\ (?:former|latter|same|other|rest|remaining|first|second|third|last|two|three)
              | an?\ (?:similar|second|third|further)|similar|(?:\w+\ )?of\ (?:them|their|these)
            ) (?:\b|(?<=,)) )""",
    re.IGNORECASE | re.VERBOSE,
)
# Early in a sentence, these can only point at an earlier one.
_POINTS_BACK = _any(
    r"""(?:this|these|those)(?!\ (?:study|paper|work|article|review|research|survey|who|with))
      | such(?!\ as) | they | them | however | therefore | thus | also | too"""
)
_POINTS_AT_THE_PAGE = _any(
    r"""(?:fig(?:ure)?s?|tables?|tab|eqs?|equations?|sections?|schemes?|panels?|tabela|figura)
        \.?\ ?\(?[A-Z]?\d\w*
      | appendix | supplementary | supporting\ information | additional\ file | aforementioned
      | (?:see|shown|described|mentioned|discussed|noted|listed|defined)\ (?:above|below|earlier)
      | the\ (?:above|latter|former) | as\ follows | the\ following"""
)
_DEBRIS = re.compile(
    r"https?:|www\.|\bdoi\b|@|©|§|\ufffd|\w- (?!and|or|to)[a-z]|[a-z]{25}"
    r"|\bet al\.$|\.{3}|[|{}\\]"
    r"|\b\d{4};\s?\d+|\bpp\. \d|(?:\b[b-zB-HJ-Z] ){3}|\b[a-z]{3,}\.[A-Z][a-z]"
    r"|\b[A-Z]{5,} [A-Z]{5,}"
    r"|(?i:copyright|creative commons|all rights reserved|corresponding author|key ?words\b"
    r"|competing interest|we thank|grateful|funded by|was supported by|ethics committee"
    r"|informed consent|(?:received|accepted):? \d)"
)
_BACK_MATTER = _any(
    r"""references | bibliography | literature\ cited | acknowledge?ments? | funding
      | contributions? (?<!main\ contributions) | availability | conflicts?\ of | declarations?"""
)
_ENDS = re.compile(r"[.!。][\"”’)]?(?: ?\[[\d,–\- ]+\])?$")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")

_CAVEAT = _any(
    r"""limitations?\ of\ (?:this|our|the\ (?:present|current)) | (?:study|work)\ has\ .{0,20}limit\w+
      | (?:future|further|more|additional)\ (?:research|studies|work|investigations?)
      | remains?\ (?:unclear|unknown|uncertain|to\ be|an\ open|poorly) | little\ is\ known
      | (?:poorly|not\ (?:yet\ |well\ |fully\ )+)\ ?understood | with\ caution"""
)
_FINDING = _any(
    r"""we\ (?:\w+\ )?(?:found|find|show|showed|observed|demonstrated?|conclude|identified)
      | (?:results?|findings?|data|analys[ie]s|experiments?|study)\ (?:\w+\ )?
        (?:show|suggest|indicat|reveal|demonstrat|confirm|support|highlight|found)\w*
      | significantly | outperform\w* | (?:was|were)\ (?:\w+\ )?associated | in\ conclusion"""
)
_METHOD = _any(
    r"""we\ (?:\w+\ )?(?:used?|collect|measur|appl|perform|conduct|comput|calculat|train|sampl|ran
                       |analy[sz]|examin|investigat|assess|test|evaluat|compar|aim|estimat)\w*
      | (?:was|were)\ (?:\w+ly\ )?(?:used|collected|measured|performed|conducted|calculated
                       |carried|analy[sz]ed|recruited|sampled|assessed|interviewed|fitted)
      | (?:aims?|aimed|objectives?|purpose|goal)\ (?:of\ (?:this|the|our)|to|was)"""
)
_METHOD_PART = _any(
    r"methods?|methodology|materials|experimental|setup|study\ (?:area|site|design)"
)
_FINDING_PART = _any(r"results?|findings|conclusions?|concluding|discussion")


def stands_alone(sentence: str, section: str) -> bool:
    """Whether it is whole, clean prose that needs nothing from the text around it."""
    if not is_prose(sentence) or _BACK_MATTER.search(section):
        return False
    opening = " ".join(sentence.split()[:7])
    return not (
        _LEANS_ON_THE_LAST.match(sentence)
        or _POINTS_BACK.search(opening)
        or _POINTS_AT_THE_PAGE.search(sentence)
    )


def is_prose(sentence: str) -> bool:
    words = sentence.split()
    if _UNSPACED.search(sentence):
        return 15 <= len(sentence) <= 250 and bool(_ENDS.search(sentence))
    return bool(
        6 <= len(words) <= 60
        and sentence[0].isalnum()
        and not (words[0].islower() and words[0].rstrip(",").isalpha() and words[0].isascii())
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
    if _FINDING.search(sentence):
        return Role.FINDING
    if _METHOD.search(sentence) or _METHOD_PART.search(section):
        return Role.METHOD
    return Role.FINDING if _FINDING_PART.search(section) else Role.BACKGROUND
