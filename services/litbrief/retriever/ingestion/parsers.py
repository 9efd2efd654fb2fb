"""Runs parsers in processes of their own, which start on first need and are used again."""

import asyncio
import os
import pickle
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from pathlib import Path

from litbrief.errors import Error, InvalidArgument
from litbrief.reading import Limits, Paper, is_bulk
from litbrief.retriever.ingestion import parser_process
from litbrief.retriever.ingestion.parser_process import END, LENGTH_BYTES, Task
from litbrief.retriever.settings import RetrieverSettings
from litbrief.v1.library_pb2 import Problem, Selection

Item = Paper | Problem | None

_PROGRAM = f"import sys, {parser_process.__name__} as parser; parser.serve(int(sys.argv[1]))"
_READ_AHEAD_BYTES = 1 << 20
_MOST_DEATHS_IN_A_ROW = 3


class _Died(InvalidArgument):
    pass


class Parsers:
    def __init__(self, settings: RetrieverSettings) -> None:
        self._settings = settings
        self._limits = Limits(
            max_pages=settings.max_pages,
            max_ocr_pages=settings.max_ocr_pages,
            max_member_bytes=settings.max_file_mb << 20,
            passage_chars=settings.passage_chars,
        )
        self._idle: list[Process] = []

    async def read(
        self, path: Path, filename: str, selection: Selection, skip: int
    ) -> AsyncGenerator[Item]:
        """As `reading.read`. A record that kills its parser is a problem, and the rest go on."""
        deaths = 0
        while True:
            task = Task(path, filename, selection, skip, self._limits, self._settings.parse_seconds)
            try:
                async with aclosing(self._run(task)) as items:
                    async for item in items:
                        skip, deaths = skip + 1, 0
                        yield item
            except _Died as death:
                skip, deaths = skip + 1, deaths + 1
                if not is_bulk(filename) or deaths == _MOST_DEATHS_IN_A_ROW:
                    raise
                yield Problem(location=f"record {skip}", message=str(death))
            else:
                return

    async def close(self) -> None:
        while self._idle:
            await _stop(self._idle.pop())

    async def _run(self, task: Task) -> AsyncGenerator[Item]:
        process = await self._take()
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(pickle.dumps(task))
            while True:
                length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
                reply = pickle.loads(await process.stdout.readexactly(length))
                if isinstance(reply, Error) or reply == END:
                    break
                yield reply
        except asyncio.IncompleteReadError:
            if await process.wait() == -signal.SIGALRM:
                message = f"reading it took over {task.seconds_per_paper} seconds"
                raise _Died(message, reason="PARSER_TIMEOUT") from None
            message = "the parser crashed on it, or ran out of memory"
            raise _Died(message, reason="PARSER_CRASHED") from None
        except BaseException:
            await _stop(process)
            raise
        self._idle.append(process)
        if isinstance(reply, Error):
            raise reply

    async def _take(self) -> Process:
        while self._idle:
            if (process := self._idle.pop()).returncode is None:
                return process
        # Libraries' messages may quote the file, and a parser needs none of our secrets.
        ours = [name for name in os.environ if name.startswith("LITBRIEF_")]
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", _PROGRAM, str(self._settings.parse_memory_mb)),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            env={name: os.environ[name] for name in os.environ.keys() - ours}
            | {"OPENBLAS_NUM_THREADS": "1"},
            limit=_READ_AHEAD_BYTES,
            start_new_session=True,  # Ctrl-C is for the parent, which hands the job back
        )


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()
