"""The words of one line: takes out markers and emphasis, and records where they stood.

Nothing is decided until more text could not change it, so every split of a stream parses alike.
"""

import re

from litbrief.v1.event_pb2 import Event
from litbrief.v1.report_pb2 import Citation, Emphasis
from litbrief.writer.parsing.keys import Keys

_SEPARATORS = re.compile(r"\A[\s,;]+")
_OPENER = re.compile(r"[\[(<*_]")
_EMPHASIS_OPENS = r"(?<![\w*\\])\*{1,3}(?![\s*])|(?<![^\s(])_(?![\s_])"
_UNFINISHED = re.compile(
    r"""(?: \[ [^\[\]]{0,300}
          | \[\[ [^\[\]]{0,300} \]?
          | \[ \d{5,}\ \|\ \[ [^\[\]]{0,60} (?: \] [^\[\]]{0,150} )?
          | \( (?: [\[\d] [^()]{0,600} | (?i: [LM] [a-z ]{0,12} ) )?
          | < (?: M [^<>]{0,100} )?
          | \*{1,3} | _
        ) \Z""",
    re.VERBOSE,
)
_MARKER = re.compile(
    r"""  \[\[ ([^\[\]]{1,300}) \]\]
        | \[ ([^\[\]]{1,300}) \]
        | \[ (\d{5,}\ \|\ \[ [^\[\]]{1,60} \] [^\[\]]{1,150}) \]  # its author is a link
        | \( (\d [^()]{1,300} | (?i: [LM] [a-z ]{1,12} )) \)
        | < (Model\ name= [^<>]{1,90}) >
        | \[ (\d{5,}\ \| [^\[\]]{1,120}? Citations:\ \d+) \)?  # never closed
        | \[ (\d{5,}\ \| [^\[\]]{0,60}) \Z                      # cut off""",
    re.VERBOSE,
)
_MARKERS_IN_PARENTHESES = re.compile(r"\((?=[^()]{1,600}\))((?:\[[^\[\]()]+\][,; ]*)+)\)")
_OPENS = re.compile(_EMPHASIS_OPENS)
_EMPHASIS = re.compile(
    rf"(?P<mark>{_EMPHASIS_OPENS})(?P<inside>.{{1,300}}?)(?<![\s*])(?P=mark)(?![\w*])"
)
_LONGEST_EMPHASIS = 310
_NAME = r"[^\W\d_a-z][^\W\d_]+(?:[-'’][^\W\d_]+)?"
_YEAR = r"(?:19|20)\d\d[a-z]?"
_AUTHOR_YEAR = re.compile(
    rf"""(?: (?<![\w-]) ({_NAME}) (?: \ et\ al\.?,?\ [(\[]? | \ (?:and|&)\ {_NAME}\ \( | \ \( )
           | [(\[;]\ ? (?:see\ |e\.g\.,?\ )? ({_NAME}) (?: \ (?:and|&)\ {_NAME},? | , )\  )
         {_YEAR} [)\];,] \Z""",
    re.VERBOSE,
)
_YEAR_CLOSES = re.compile(rf"{_YEAR}[)\];,]")
_LOOK_BACK = 120


class Line:
    """Events gather in `events`. Offsets count from the start of the line's plain text."""

    def __init__(self, keys: Keys) -> None:
        self.events: list[Event] = []
        self.length = 0
        self._keys = keys
        # What has not been parsed, after one character of context.
        self._raw = " "
        self._recent = ""
        # White space waits for the next word, since a marker takes the space before it along.
        self._space = ""
        self._after_marker: str | None = None

    def feed(self, text: str, *, last: bool) -> None:
        raw = self._raw + text
        self._raw = raw[self._scan(raw, last=last) - 1 :]
        if last and self._after_marker and self._after_marker.strip():
            self._emit(self._after_marker.strip())

    def _scan(self, raw: str, *, last: bool) -> int:
        position = 1
        while opener := _OPENER.search(raw, position):
            self._words(raw[position : opener.start()])
            position = opener.start()
            if not last and _undecided(raw, position):
                return position
            position = self._token(raw, position)
        self._words(raw[position:])
        return len(raw)

    def _token(self, raw: str, position: int) -> int:
        if found := _MARKERS_IN_PARENTHESES.match(raw, position):
            each = [self._keys.cite(inside) for inside in re.findall(r"\[(.*?)\]", found[1])]
            if all(each):
                self._cite([citation for cited in each for citation in cited])
                return found.end()
        found = _MARKER.match(raw, position)
        if found and (cited := self._keys.cite(found[found.lastindex or 0])):
            self._cite(cited)
            return found.end()
        if found := _EMPHASIS.match(raw, position):
            self._emphasise(found["inside"], len(found["mark"]))
            return found.end()
        self._words(raw[position])
        return position + 1

    def _emphasise(self, inside: str, marks: int) -> None:
        start = self.length + len(self._gap_before(inside))
        self._scan(" " + inside, last=True)
        if self.length > start:
            emphasis = Emphasis(start=start, end=self.length, strong=marks > 1)
            self.events.append(Event(emphasis=emphasis))

    def _cite(self, citations: list[Citation]) -> None:
        self._after_marker = ""  # and the comma between two markers goes
        for citation in citations:
            citation.offset = self.length
            self.events.append(Event(citation=citation))

    def _words(self, text: str) -> None:
        if self._after_marker is not None:
            rest = _SEPARATORS.sub("", text)
            self._after_marker += text[: len(text) - len(rest)]
            text = rest
        if words := text.rstrip():
            gap, self._space, self._after_marker = self._gap_before(words), "", None
            self._emit(gap + words)
        self._space += text[len(words) :]

    def _gap_before(self, words: str) -> str:
        if self._after_marker is None:
            return self._space
        if punctuation := self._after_marker.lstrip():
            return punctuation
        return " " if (self._space or self._after_marker) and words[0] not in ".:!?)" else ""

    def _emit(self, text: str) -> None:
        """Also flags an author and year that no source knows of."""
        context, done = self._recent + text, len(self._recent)
        for year in _YEAR_CLOSES.finditer(context, max(0, done - 5)):
            end = year.end()
            mention = end > done and _AUTHOR_YEAR.search(context[max(0, end - _LOOK_BACK) : end])
            if mention and self._is_invented(mention[1] or mention[2]):
                self._append(context[done:end])
                original, done = mention[0].lstrip("([; "), end
                if "(" not in original:
                    original = original.rstrip(")];,")
                unknown = Citation(
                    kind=Citation.KIND_UNKNOWN, offset=self.length, original=original
                )
                self.events.append(Event(citation=unknown))
        self._append(context[done:])
        self._recent = context[-_LOOK_BACK:]

    def _is_invented(self, name: str) -> bool:
        return name[0].isupper() and not name.isupper() and not self._keys.mentions(name)

    def _append(self, text: str) -> None:
        self.length += len(text)
        if text and self.events and self.events[-1].HasField("text"):
            self.events[-1].text += text
        elif text:
            self.events.append(Event(text=text))


def _undecided(raw: str, position: int) -> bool:
    if _UNFINISHED.match(raw, position):
        return True
    if not _OPENS.match(raw, position):
        return False
    if closed := _EMPHASIS.match(raw, position):
        return closed.end() == len(raw)
    return len(raw) - position <= _LONGEST_EMPHASIS
