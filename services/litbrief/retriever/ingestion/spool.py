"""Files on local disk, for as long as they are being received or parsed."""

import fcntl
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_JUST_MADE_SECONDS = 5


class Spool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def file(self) -> Iterator[IO[bytes]]:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=self._folder) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield file

    def sweep(self) -> None:
        """Delete what killed processes left: their locks went with them."""
        for path in self._folder.glob("*"):
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - _JUST_MADE_SECONDS:
                    with path.open("r+b") as file:
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        path.unlink()
