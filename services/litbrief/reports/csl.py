"""A paper's metadata as a CSL-JSON item, which citation tools read."""

from typing import Any

from litbrief.v1.paper_pb2 import Metadata


def to_csl(item_id: str, paper: Metadata) -> dict[str, Any]:
    """Holds only what is known."""
    item = {
        "id": item_id,
        "type": "article-journal" if paper.venue else "article",
        "title": paper.title,
        "author": [
            {"family": author.family, "given": author.given}
            if author.given
            else {"literal": author.family}
            for author in paper.authors
        ],
        "issued": paper.HasField("year") and {"date-parts": [[paper.year]]},
        "container-title": paper.venue,
        "volume": paper.volume,
        "issue": paper.issue,
        "page": paper.pages,
        "DOI": paper.doi,
        "URL": paper.url,
    }
    return {key: value for key, value in item.items() if value}
