"""The report format as a grammar, so that any model keeps to it and to the keys on offer."""

import json
import re
from collections.abc import Collection

from litbrief.writer.model.calls import Grammar

_GBNF = r"""
section ::= "SECTION; " [^\[\n]{3,90} "\n" body
body ::= "TLDR; " [^\[\n]{10,400} "\n" paragraph{1,12}
paragraph ::= "\n"? claim{1,8} "\n"
claim ::= [^\[\n]{10,500} key (" " key){0,5} [.,;]
"""


def report_grammar(keys: Collection[str], *, one_section: bool = False) -> Grammar:
    """A single section comes without its heading, which the outline has settled."""
    root = "body" if one_section else r'section ("\n"? section){0,7}'
    gbnf = f"root ::= {root}{_GBNF}key ::= {' | '.join(map(json.dumps, keys))}\n"
    key = "(" + "|".join(re.sub(r"[\[\]|.]", r"\\\g<0>", key) for key in keys) + ")"
    body = rf"TLDR; [^\[\n]+\n(\n?([^\[\n]+{key}( {key})*[.,;])+\n)+"
    return Grammar(gbnf, body if one_section else rf"(SECTION; [^\[\n]+\n{body}\n?)+")
