"""A reply that is read in the background and handed on in batches."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Self

# An event for each token would cost more than all else that the writer and the gateway do.
_BATCH_SECONDS = 0.05


class Reply:
    """Within `async with`, `produce` runs whether or not anyone reads. Leaving cancels it."""

    def __init__(self, produce: Callable[["Reply"], Awaitable[None]]) -> None:
        self._produce = produce
        self._pieces: list[str] = []
        self._changed = asyncio.Event()
        # Until some text has been handed on, a failed call can start again unnoticed.
        self.handed_on = False

    async def __aenter__(self) -> Self:
        self._task = asyncio.ensure_future(self._produce(self))
        self._task.add_done_callback(lambda _: self._changed.set())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    async def take(self, stream: AsyncGenerator[str]) -> bool:
        """Fills the reply afresh. False if `stream` is empty."""
        self._pieces.clear()
        async with aclosing(stream):
            async for piece in stream:
                self._pieces.append(piece)
                self._changed.set()
        return bool(self._pieces)

    async def begun(self) -> None:
        """Waits for the first text, or raises what `produce` raised before there was any."""
        if not await self._more_than(0):
            self._task.result()

    async def batches(self, *, peek: bool = False) -> AsyncGenerator[str]:
        """All the text, and then whatever `produce` raised. A peek hands nothing on."""
        read = 0
        while await self._more_than(read):
            batch, read = "".join(self._pieces[read:]), len(self._pieces)
            self.handed_on |= not peek
            yield batch
            await asyncio.wait([self._task], timeout=_BATCH_SECONDS)
        self._task.result()

    async def _more_than(self, count: int) -> bool:
        while len(self._pieces) <= count and not self._task.done():
            self._changed.clear()
            await self._changed.wait()
        return len(self._pieces) > count
