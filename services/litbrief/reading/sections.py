"""The headings that papers share."""

import re

from litbrief.text import fold

_NUMBERING = re.compile(
    r"^\W*(?:(?:\d+(?:\.\d+)*|[IVX]+(?=\.)|[A-Z](?=\.)(?:\.\d+)*)[.)|\s]+)?\W*?"
)
_REFERENCES = (
    r"(?:(?:supplementary|selected|additional|methods) )?references"
    r"(?: list| cited| and (?:notes?|links))?|(?:literature|works) cited|literatura citada"
    r"|reference list|notes and references|bibliogra(?:phy|phie|fia)|referencias(?: \w+)?"
    r"|literatur(?:verzeichnis)?|(?:参考|引用)?文献"
)
_APPARATUS = (
    r"acknowledge?ments?|agradecim\w+|remerciements|danksagung|謝辞|致谢"
    r"|(?:authors?'?s?'? |credit authorship )(?:contributions?|details|information|affiliations?)"
    r"|contributors|colaboradores|contribuic\w+ d\w+ autor\w*|corresponding authors?|affiliations?"
    r"|(?:declarations? of |disclosure of )?(?:potential )?(?:competing|conflicts? of) "
    r"(?:financial )?interests?|conflitos? de interesses?|declarations?|disclosures?"
    r"|funding(?: sources?| information)?|financial (?:support|disclosure)|orcid(?: ids?)?"
    r"|(?:data|code) (?:availability|accessibility)|availability of data(?: and materials?)?"
    r"|(?:supporting|supplementa(?:ry|l)|additional) (?:information|materials?|data|files?)"
    r"|associated content|publisher'?s note|dedication|credit author|endnotes|footnotes"
    r"|generative ai|(?:list of )?abbreviations"
    r"|consent (?:for publication|to participate)|(?:author )?key ?words|ccs concepts"
    r"|grant disclosures|(?:table of )?contents"
)
_USUAL = (
    r"(?:research|review|original) (?:article|paper)|abstract|summary|introduction|background"
    r"|(?:materials? and )?methods|results"
    r"|(?:results and )?discussion|conclusions?|resum[oe]n?|introducao|introduccion"
    r"|(?:chapter|appendix) (?:\d+|[a-z])(?:[:.] .*[^.])?"
)
_KINDS = re.compile(
    f"(?P<references>{_REFERENCES})|(?P<apparatus>{_APPARATUS})|(?P<usual>{_USUAL})"
)
_LONGEST = 55


def unnumbered(heading: str) -> str:
    return _NUMBERING.sub("", heading).strip(" .:")


def is_references(heading: str) -> bool:
    return _kind(heading) == "references"


def is_apparatus(heading: str) -> bool:
    """Whether the section reports no research: references, thanks, declarations and the like."""
    return _kind(heading) in ("references", "apparatus")


def is_usual(heading: str) -> bool:
    """Whether these words are a heading however they are set."""
    return _kind(heading) is not None


def _kind(heading: str) -> str | None:
    if len(heading) > _LONGEST or heading[:1].islower():
        return None
    words = unnumbered(heading)
    words = words.lower() if words.isascii() else fold(words)
    if words[1:4:2] == "  ":  # "A B S T R A C T"
        words = words.replace(" ", "")
    found = _KINDS.fullmatch(words.removesuffix(" statement"))
    return found.lastgroup if found else None
