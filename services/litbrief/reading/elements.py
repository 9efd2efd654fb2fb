"""Streams the articles out of XML, with no entity resolved and nothing fetched."""

from collections.abc import Container, Iterator
from html.entities import html5
from typing import IO, Any

from lxml import etree

from litbrief.reading.paper import OMISSION, damaged
from litbrief.reading.streams import Metered, as_text
from litbrief.reading.superscripts import raised, resolve


def articles(stream: IO[bytes], names: list[str], limit: int) -> Iterator[Any]:
    """Each element with one of these names, which is freed when the next is asked for."""
    source = Metered(as_text(stream), limit, "a record")
    try:
        for _, element in etree.iterparse(
            source,
            tag=[f"{{*}}{name}" for name in names],
            encoding="utf-8",
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        ):
            source.reset()
            yield element
            element.clear()
            for each in (element, *element.iterancestors()):
                while each.getparent() is not None and each.getprevious() is not None:
                    del each.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise damaged(f"the XML is damaged or cut short at line {error.lineno}") from None


def name_of(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def text_of(element: Any, without: Container[str] = ()) -> str:
    """The text in an element, which may be None, leaving out children with the given names."""
    return "" if element is None else resolve(_marked_text(element, without))


def _marked_text(element: Any, without: Container[str]) -> str:
    pieces = [element.text or ""]
    for child in element:
        name = name_of(child)
        if child.tag is etree.Entity:  # Publishers' DTDs name characters as HTML does.
            pieces.append(html5.get(f"{child.name};", ""))
        elif name in without or name == "break":
            pieces.append(f" {OMISSION} " if name == "disp-formula" else " ")
        else:
            text = _marked_text(child, without)
            pieces.append(raised(text) if name == "sup" else f" {text} " if name == "p" else text)
        pieces.append(child.tail or "")
    return "".join(pieces)
