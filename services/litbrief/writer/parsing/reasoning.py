"""Keeps a model's reasoning out of what it wrote."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

_OPEN, _CLOSE = "<think>", "</think>"


class WithoutReasoning:
    """Drops the think blocks that open a stream. Later on, the same tags are only text."""

    def __init__(self, *, thinking: bool = False) -> None:
        self._held = ""
        self._thinking, self._begun = thinking, False

    async def filter(self, stream: AsyncGenerator[str]) -> AsyncGenerator[str]:
        async with aclosing(stream):
            async for piece in stream:
                if visible := self.feed(piece):
                    yield visible

    def feed(self, text: str) -> str:
        self._held += text
        while not self._begun:
            if self._thinking:
                _, closed, rest = self._held.partition(_CLOSE)
                if not closed:
                    self._held = self._held[-len(_CLOSE) :]
                    return ""
                self._held, self._thinking = rest, False
            self._held = self._held.lstrip()
            if self._held.startswith((_OPEN, _CLOSE)):
                self._thinking = True
            elif _OPEN.startswith(self._held) or _CLOSE.startswith(self._held):
                return ""
            else:
                self._begun = True
        return self.close()

    def close(self) -> str:
        held, self._held = self._held, ""
        return "" if self._thinking else held
