"""A data set's folder: its examples in TRL's format, and the card that says how they were made."""

import json
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from pathlib import Path

from litbrief.evaluation.files import json_line, write_text, writing

EXAMPLES_FILE = "train.jsonl"

_CARD = """\
---
task_categories: [text-generation]
language: [en]
configs: [{{config_name: default, data_files: {examples}}}]
---

# {title}

{about}

Exported by litbrief on {day}. It holds only the questions of users who consented on that day, and
only passages from collections that were campus-wide or whose owners consented. No user is named.
Consent may have been withdrawn since, so export again before you train, and delete this copy.
The questions may reveal unpublished work, and the passages keep their papers' licences: do not
publish it.

## Settings

```json
{settings}
```

## Counts

```json
{counts}
```
"""


async def write_examples(path: Path, examples: AsyncGenerator[Mapping[str, object]]) -> int:
    """Writes each as it comes, and returns how many there were."""
    count = 0
    async with aclosing(examples):
        with writing(path) as file:
            async for example in examples:
                file.write(json_line(example))
                count += 1
    return count


def write_card(folder: Path, title: str, about: str, settings: object, counts: object) -> None:
    card = _CARD.format(
        examples=EXAMPLES_FILE,
        title=title,
        about=about,
        day=datetime.now(UTC).date(),
        settings=json.dumps(settings, indent=2),
        counts=json.dumps(counts, indent=2),
    )
    write_text(folder / "README.md", card)
