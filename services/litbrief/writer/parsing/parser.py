"""A model's stream as sections and blocks. Each line of it is one block."""

import re

from litbrief.text import clean
from litbrief.v1.event_pb2 import Event
from litbrief.v1.report_pb2 import Block, Section
from litbrief.writer.parsing.inline import Line
from litbrief.writer.parsing.keys import Keys
from litbrief.writer.parsing.reasoning import WithoutReasoning

_LABEL = r"[#* ]{0,9}(?P<label>SECTION|TITLE|Section(?=;)|Title(?=[;:]))(?: \d{1,2})?\**[;:]\**"
_HEADING = re.compile(rf"\s*(?:{_LABEL}|(?P<hashes>#{{1,6}})\s)(?P<words>.*)")
_BOLD_LINE = re.compile(r"\s*\*\*([^*]{1,100})\*\*:?\s*")
_SUMMARY = re.compile(r"[#* ]{0,9}(?i:TL;?DR)\b\*{0,2}[;:]?(?:\*\*(?=\s))?\s*(?:[-–—]\s)?\s*")
_ITEM = re.compile(r"(?P<indent>\s*)(?:[-*+•–]|(?P<ordinal>\d{1,2})[.)])\s+|(?P<tight>\s*)•")
_RULE = re.compile(r"[\s|:]*(?:[-*_=]{3}[\s|:*_=-]*)?")
# Until a line has outgrown this, its kind could still change.
_UNDECIDED = re.compile(
    r"""[\s|:*_=+•–\#-]* (?: \d{1,2}[.)]?\s* | (?i: [ST] [a-z;]{0,6} ) [\d\s*;:–—-]* )?
      | \s* \*\* [^*]{0,100} (?: \*\*? :? \s* )?""",
    re.VERBOSE,
)


class Parser:
    """With `heading`, all that the model writes goes into one section of that name."""

    def __init__(self, keys: Keys, heading: str | None = None) -> None:
        self.wrote_text = False
        self._keys, self._only_heading = keys, heading
        self._visible = WithoutReasoning()
        self._events: list[Event] = []
        # Sections and blocks are announced with their first words, so that none is empty.
        self._section: Section | None = Section(title=heading or "")
        self._block: Block | None = None
        self._labelled = False
        self._indents: list[int] = []
        self._start = ""
        self._line: Line | None = None
        self._last_length = 0

    def feed(self, text: str) -> list[Event]:
        return self._parse(self._visible.feed(clean(text)))

    def close(self) -> list[Event]:
        return self._parse(self._visible.close() + "\n")

    def _parse(self, text: str) -> list[Event]:
        *whole, rest = text.replace("\r", "\n").split("\n")
        for line in whole:
            self._take(line, last=True)
        self._take(rest, last=False)
        events, self._events = self._events, []
        return events

    def _take(self, text: str, *, last: bool) -> None:
        if self._line is None:
            self._start += text
            if not last and (_UNDECIDED.fullmatch(self._start) or _HEADING.match(self._start)):
                return
            start, self._start = self._start, ""
            if last and self._whole_line(start):
                return
            self._block, text = self._classify(start)
            self._line = Line(self._keys)
        self._line.feed(text, last=last)
        self._hand_on(self._line, last=last)

    def _whole_line(self, line: str) -> bool:
        """Handles the kinds of line that hold no running text."""
        if _SUMMARY.match(line):
            return False
        if heading := _HEADING.match(line):
            words, *summary = re.split(r"(?=TLDR;)", heading["words"], maxsplit=1)
            self._heading((heading["label"] or heading["hashes"]).upper(), words)
            self._take("".join(summary), last=True)
        elif bold := _BOLD_LINE.fullmatch(line):
            self._subheading(bold[1])
        return bool(heading or bold or _RULE.fullmatch(line))

    def _heading(self, label: str, words: str) -> None:
        words = words.strip(" \t*")
        line = Line(self._keys)
        line.feed(words, last=True)
        title = "".join(event.text for event in line.events).strip()
        opening = not (self.wrote_text or self._labelled)
        if self._only_heading is not None:
            if self.wrote_text:
                self._subheading(words)
        elif label == "TITLE" or (label == "#" and opening):
            self._events += [Event(title=title)] if title else []
        elif label == "SECTION" or (label in ("#", "##") and not self._labelled):
            self._labelled |= label == "SECTION"
            if self._section and self._section.title:  # a heading with nothing under it
                self._events.append(Event(section=self._section))
            self._section = Section(title=title)
        else:
            self._subheading(words)

    def _subheading(self, words: str) -> None:
        words = words.strip()
        if words == self._only_heading and not self.wrote_text:
            return
        self._block, line = Block(kind=Block.KIND_HEADING), Line(self._keys)
        line.feed(words, last=True)
        self._hand_on(line, last=True)

    def _classify(self, start: str) -> tuple[Block, str]:
        if summary := _SUMMARY.match(start):
            return Block(kind=Block.KIND_SUMMARY), start[summary.end() :]
        if not (item := _ITEM.match(start)):
            if not start[:1].isspace():
                self._indents = []
            return Block(kind=Block.KIND_PARAGRAPH), start.lstrip()
        indent = len((item["indent"] or item["tight"] or "").expandtabs(4))
        self._indents = [outer for outer in self._indents if outer < indent - 1] + [indent]
        depth, ordinal = len(self._indents) - 1, int(item["ordinal"] or 0)
        return Block(kind=Block.KIND_ITEM, depth=depth, ordinal=ordinal), start[item.end() :]

    def _hand_on(self, line: Line, *, last: bool) -> None:
        if line.length:
            if self._section is not None:
                self._events.append(Event(section=self._section))
            if self._block is not None:
                self._events.append(Event(block=self._block))
            self._section = self._block = None
            self._events += line.events
            line.events, self._last_length, self.wrote_text = [], line.length, True
        elif last and self._section is None:  # markers on a line of their own close the last block
            for event in line.events:
                event.citation.offset = self._last_length
            self._events += line.events
        if last:
            self._line = None
