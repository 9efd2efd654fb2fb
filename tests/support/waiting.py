import asyncio
import inspect


async def eventually(condition, patience=60):
    """The first true value of `condition()`, which may be a coroutine."""
    async with asyncio.timeout(patience):
        while True:
            value = condition()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.05)


async def first_text(client, name):
    """Waits until a report has some text."""
    async for event in client.watch(name):
        if event.text:
            return
    raise AssertionError("the report ended without text")
