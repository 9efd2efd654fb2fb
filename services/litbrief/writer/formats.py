"""The report format as a grammar, so that any model keeps to it and to the keys on offer."""

import json
import re
from collections.abc import Collection

from litbrief.writer.model.calls import Grammar

# The opening is fixed and must cite. After it, a bracket can only be a key on offer, but none is
# demanded: a model with nothing to cite for a sentence would be forced to pick one.
_GBNF = r"""
report ::= "SECTION; " [^\[\n]{3,90} "\n" body
body ::= "TLDR; " [^\[\n]{10,400} "\n" [^\[]{10,600} key ([^\[] | key)*
"""


def report_grammar(keys: Collection[str], *, one_section: bool = False) -> Grammar:
    """A single section comes without its heading, which the outline has settled."""
    root = "body" if one_section else "report"
    gbnf = f"root ::= {root}{_GBNF}key ::= {' | '.join(map(json.dumps, keys))}\n"
    key = "|".join(re.sub(r"[\[\]|.]", r"\\\g<0>", key) for key in keys)
    body = rf"TLDR; [^\[\n]+\n([^\[]|{key})+"
    return Grammar(gbnf, body if one_section else rf"SECTION; [^\[\n]+\n{body}")
