"""Work on a stream of any length, a few items at a time."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


async def in_parallel(
    work: Callable[[T], Coroutine[Any, Any, R]], items: AsyncIterable[T], limit: int
) -> AsyncGenerator[R]:
    """The results in order. A failure, or closing the generator, cancels the rest."""
    running: deque[asyncio.Task[R]] = deque()
    try:
        async for item in items:
            running.append(asyncio.create_task(work(item)))
            if len(running) == limit:
                yield await running.popleft()
        while running:
            yield await running.popleft()
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


async def streamed(items: Iterable[T]) -> AsyncGenerator[T]:
    for item in items:
        yield item
