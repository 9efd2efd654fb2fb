"""The text that a line of LaTeX prints."""

import re
from functools import cache
from typing import Any

_MARKUP = re.compile(r"[\\$~]|``|''|--")
# People type these unescaped, and never mean a comment or a column by them.
_BARE_SIGN = re.compile(r"(\\.)|([%&#])")
_FONT_SWITCH = re.compile(r"\\(?:it|bf|rm|em|sc|sl|tt|sf|cal|relax|protect|mkbib\w+)\b ?")
_SIGNS = {
    "textbackslash": "\\",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textunderscore": "_",
    "textbraceleft": "{",
    "textbraceright": "}",
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textquotesingle": "'",
    "textquotedbl": '"',
    "textasciigrave": "`",
}
_LONGEST = 20_000


def printed(latex: str) -> str:
    if not _MARKUP.search(latex) or len(latex) > _LONGEST:
        return latex.replace("{", "").replace("}", "")
    latex = _BARE_SIGN.sub(lambda found: found[1] or f"\\{found[2]}", _FONT_SWITCH.sub("", latex))
    latex = re.sub(r"(?<![^\s(])~(?=\d)", r"\\textasciitilde{}", latex)
    if len(re.findall(r"(?<!\\)\$(?!\d[\d.,]* ?[a-z]{2})", latex)) < 2:  # prices, not mathematics
        latex = re.sub(r"(?<!\\)\$", r"\\$", latex)
    try:
        return str(_converter().latex_to_text(latex))
    except (RecursionError, LookupError, AttributeError, TypeError, ValueError):
        return latex  # pylatexenc trips over commands that lack their arguments.


@cache
def _converter() -> Any:
    from pylatexenc import latex2text

    context = latex2text.get_default_latex_context_db()
    signs = [latex2text.MacroTextSpec(name, sign) for name, sign in _SIGNS.items()]
    context.add_context_category("signs", macros=signs, prepend=True)
    # An author's own command usually stands for a word or a symbol, so its name is kept.
    context.set_unknown_macro_spec(latex2text.MacroTextSpec("", _name_and_arguments))
    return latex2text.LatexNodes2Text(context)


def _name_and_arguments(node: Any, l2tobj: Any) -> str:
    arguments = node.nodeargd.argnlist if node.nodeargd else []
    if arguments or node.macroname.startswith(("text", "math")):
        return str(l2tobj.nodelist_to_text([each for each in arguments if each]))
    return str(node.macroname) if node.macroname.isalpha() else ""
