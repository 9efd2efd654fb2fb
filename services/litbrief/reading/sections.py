"""The headings that papers share."""

import re

from litbrief.text import fold

_NUMBERING = re.compile(
    r"^\W*(?:(?:\d+(?:\.\d+)*|[IVX]+(?=\.)|[A-Z](?=\.)(?:\.\d+)*)[.)|\s]+)?\W*?"
)
_REFERENCES = re.compile(
    r"(?:\w+ )?references?(?: list| cited| and (?:notes|links))?|(?:literature|works) cited"
    r"|notes and references|bibliogra(?:phy|phie|fia)|referencias(?: \w+)?|literatura citada"
    r"|literatur(?:verzeichnis)?|(?:参考|引用)?文献"
)
_APPARATUS = re.compile(
    r"acknowledge?ments?|agradecim\w+|remerciements|danksagung|謝辞|致谢"
    r"|(?:authors?'?s?'? |credit authorship )(?:contributions?|details|information|affiliations?)"
    r"|contributors|colaboradores|contribuic\w+ d\w+ autor\w*|corresponding authors?|affiliations?"
    r"|(?:declarations? of |disclosure of )?(?:potential )?(?:competing|conflicts? of) "
    r"(?:financial )?interests?|conflitos? de interesses?|declarations?|disclosures?"
    r"|funding(?: sources?| information)?|financial (?:support|disclosure)|orcid(?: ids?)?"
    r"|(?:data|code) (?:availability|accessibility)|availability of data(?: and materials?)?"
    r"|(?:supporting|supplementary|additional) (?:information|materials?|data|files?)"
    r"|associated content|publisher'?s note|open access|generative ai|(?:list of )?abbreviations"
    r"|consent (?:for publication|to participate)|key ?words|(?:table of )?contents"
)
_USUAL = re.compile(
    r"abstract|summary|introduction|background|(?:materials? and )?methods|results"
    r"|(?:results and )?discussion|conclusions?|resum[oe]n?|introducao|introduccion"
)


def unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading).strip(" .:")


def is_references(heading: str) -> bool:
    return _is(_REFERENCES, heading)


def is_apparatus(heading: str) -> bool:
    """Whether the section reports no research: references, thanks, declarations and the like."""
    return _is(_REFERENCES, heading) or _is(_APPARATUS, heading)


def is_usual(heading: str) -> bool:
    """Whether these words are a heading however they are set."""
    return _is(_USUAL, heading) or is_apparatus(heading)


def _is(pattern: re.Pattern[str], heading: str) -> bool:
    if len(heading) > 80:
        return False
    return bool(pattern.fullmatch(fold(unnumbered(heading)).removesuffix(" statement")))
