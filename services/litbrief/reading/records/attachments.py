"""The ways in which reference managers write where a paper's PDF is."""

import re
from collections.abc import Iterable
from urllib.parse import unquote


def pdf_paths(links: Iterable[str]) -> list[str]:
    """The local PDFs among paths and URLs, with forward slashes."""
    paths = []
    for link in map(str.strip, links):
        if link.startswith(("file:", "internal-pdf:")):
            link = re.sub(r"^/(?=[A-Za-z]:)", "", unquote(re.sub(r"^[\w-]+:(?://)?", "", link)))
        if link.lower().endswith(".pdf") and "://" not in link:
            paths.append(link.replace("\\", "/"))
    return paths


def in_file_field(field: str) -> list[str]:
    """From BibTeX's `file`: paths, or "description:path:type" triples, parted by semicolons."""
    links = []
    for entry in re.split(r"(?<!\\);", field.replace("$\\backslash$", "\\")):
        parts = re.split(r"(?<!\\):", entry)
        link = ":".join(parts[1:-1]) if len(parts) > 2 and "://" not in entry else entry
        links.append(re.sub(r"\{\\([_&%#])\}|\\([:;\\_&%#])", r"\1\2", link))
    return pdf_paths(links)
