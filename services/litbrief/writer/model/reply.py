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
        """Fills the reply, in place of what has not been handed on. False if `stream` is empty."""
        self._pieces.clear()
        async with aclosing(stream):
            async for piece in stream:
                self._pieces.append(piece)
                self._changed.set()
        return self.handed_on or bool(self._pieces)

    async def begun(self) -> None:
        """Waits for the first text, or raises what `produce` raised before there was any."""
        await self._arrival()
        if not self._pieces:
            self._task.result()

    async def batches(self) -> AsyncGenerator[str]:
        """All the text, and then whatever `produce` raised."""
        while await self._arrival():
            batch, self.handed_on = "".join(self._pieces), True
            self._pieces.clear()
            yield batch
            await asyncio.wait([self._task], timeout=_BATCH_SECONDS)
        self._task.result()

    async def _arrival(self) -> bool:
        while not (self._pieces or self._task.done()):
            self._changed.clear()
            await self._changed.wait()
        return bool(self._pieces)
