"""citeproc-py, giving out plain text and runs, never markup."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count, product
from pathlib import Path
from string import ascii_lowercase
from types import SimpleNamespace
from typing import Any

import citeproc
from citeproc.source.json import CiteProcJSON

from litbrief.errors import InvalidArgument
from litbrief.reports.csl import to_csl
from litbrief.reports.references import title_of
from litbrief.reports.runs import Run
from litbrief.text import clean
from litbrief.v1.paper_pb2 import Source

# Control characters, which `clean` takes out of any text, switch emphasis on and off.
_ITALIC, _STRONG = "\x01", "\x02"
_RUN_TOGETHER = re.compile("[A-Z]{2,3}")
_FORMATTER = SimpleNamespace(
    preformat=lambda text: clean(str(text)),
    Italic=lambda text: f"{_ITALIC}{text}{_ITALIC}",
    Oblique=lambda text: f"{_ITALIC}{text}{_ITALIC}",
    Bold=lambda text: f"{_STRONG}{text}{_STRONG}",
    **dict.fromkeys(("Light", "Underline", "Superscript", "Subscript", "SmallCaps"), str),
)


class Processor:
    def __init__(self, style: Path, sources: Sequence[Source]) -> None:
        self._file = style
        self._sources = {source.document: source for source in sources}
        # citeproc-py folds the case of ids, so it is given numbers.
        self._ids = {name: str(number) for number, name in enumerate(self._sources)}
        self._markers: dict[tuple[str, ...], str] = {}
        with self._blaming_the_style():
            self._items = CiteProcJSON(map(self._item, sources))
            self._style = citeproc.CitationStylesStyle(str(style), validate=False)
            if not self._style.has_bibliography():
                raise InvalidArgument(
                    f"{style.name} has no bibliography: for a dependent style, give its parent"
                )
            self._all = citeproc.CitationStylesBibliography(self._style, self._items, _FORMATTER)
            for name in self._sources:
                self._all.register(self._citation([name]))
            self._all.sort()
        # citeproc-py does not make "2021a" and "2021b" by itself.
        for group in self.cited_alike():
            for name, letters in zip(group, _letters(), strict=False):
                self._items[self._ids[name]]["year_suffix"] = letters
        self._markers.clear()

    def cite(self, documents: Sequence[str]) -> str:
        if (key := tuple(documents)) not in self._markers:
            with self._blaming_the_style():
                self._all.register(citation := self._citation(documents))
                self._markers[key] = clean(str(self._all.cite(citation, None)))
        return self._markers[key]

    def cited_alike(self) -> list[list[str]]:
        groups = defaultdict(list)
        for name in self._in_order():
            groups[self.cite([name])].append(name)
        return [group for group in groups.values() if len(group) > 1]

    def entries(self) -> list[tuple[Source, list[Run]]]:
        with self._blaming_the_style():
            texts = [str(text) for text in self._all.bibliography()]
            pairs = enumerate(zip(self._in_order(), texts, strict=True), 1)
            return [(self._sources[name], list(_runs(text, n))) for n, (name, text) in pairs]

    def _in_order(self) -> list[str]:
        names = list(self._sources)
        return [names[int(key)] for key in self._all.keys]

    def _item(self, source: Source) -> dict[str, Any]:
        item = to_csl(self._ids[source.document], source.metadata)
        item["title"] = title_of(source)
        if not source.metadata.venue:
            item["type"] = "document"  # styles call an "article" a preprint
        for author in item.get("author", []):
            if "literal" in author:  # it sorts and shortens a name by its family part alone
                author["family"] = author.pop("literal")
            elif _RUN_TOGETHER.fullmatch(given := author["given"]):
                author["given"] = " ".join(f"{initial}." for initial in given)
            else:  # it takes no initial from a name in lower case
                author["given"] = given[0].upper() + given[1:]
        return item

    def _citation(self, documents: Sequence[str]) -> Any:
        return citeproc.Citation([citeproc.CitationItem(self._ids[name]) for name in documents])

    @contextmanager
    def _blaming_the_style(self) -> Iterator[None]:
        try:
            yield
        except InvalidArgument:
            raise
        except Exception as error:  # a style that it cannot follow fails in any way at all
            cause = f"{type(error).__name__}: {error}"
            raise InvalidArgument(f"cannot apply the style {self._file.name} ({cause})") from error


def _letters() -> Iterator[str]:
    for length in count(1):
        yield from map("".join, product(ascii_lowercase, repeat=length))


def _runs(text: str, number: int) -> Iterator[Run]:
    on = {_STRONG: False, _ITALIC: False}
    # Styles leave the gap after an entry's number to the layout.
    text = re.sub(rf"^(\[{number}\]|{number}\.)(?=[^\s\d])", r"\1 ", text)
    text = re.sub(rf"([?!][{_ITALIC}{_STRONG}]?)\.(?!\.)", r"\1", text)
    for piece in filter(None, re.split(f"([{_ITALIC}{_STRONG}])", text)):
        if piece in on:
            on[piece] = not on[piece]
        else:
            yield Run(piece, on[_STRONG], on[_ITALIC], [])
