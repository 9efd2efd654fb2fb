"""Adds a folder of PDFs to PaperQA2, and prints how long that took. Run by its own Python.

It gets its best case: no language model, metadata look-ups, figures or overlap between chunks.
"""

import asyncio
import json
import sys
import time
from pathlib import Path

from paperqa import Docs, Settings


async def main(paths: list[Path], embedder: str, chunk_chars: int) -> None:
    started = time.perf_counter()
    settings = Settings(
        embedding=f"st-{embedder}",
        parsing={
            "use_doc_details": False,
            "multimodal": False,
            "reader_config": {"chunk_chars": chunk_chars, "overlap": 0},
        },
    )
    docs, model = Docs(), settings.get_embedding_model()
    for path in paths:
        await docs.aadd(path, path.stem, path.stem, settings=settings, embedding_model=model)
    assert all(text.embedding for text in docs.texts)
    seconds = time.perf_counter() - started
    print(json.dumps({"seconds": seconds, "papers": len(docs.docs), "passages": len(docs.texts)}))


if __name__ == "__main__":
    asyncio.run(main(sorted(Path(sys.argv[1]).glob("*.pdf")), sys.argv[2], int(sys.argv[3])))
