"""What a run has already paid for, kept in its folder so that it can be resumed."""

import hashlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from litbrief.evaluation.files import write_text


@dataclass
class Memo:
    # Without one, nothing is kept.
    folder: Path | None = None
    reused: int = 0

    async def get(self, inputs: object, compute: Callable[[], Awaitable[Any]]) -> Any:
        """The JSON value for `inputs`. A failure is not kept, so the next run tries again."""
        if self.folder is None:
            return await compute()
        path = self.folder / f"{hashlib.sha256(json.dumps(inputs).encode()).hexdigest()}.json"
        if path.is_file():
            self.reused += 1
            return json.loads(path.read_text("utf-8"))
        value = await compute()
        write_text(path, json.dumps(value))
        return value
